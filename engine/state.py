"""A football game at one instant, and one play's step from one such state to the next."""

from typing import Literal

from msgspec import Struct

from engine.events import GameInfo, Phase, Play, Side, Status
from engine.rules import LATEST_RULES_SEASON, PERIOD_S, TIMEOUTS_PER_HALF, Rules, rules_for
from models.position import Pace
from models.ratings.dated import Prior

# At a `toss` nobody knows who will receive the next kickoff.
Stage = Phase | Literal["toss", "over"]
Standing = Status | Literal["halftime"]
Flag = Literal[
    "clock_unknown",
    "clock_stale",
    "score_jumped",
    "score_fell",
    "spot_unknown",
    "timeouts_unknown",
    "no_plays",
    "final_disputed",
    "under_review",
    "plays_behind",
    "overtime_unclear",
    "overtime_guessed",
    "feed_ahead",
]
TOUCHDOWN_POINTS = 6


class Setup(Struct, frozen=True):
    """What holds for a whole game."""

    league: str
    rules: Rules
    season: int | None = None
    neutral_site: bool = False
    spread: float | None = None
    total: float | None = None
    info: GameInfo | None = None
    # Filled in when the game is scored, since it comes from the models.
    ratings: Prior | None = None

    @property
    def prior(self) -> Literal["spread", "ratings", "none"]:
        return "spread" if self.spread is not None else "ratings" if self.ratings else "none"

    @property
    def expected_margin(self) -> float | None:
        """For home, before the game."""
        return self.ratings.home_margin if self.ratings and self.spread is None else self.spread


def setup_for(league: str, info: GameInfo | None) -> Setup:
    if info is None:
        return Setup(league, rules_for(league, LATEST_RULES_SEASON, postseason=False))
    rules = rules_for(league, info.season, info.postseason, info.preseason)
    return Setup(league, rules, info.season, info.neutral_site, info.spread, info.total, info)


class Ball(Struct, frozen=True, gc=False):
    """What happens next, and where.

    `attacker` is the side that can score on offence: on a kickoff, the receivers. With no ball in
    play it is the side that attacked last. `yards_to_goal` is the snapping or kicking side's.
    """

    stage: Stage
    attacker: Side
    down: int = 0
    distance: int = 0
    yards_to_goal: int = 0
    # False where the feed left the spot out, and the figures are only a typical one.
    known: bool = True
    # Once the game is over: whether its last possession ended in a touchdown.
    touchdown: bool = False


class GameState(Struct, frozen=True, kw_only=True, gc=False):
    period: int
    # The clock at the latest snap. `pace` says how it has run since.
    clock_s: float
    pace: Pace
    ball: Ball
    home_score: int
    away_score: int
    home_timeouts: int | None
    away_timeouts: int | None
    opening_receiver: Side | None = None
    possession_start_yards_to_goal: int | None = None
    # Counts the possession under way or about to begin; 0 in regulation.
    overtime_possession: int = 0
    # The plays break college overtime's rules, so `ball` tells only who snapped last.
    overtime_unclear: bool = False
    # `clock_s` was run down from an earlier clock, because the feed's is stuck or missing.
    clock_estimated: bool = False
    # After a play: the feed's latest clock, and a count that rises while it fails to run.
    feed_clock_s: float = PERIOD_S
    clock_repeats: int = 0

    @property
    def scores(self) -> tuple[int, int]:
        return self.home_score, self.away_score

    def lead(self, side: Side) -> int:
        margin = self.home_score - self.away_score
        return margin if side == "home" else -margin


PREGAME = GameState(
    period=1,
    clock_s=PERIOD_S,
    pace=Pace.NONE,
    ball=Ball("toss", "home"),
    home_score=0,
    away_score=0,
    home_timeouts=TIMEOUTS_PER_HALF,
    away_timeouts=TIMEOUTS_PER_HALF,
)


class Step(Struct, frozen=True, gc=False):
    """A play between its two states. With no play, it is where the game stands apart from any."""

    play: Play | None
    before: GameState
    after: GameState
    standing: Standing = "in_progress"
    flags: tuple[Flag, ...] = ()


def scoring(before: GameState, home_score: int, away_score: int) -> tuple[Side, int]:
    """The side that gained more points since `before`, and how many; 0 if nobody scored."""
    home_points, away_points = home_score - before.home_score, away_score - before.away_score
    if home_points >= away_points:
        return "home", max(home_points, 0)
    return "away", max(away_points, 0)


def unknowns(state: GameState) -> tuple[Flag, ...]:
    flags: tuple[Flag, ...] = () if state.ball.known else ("spot_unknown",)
    if state.home_timeouts is None or state.away_timeouts is None:
        flags += ("timeouts_unknown",)
    if state.overtime_unclear:
        flags += ("overtime_unclear",)
    return flags
