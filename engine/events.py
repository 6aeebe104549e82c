"""What publishers send on `gainline/feed/LEAGUE/GAME`. The JSON Schema is generated from these."""

from typing import Annotated, ClassVar, Literal, get_args

from msgspec import Meta, Struct

from models.ratings.days import day_of

Side = Literal["home", "away"]
Mode = Literal["live", "replay"]
Phase = Literal["scrimmage", "kickoff", "try"]
Status = Literal["scheduled", "delayed", "in_progress", "final"]
Fixable = Literal["spread", "score", "timeouts", "situation"]
FIXABLE: tuple[Fixable, ...] = get_args(Fixable)
PlayKind = Literal[
    "run",
    "pass",
    "kneel",
    "spike",
    "punt",
    "field_goal",
    "kickoff",
    "extra_point",
    "two_point",
    "penalty",
    "other",
    "timeout",
    "period_end",
    "note",
]
# Rows of a play log at which no ball is snapped or kicked.
MARKER_KINDS = frozenset({"timeout", "period_end", "note"})
PHASE_OF_KIND: dict[str, Phase] = {"kickoff": "kickoff", "extra_point": "try", "two_point": "try"}
# Rows that may stand in any phase, and need not use up a down.
VAGUE_KINDS = frozenset({"penalty", "other"})

MOST_POINTS = 250
_LATEST_REVISION_S = 1e11

Name = Annotated[str, Meta(min_length=1, max_length=64)]
Color = Annotated[str, Meta(pattern="^#[0-9a-f]{6}$", max_length=7)]
Revision = Annotated[float, Meta(ge=0, description="When this was observed, in Unix seconds.")]
Score = Annotated[int, Meta(ge=0, le=MOST_POINTS)]
Period = Annotated[int, Meta(ge=1, le=30, description="1 to 4, then overtimes from 5.")]
Clock = Annotated[float, Meta(ge=0, le=900, description="Seconds left in the period.")]
Down = Annotated[int, Meta(ge=1, le=4)]
Yards = Annotated[int, Meta(ge=1, le=99)]
Timeouts = Annotated[int, Meta(ge=0, le=3)]
Season = Annotated[int, Meta(ge=1974, le=2100, description="The year in which it began.")]
Date = Annotated[str, Meta(pattern="^[0-9]{4}-[0-9]{2}-[0-9]{2}$", max_length=10)]
Week = Annotated[int, Meta(ge=0, le=40, description="Of the regular season, or the round.")]
Spread = Annotated[float, Meta(ge=-70, le=70, description="Positive when home is favoured.")]
Total = Annotated[float, Meta(ge=10, le=150, description="The points expected of both sides.")]


def opponent(side: Side) -> Side:
    return "away" if side == "home" else "home"


