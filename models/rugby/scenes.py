"""What the network is told: the match by its clock and score, or one play-the-ball."""

from typing import Literal, NamedTuple

Choice = Literal["run", "attacking_kick", "defensive_kick"]
CHOICES: tuple[Choice, ...] = ("run", "attacking_kick", "defensive_kick")

FIELD_LENGTH_M, FIELD_WIDTH_M = 100, 70
HALF_S = 2400
# The play-the-ball after the fifth tackle is the set's last play.
LAST_TACKLE = 5
TRY_POINTS, GOAL_POINTS = 4, 2
# The NRL's in 2025.
CONVERSION_RATE = 0.768
# Where the ball is says something about this much of the match: about three sets.
HORIZON_S = 180
# A side one point behind settles for a field goal only this late.
_SETTLES_FOR_LEVEL_S = 120
_PLAYS_TO_THE_SCORE_S, _LEAD_THAT_NEEDS_A_TRY = 600, -4


class MatchScene(NamedTuple):
    """For `team`. Time to be played out after the second half counts as more of it."""

    team: str | None
    opponent: str | None
    season: int
    period: int
    clock_s: float
    lead: int
    # 1 at home, -1 away, 0 at a neutral ground.
    venue: int
    # The margin expected before kickoff.
    prior: float | None
    # 1 if `team` has a conversion to come, -1 if the opponent has.
    converting: int
    # Seconds with a player more, less those with a player fewer, over the rest of the match.
    extra_player_s: float

    def mirrored(self) -> "MatchScene":
        """For the opponent."""
        return self._replace(
            team=self.opponent,
            opponent=self.team,
            lead=-self.lead,
            venue=-self.venue,
            prior=self.prior and -self.prior,
            converting=-self.converting,
            extra_player_s=-self.extra_player_s,
        )


class TackleScene(NamedTuple):
    """For `team`, which has the ball and runs towards x = 100."""

    team: str | None
    opponent: str | None
    season: int
    period: int
    clock_s: float
    # None asks for the average over all scores.
    lead: int | None
    x: float
    y: float | None
    tackle: int
    back_to_back: bool
    extra_players: int
    # None until the side has chosen.
    choice: Choice | None = None

    def is_within(self, seconds: float) -> bool:
        """Of full time, or past it."""
        return self.period > 2 or (self.period == 2 and self.clock_s <= seconds)

    @property
    def field_goal_would_do(self) -> bool:
        return self.lead == 0 or (self.lead == -1 and self.is_within(_SETTLES_FOR_LEVEL_S))


class Contest(NamedTuple):
    """All that the result depends on, for the home side."""

    match: MatchScene
    # The next score wins.
    sudden_death: bool
    # Seconds of golden point before a level match is drawn. Infinite if it cannot be.
    golden_point_s: float
    ball: TackleScene | None = None
    home_has_ball: bool = False
    # The players that home has more, on average, as golden point begins or from now on.
    golden_extra_players: float = 0

    @property
    def next_score_scene(self) -> TackleScene | None:
        """The ball, as the result's forecast asks who scores next."""
        if (ball := self.ball) is None:
            return None
        # It is shown only whether the side wants a field goal. The lead itself would let the
        # network's noise make a point more look worse.
        if not ball.is_within(_PLAYS_TO_THE_SCORE_S):
            return ball._replace(lead=None if ball.lead else 0)
        return ball._replace(lead=0 if ball.field_goal_would_do else _LEAD_THAT_NEEDS_A_TRY)

    def ends_within(self, skipped_s: float) -> bool:
        """Whether there is no open play left but what the ball's forecast has counted."""
        if self.match.period == 1 or self.match.clock_s > skipped_s:
            return False
        return bool(self.ball or self.match.converting)
