"""The parts of ESPN's documents that are read. Decoding skips all the rest."""

from msgspec import Raw, Struct


class Shape(Struct, frozen=True, rename="camel", gc=False):
    pass


class Named(Shape, frozen=True):
    id: int | None = None
    text: str | None = None


class Spot(Shape, frozen=True):
    team: Named | None = None
    down: int | None = None
    distance: int | None = None
    # From the home side's goal line.
    yard_line: int | None = None
    yards_to_endzone: int | None = None


class Period(Shape, frozen=True):
    number: int


class Clock(Shape, frozen=True):
    display_value: str | None = None


class Try(Shape, frozen=True):
    id: int | None = None
    value: int | None = None


class ScoringType(Shape, frozen=True):
    name: str | None = None


class Row(Shape, frozen=True):
    id: str | int
    period: Period
    type: Named | None = None
    text: str | None = None
    clock: Clock | None = None
    home_score: int | None = None
    away_score: int | None = None
    scoring_play: bool | None = None
    scoring_type: ScoringType | None = None
    point_after_attempt: Try | None = None
    start: Spot | None = None
    end: Spot | None = None
    stat_yardage: int | None = None
    wallclock: str | None = None

    @property
    def type_id(self) -> int | None:
        return self.type.id if self.type else None


class Drive(Shape, frozen=True):
    # Decoded one by one, so that an odd row costs only itself.
    plays: list[Raw] | None = None


class Drives(Shape, frozen=True):
    previous: list[Drive | None] | None = None
    current: Drive | None = None


class Team(Shape, frozen=True):
    id: int
    abbreviation: str | None = None
    display_name: str | None = None
    location: str | None = None
    name: str | None = None
    nickname: str | None = None
    color: str | None = None


class LineScore(Shape, frozen=True):
    display_value: str | int | float | None = None


class Competitor(Shape, frozen=True):
    home_away: str
    team: Team
    score: str | int | None = None
    linescores: list[LineScore | None] | None = None


class StatusType(Shape, frozen=True):
    name: str = ""
    state: str = ""
    completed: bool = False


class Status(Shape, frozen=True):
    type: StatusType


class Competition(Shape, frozen=True):
    competitors: list[Competitor]
    status: Status
    neutral_site: bool | None = None
    date: str | None = None


class Season(Shape, frozen=True):
    year: int
    type: int | None = None


class League(Shape, frozen=True):
    slug: str | None = None


class Header(Shape, frozen=True):
    id: str | int
    season: Season
    competitions: list[Competition]
    uid: str | None = None
    league: League | None = None


class Provider(Shape, frozen=True):
    name: str = ""


class Odds(Shape, frozen=True):
    provider: Provider | None = None
    spread: float | None = None
    over_under: float | None = None


class Summary(Shape, frozen=True, rename={"package": "gamepackageJSON"}):
    header: Header | None = None
    drives: Drives | None = None
    pickcenter: list[Raw] | None = None
    package: "Summary | None" = None