class Strict(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A misspelt field is refused, because read as unknown it would put a wrong number on air."""


class Envelope(Strict, frozen=True, kw_only=True):
    v: Literal[1] = 1
    mode: Mode = "live"
    run: Name | None = None
    backfill: bool = False


class Fact(Envelope, frozen=True, kw_only=True, tag_field="type"):
    revision: Revision

    def __post_init__(self) -> None:
        # One stamp in milliseconds would outrank every later correction.
        if self.revision > _LATEST_REVISION_S:
            raise ValueError("`revision` is in Unix seconds, and this looks like a finer unit")


class GameInfo(Fact, frozen=True, kw_only=True, tag="game"):
    """Who is playing, and what was known before kickoff."""

    home_team: Name
    away_team: Name
    season: Season
    postseason: bool = False
    preseason: bool = False
    neutral_site: bool = False
    spread: Spread | None = None
    total: Total | None = None
    home_name: Name | None = None
    away_name: Name | None = None
    home_color: Color | None = None
    away_color: Color | None = None
    date: Date | None = None
    week: Week | None = None
    other_competition: bool = False

    def __post_init__(self) -> None:
        Fact.__post_init__(self)
        try:
            self.date and day_of(self.date)
        except ValueError:
            raise ValueError(f"`date` is YYYY-MM-DD, and there is no day {self.date}") from None


class Situation(Strict, frozen=True, kw_only=True):
    """The score and the ball. `possession` is the side that snaps or kicks it."""

    home_score: Score
    away_score: Score
    phase: Phase | None = None
    possession: Side | None = None
    down: Down | None = None
    distance: Yards | None = None
    yards_to_goal: Yards | None = None


class LogRow(Fact, frozen=True, kw_only=True):
    """A play of any sport."""

    id: Name
    order: float

    @property
    def is_step(self) -> bool:
        """False for a row that changes no number."""
        return True

    @property
    def points(self) -> int | None:
        """Both sides' together, after the play."""
        return None


class Play(LogRow, frozen=True, kw_only=True, tag="play"):
    """One row of the play log. Send it again with a later `revision` to correct it."""

    kind: PlayKind
    period: Period
    clock_s: Clock | None = None
    before: Situation | None = None
    after: Situation | None = None
    home_timeouts: Timeouts | None = None
    away_timeouts: Timeouts | None = None
    yards: Annotated[int, Meta(ge=-110, le=110)] | None = None
    turnover: bool = False
    clock_stopped: bool | None = None
    under_review: bool = False
    text: Annotated[str, Meta(max_length=2000)] | None = None

    @property
    def is_step(self) -> bool:
        return self.kind != "note"

    @property
    def points(self) -> int | None:
        return self.after.home_score + self.after.away_score if self.after else None

    def __post_init__(self) -> None:
        Fact.__post_init__(self)
        if self.kind == "note":
            return
        if self.kind not in MARKER_KINDS and not (self.before and self.before.possession):
            raise ValueError(f"a {self.kind} needs `before`, with the score and `possession`")
        if self.after is None:
            raise ValueError(f"a {self.kind} needs `after`, with at least the score")


class Deletion(Fact, frozen=True, kw_only=True, tag="delete"):
    """Withdraws a play."""

    id: Name


class GameStatus(Fact, frozen=True, kw_only=True, tag="status"):
    """Where the game stands, and the score by the scoreboard. A final must give it."""

    status: Status
    home_score: Score | None = None
    away_score: Score | None = None

    def __post_init__(self) -> None:
        Fact.__post_init__(self)
        scores = self.home_score, self.away_score
        if self.status == "final" and None in scores:
            raise ValueError("a final needs `home_score` and `away_score`")
        if scores.count(None) == 1:
            raise ValueError("give both `home_score` and `away_score`, or neither")


class Fix(Fact, frozen=True, kw_only=True):
    """An operator's word, in any sport. It holds against the feed until it is released."""

    # For each `what`: the fields that it needs, and those that it may have besides.
    takes: ClassVar[dict[Fixable, tuple[tuple[str, ...], tuple[str, ...]]]] = {
        "spread": (("spread",), ()),
        "score": (("home_score", "away_score"), ()),
    }

    what: Fixable
    released: bool = False
    spread: Spread | None = None
    home_score: Score | None = None
    away_score: Score | None = None
    possession: Side | None = None
    status: Literal["in_progress", "halftime", "delayed", "final"] | None = None

    @property
    def points(self) -> tuple[int, int]:
        assert self.home_score is not None
        assert self.away_score is not None
        return self.home_score, self.away_score

    def lacks_clock(self, clock_s: float | None) -> bool:
        return clock_s is None and self.status not in ("halftime", "final")

    def __post_init__(self) -> None:
        Fact.__post_init__(self)
        if self.what not in self.takes:
            raise ValueError(f"this sport has no {self.what} to fix")
        if self.released:
            return
        needed, optional = self.takes[self.what]
        common = (*Fact.__struct_fields__, "what", "released")
        for name in self.__struct_fields__:
            given = getattr(self, name) is not None
            if name in needed and not given:
                raise ValueError(f"a fix of the {self.what} needs `{name}`")
            if given and name not in (*common, *needed, *optional):
                raise ValueError(f"a fix of the {self.what} takes no `{name}`")


_TIMEOUTS = ("home_timeouts", "away_timeouts")
_BALL = ("possession", "phase", "down", "distance", "yards_to_goal")


class FootballFix(Fix, frozen=True, kw_only=True, tag="fix"):
    """An operator's word on `what`. It holds against the feed until it is `released`."""

    takes: ClassVar = Fix.takes | {
        "timeouts": ((), _TIMEOUTS),
        "situation": (
            ("period", "home_score", "away_score"),
            ("clock_s", "status", "overtime_possession", *_BALL, *_TIMEOUTS),
        ),
    }

    home_timeouts: Timeouts | None = None
    away_timeouts: Timeouts | None = None
    period: Period | None = None
    clock_s: Clock | None = None
    phase: Phase | None = None
    down: Down | None = None
    distance: Yards | None = None
    yards_to_goal: Yards | None = None
    overtime_possession: Annotated[int, Meta(ge=1, le=99)] | None = None

    def __post_init__(self) -> None:
        Fix.__post_init__(self)
        if self.released:
            return
        if self.what == "timeouts" and self.home_timeouts is None and self.away_timeouts is None:
            raise ValueError("a fix of the timeouts needs `home_timeouts` or `away_timeouts`")
        if self.period in (1, 2, 3, 4) and self.lacks_clock(self.clock_s):
            raise ValueError("a situation before overtime needs `clock_s`")
        if self.possession is None and any(getattr(self, name) for name in _BALL):
            raise ValueError("a situation that places the ball needs `possession`")
        if self.down and self.phase in ("kickoff", "try"):
            raise ValueError(f"a {self.phase} has no `down`")
        if self.distance and self.distance > (self.yards_to_goal or self.distance):
            raise ValueError("`distance` is more than `yards_to_goal`")


FeedEvent = GameInfo | LogRow | Deletion | GameStatus | Fix
FootballEvent = GameInfo | Play | Deletion | GameStatus | FootballFix
