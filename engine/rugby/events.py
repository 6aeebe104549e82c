"""What publishers send on `gainline/feed/nrl/GAME`. All but the play are football's events too."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from engine.events import Deletion, Fact, Fix, GameInfo, GameStatus, LogRow, Score, Side
from models.rugby.scenes import FIELD_LENGTH_M, FIELD_WIDTH_M, HALF_S, LAST_TACKLE

RugbyKind = Literal[
    "tackle",
    "kick",
    "attacking_kick",
    "defensive_kick",
    "kickoff",
    "error",
    "handover",
    "penalty",
    "six_again",
    "ruck_infringement",
    "drop_out",
    "twenty_metre_restart",
    "forty_twenty",
    "try",
    "conversion",
    "penalty_goal",
    "field_goal",
    "sin_bin",
    "send_off",
    "clock",
    "period_end",
    "note",
]
KICKS = frozenset({"kick", "attacking_kick", "defensive_kick"})
SHOTS = frozenset({"conversion", "penalty_goal", "field_goal"})
# Rows that leave the ball where it was.
MARKERS = frozenset({"sin_bin", "send_off", "clock", "period_end", "note"})
_OF_NO_TEAM = frozenset({"clock", "period_end", "note"})
IN_GOAL_M = 12

RugbyPeriod = Annotated[int, Meta(ge=1, le=30, description="1 and 2, then extra time from 3.")]
RugbyClock = Annotated[float, Meta(ge=0, le=HALF_S, description="Seconds left in the period.")]
Tackle = Annotated[int, Meta(ge=0, le=LAST_TACKLE + 1, description="Made so far in this set.")]
Along = Annotated[
    float,
    Meta(
        ge=-IN_GOAL_M, le=FIELD_LENGTH_M + IN_GOAL_M, description="Metres from `team`'s own line."
    ),
]
Across = Annotated[float, Meta(ge=0, le=FIELD_WIDTH_M, description="Metres from a touchline.")]


class RugbyPlay(LogRow, frozen=True, kw_only=True, tag="play"):
    """One thing that happened, with the score after it."""

    kind: RugbyKind
    period: RugbyPeriod
    clock_s: RugbyClock | None = None
    home_score: Score
    away_score: Score
    team: Side | None = None
    tackle: Tackle | None = None
    x: Along | None = None
    y: Across | None = None
    set: Annotated[int, Meta(ge=0, le=10_000)] | None = None
    under_review: bool = False
    simulated: bool = False
    text: Annotated[str, Meta(max_length=2000)] | None = None

    @property
    def is_step(self) -> bool:
        return self.kind != "note"

    @property
    def points(self) -> int:
        return self.home_score + self.away_score

    def __post_init__(self) -> None:
        Fact.__post_init__(self)
        if self.team is None and self.kind not in _OF_NO_TEAM:
            raise ValueError(f"a {self.kind} needs `team`")
        if self.kind == "tackle" and self.x is None:
            raise ValueError("a tackle needs `x`")


class RugbyFix(Fix, frozen=True, kw_only=True, tag="fix"):
    """An operator's word on `what`. It holds against the feed until it is `released`."""

    takes: ClassVar = Fix.takes | {
        "situation": (
            ("period", "home_score", "away_score"),
            ("clock_s", "status", "possession", "tackle", "x", "y"),
        ),
    }

    period: RugbyPeriod | None = None
    clock_s: RugbyClock | None = None
    tackle: Annotated[int, Meta(ge=0, le=LAST_TACKLE)] | None = None
    x: Annotated[float, Meta(ge=0, le=FIELD_LENGTH_M)] | None = None
    y: Across | None = None

    def __post_init__(self) -> None:
        Fix.__post_init__(self)
        if self.released:
            return
        if self.period in (1, 2) and self.lacks_clock(self.clock_s):
            raise ValueError("a situation before extra time needs `clock_s`")
        if (self.tackle is None) != (self.x is None) or (
            self.x is not None and not self.possession
        ):
            raise ValueError(
                "a situation that places the ball needs `possession`, `tackle` and `x`"
            )


RugbyEvent = GameInfo | RugbyPlay | Deletion | GameStatus | RugbyFix
