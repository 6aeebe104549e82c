"""A rugby league match at one instant, and one play's step from one such state to the next."""

from typing import Literal

from msgspec import Struct

from engine.events import GameInfo, Side
from engine.rugby.events import RugbyKind, RugbyPlay
from engine.rugby.rules import RugbyRules, elapsed_s, rugby_rules
from engine.rules import LATEST_RULES_SEASON
from engine.state import Standing
from models.rugby.scenes import FIELD_LENGTH_M, HALF_S, LAST_TACKLE, Choice

RugbyFlag = Literal[
    "clock_unknown",
    "score_jumped",
    "score_fell",
    "spot_unknown",
    "tackle_guessed",
    "no_tackles",
    "against_rules",
    "no_plays",
    "final_disputed",
    "under_review",
    "plays_behind",
    "feed_ahead",
]


class MatchSetup(Struct, frozen=True):
    """What holds for a whole match."""

    league: str
    rules: RugbyRules
    season: int | None = None
    info: GameInfo | None = None
    spread: float | None = None


def match_setup(league: str, info: GameInfo | None) -> MatchSetup:
    if info is None:
        return MatchSetup(league, rugby_rules(LATEST_RULES_SEASON))
    rules = rugby_rules(info.season, info.postseason, info.preseason)
    return MatchSetup(league, rules, info.season, info, info.spread)


class Ball(Struct, frozen=True, gc=False):
    """Where the next play starts, in metres from the attack's own line, and after which tackle."""

    tackle: int
    x: float
    y: float | None = None
    # What began the set, until its first play-the-ball. The spot is then only a typical one.
    restart: RugbyKind | None = None
    zero_tackle_next: bool = False
    # The ball has been kicked from here, and has not come down.
    kick: Choice | None = None


class TackleSet(Struct, frozen=True, gc=False):
    """The set under way, or the last one."""

    number: int
    team: Side
    back_to_back: bool
    # None once the set is over.
    ball: Ball | None
    # Match seconds at the latest news of it.
    seen_s: float
    start_x: float | None = None
    scored: bool = False


class Absence(Struct, frozen=True, gc=False):
    """A player in the sin bin, or sent off."""

    team: Side
    until_s: float


class MatchState(Struct, frozen=True, kw_only=True, gc=False):
    period: int = 1
    clock_s: float = HALF_S
    home_score: int = 0
    away_score: int = 0
    set: TackleSet | None = None
    # The feed gives tackles, and has not fallen silent about them.
    tracked: bool = False
    converting: Side | None = None
    try_at_s: float = 0
    absences: tuple[Absence, ...] = ()
    home_penalties: int = 0
    away_penalties: int = 0
    period_over: bool = False
    over: bool = False
    simulated: bool = False

    @property
    def elapsed_s(self) -> float:
        return elapsed_s(self.period, self.clock_s)

    @property
    def ball(self) -> Ball | None:
        return self.set.ball if self.set and self.tracked else None

    def lead(self, side: Side) -> int:
        margin = self.home_score - self.away_score
        return margin if side == "home" else -margin

    def players_off(self, side: Side) -> int:
        return sum(absence.team == side for absence in self.absences)

    @property
    def conversion_can_decide(self) -> bool:
        return self.converting is not None and -2 <= self.lead(self.converting) <= 0


KICKOFF = MatchState()


class MatchStep(Struct, frozen=True, gc=False):
    """A play between its two states. With no play, it is where the match stands apart from any."""

    play: RugbyPlay | None
    before: MatchState
    after: MatchState
    standing: Standing = "in_progress"
    flags: tuple[RugbyFlag, ...] = ()

    @property
    def metres(self) -> float | None:
        """Of a carry from one play-the-ball to the next in its set, or to the line."""
        was, now, ball = self.before.set, self.after.set, self.before.ball
        if not (self.play and was and now and ball) or ball.restart or ball.kick:
            return None
        if self.play.kind == "tackle" and now.ball and now.number == was.number:
            return round(now.ball.x - ball.x, 1) if now.ball.tackle == ball.tackle + 1 else None
        # A feed may leave kicks out, and most tries on the last tackle come from one.
        scored = self.play.kind == "try" and self.play.team == was.team
        return round(FIELD_LENGTH_M - ball.x, 1) if scored and ball.tackle < LAST_TACKLE else None
