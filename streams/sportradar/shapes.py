"""The parts of Sportradar's JSON that Gainline reads. Push and REST share them."""

from msgspec import Raw, Struct

from engine.rules import REGULATION_PERIODS


class Team(Struct, frozen=True):
    id: str | None = None
    alias: str | None = None
    name: str | None = None
    market: str | None = None
    points: int | None = None
    # In a location: the distance from this team's goal line.
    yardline: int | None = None


class Spot(Struct, frozen=True):
    clock: str | None = None
    down: int | None = None
    yfd: int | None = None
    possession: Team | None = None
    location: Team | None = None


class Statistic(Struct, frozen=True):
    stat_type: str = ""
    nullified: bool | None = None
    team: Team | None = None
    yards: float | None = None
    sack: float | None = None
    sack_yards: float | None = None
    interception: int | None = None
    lost: int | None = None
    kneel_down: int | None = None


class Detail(Struct, frozen=True):
    category: str | None = None


class Period(Struct, frozen=True):
    period_type: str | None = None
    number: int | None = None
    sequence: int | None = None
    pbp: list[Raw] | None = None

    @property
    def ordinal(self) -> int | None:
        """`number` starts again at 1 in overtime."""
        if self.number and self.period_type == "overtime" and self.number <= REGULATION_PERIODS:
            return self.sequence or REGULATION_PERIODS + self.number
        return self.sequence or self.number


class Entry(Struct, frozen=True):
    """A play, or an event such as a timeout."""

    id: str
    type: str | None = None
    sequence: float | None = None
    period: Period | None = None
    clock: str | None = None
    play_type: str | None = None
    event_type: str | None = None
    description: str | None = None
    # After the play. `score` is not read: it counts a try that has yet to be taken.
    home_points: int | None = None
    away_points: int | None = None
    scoring_play: bool | None = None
    official: bool | None = None
    start_situation: Spot | None = None
    end_situation: Spot | None = None
    statistics: list[Statistic] | None = None
    details: list[Detail] | None = None
    wall_clock: str | None = None
    updated_at: str | None = None
    deleted: str | bool | None = None


class Drive(Struct, frozen=True):
    type: str | None = None
    events: list[Raw] | None = None


class Season(Struct, frozen=True):
    year: int
    type: str | None = None


class Summary(Struct, frozen=True):
    season: Season
    home: Team
    away: Team


class Header(Struct, frozen=True):
    id: str
    summary: Summary
    status: str | None = None
    neutral_site: bool | None = None
    scheduled: str | None = None
    periods: list[Period] | None = None
    scoring_drives: list[Raw] | None = None


class PushedGame(Struct, frozen=True):
    id: str
    status: str | None = None
    quarter: int | None = None


class Payload(Struct, frozen=True):
    game: PushedGame
    event: Entry | None = None


class Metadata(Struct, frozen=True):
    operation: str | None = None


class Message(Struct, frozen=True):
    """One line of the push stream. A heartbeat has no payload."""

    payload: Payload | None = None
    metadata: Metadata = Metadata()
