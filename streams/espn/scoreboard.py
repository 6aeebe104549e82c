"""Which games ESPN lists, and where each stands. A summary's header has the same shape."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Raw, Struct

from engine.wire import RefusedError, game_key
from streams.documents import UNREADABLE, DocumentError, Report
from streams.polling.listed import ListedGame, Stage
from streams.timestamps import as_written, zoned

# ESPN's days, like the leagues' schedules, are those of the US east coast.
_EASTERN = "America/New_York"
_PAUSES = ("HALFTIME", "DELAY", "SUSPENDED")
_CALLED_OFF = ("POSTPONED", "CANCELED", "FORFEIT")
# Without the group of all FBS teams, only ranked ones are listed. A limit over 500 gives 25 games.
_ALL_OF_FBS = {"groups": "80", "limit": "300"}
_UNREADABLE = (*UNREADABLE, RefusedError)


class _StatusType(Struct, rename="camel"):
    name: str = ""
    state: str = ""
    short_detail: str = ""


class _Status(Struct):
    type: _StatusType


class _Team(Struct, rename="camel"):
    abbreviation: str | None = None
    display_name: str | None = None


class _Competitor(Struct, rename="camel"):
    home_away: str
    team: _Team


class _Competition(Struct, rename="camel"):
    competitors: list[_Competitor]
    status: _Status | None = None
    date: str | None = None
    time_valid: bool = True


class _Event(Struct):
    id: str | int
    competitions: list[_Competition]
    status: _Status | None = None


class _Scoreboard(Struct):
    events: list[Raw]


class _Summary(Struct):
    header: _Event


def eastern_day(moment: datetime) -> date:
    return moment.astimezone(ZoneInfo(_EASTERN)).date()


def scoreboard_query(league: str, day: date) -> dict[str, str]:
    """One day at a time, because ESPN refuses a range."""
    return {"dates": f"{day:%Y%m%d}", **(_ALL_OF_FBS if league == "cfb" else {})}


def read_scoreboard(content: bytes, report: Report) -> list[ListedGame]:
    try:
        events = msgspec.json.decode(content, type=_Scoreboard).events
    except _UNREADABLE as error:
        raise DocumentError(f"this is not an ESPN scoreboard: {error}") from error
    games = []
    for number, event in enumerate(events, 1):
        try:
            games.append(_listed(msgspec.json.decode(event, type=_Event)))
        except _UNREADABLE as error:
            report(f"game {number} on the scoreboard is left out: {error}")
    return games


def read_header(summary: bytes) -> ListedGame:
    try:
        return _listed(msgspec.json.decode(summary, type=_Summary).header)
    except _UNREADABLE as error:
        raise DocumentError(f"this is not an ESPN summary: {error}") from error


def games_of_day(games: list[ListedGame], day: date, now: datetime | None) -> list[ListedGame]:
    """By kickoff. With `now`, the day is today, and last night's unfinished games belong to it."""

    def belongs(game: ListedGame) -> bool:
        if game.starts_at is None or eastern_day(game.starts_at) == day:
            return True
        if now is None or game.stage == "over" or game.starts_at > now:
            return False
        return game.stage == "playing" or not game.is_long_past(now)

    unknown = datetime.max.replace(tzinfo=UTC)
    chosen = {game.id: game for game in games if belongs(game)}
    return sorted(chosen.values(), key=lambda game: game.starts_at or unknown)


def _listed(event: _Event) -> ListedGame:
    if not event.competitions:
        raise ValueError("it names no teams")
    competition = event.competitions[0]
    teams = {
        side.home_away: side.team.abbreviation or side.team.display_name or "?"
        for side in competition.competitors
    }
    status = competition.status or event.status
    said = status.type if status else _StatusType()
    return ListedGame(
        id=game_key("nfl", str(event.id)).game,
        away=teams.get("away", "?"),
        home=teams.get("home", "?"),
        starts_at=_kickoff(competition),
        status=said.short_detail or said.name,
        stage=_stage(said),
    )


def _kickoff(competition: _Competition) -> datetime | None:
    moment = as_written(competition.date)
    return zoned(moment) if moment and competition.time_valid else None


def _stage(said: _StatusType) -> Stage:
    if any(word in said.name for word in _PAUSES):
        return "paused"
    if said.state == "post" or any(word in said.name for word in _CALLED_OFF):
        return "over"
    return "before" if said.state == "pre" else "playing"
