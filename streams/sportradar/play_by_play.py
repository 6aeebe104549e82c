"""Reads Sportradar's play-by-play document, NFL or college."""

import codecs
import re
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from engine.editable_log import MAX_PLAYS
from engine.events import GameInfo, GameStatus, Status
from engine.wire import RefusedError, game_key
from streams.documents import UNREADABLE, DocumentError, GameDocument, Report
from streams.game_dates import first_date
from streams.sportradar.plays import plays_of
from streams.sportradar.shapes import Drive, Entry, Header, Period, Team
from streams.sportradar.teams import league_of
from streams.timestamps import unix_time_s

STATUS_OF: dict[str | None, Status] = {
    **dict.fromkeys(("scheduled", "created", "flex-schedule", "time-tbd"), "scheduled"),
    **dict.fromkeys(("inprogress", "halftime"), "in_progress"),
    **dict.fromkeys(("delayed", "suspended", "postponed", "cancelled"), "delayed"),
    **dict.fromkeys(("complete", "closed"), "final"),
}
_OPENING = re.compile(rb"(\xef\xbb\xbf)?\s*\{")
_OWN_KEYS = (b'"entry_mode"', b'"start_situation"', b'"remaining_timeouts"')


def is_sportradar(content: bytes) -> bool:
    """True of its boxscores too, so that `read_play_by_play` can say what is wrong with them."""
    opens = bool(_OPENING.match(content))
    return opens and b'"summary"' in content and any(key in content for key in _OWN_KEYS)


def read_play_by_play(content: bytes, report: Report, league: str | None = None) -> GameDocument:
    """Without `league`, the teams tell it."""
    header, entries = parse(content, report)
    return document_of(header, entries.values(), report, league)


def parse(content: bytes, report: Report) -> tuple[Header, dict[str, Entry]]:
    """The header without its periods, and the entries by id, each with its period."""
    try:
        header = msgspec.json.decode(
            content.removeprefix(codecs.BOM_UTF8), type=Header, strict=False
        )
    except UNREADABLE as error:
        raise DocumentError(f"this is not a whole Sportradar play-by-play: {error}") from None
    if header.periods is None and header.scoring_drives is not None:
        raise DocumentError(
            "this is a Sportradar boxscore, which holds only the scoring drives. "
            "Gainline needs the game's play-by-play (pbp.json)"
        )
    entries: dict[str, Entry] = {}
    rows = 0
    for period in header.periods or ():
        place = Period(sequence=period.ordinal)
        for raw in _rows(period):
            if (rows := rows + 1) > MAX_PLAYS:
                raise DocumentError(f"the game has more than {MAX_PLAYS} plays")
            try:
                entry = msgspec.json.decode(raw, type=Entry, strict=False)
            except UNREADABLE as error:
                report(f"a play of period {period.ordinal} is left out: {error}")
                continue
            if not entry.deleted:
                entries[entry.id] = replace(entry, period=place)
    return replace(header, periods=None, scoring_drives=None), entries


def document_of(
    header: Header, entries: Iterable[Entry], report: Report, league: str | None = None
) -> GameDocument:
    summary = header.summary
    fields = {
        "revision": 0,
        "home_team": summary.home.alias,
        "away_team": summary.away.alias,
        "home_name": _full_name(summary.home),
        "away_name": _full_name(summary.away),
        "season": summary.season.year,
        "postseason": summary.season.type == "PST",
        "preseason": summary.season.type == "PRE",
        "neutral_site": bool(header.neutral_site),
        "date": first_date(header.scheduled),
    }
    try:
        key = game_key(league or league_of(summary), header.id)
        info = msgspec.convert(fields, GameInfo)
    except (msgspec.ValidationError, RefusedError) as error:
        raise DocumentError(f"the Sportradar game's header is unusable: {error}") from None
    read = plays_of(entries, summary, key.league, report)
    times = {play.id: at_s for entry, play in read if (at_s := unix_time_s(entry.wall_clock))}
    return GameDocument(key, info, [play for _, play in read], _status(header, report), times)


def _rows(period: Period) -> Iterator[Raw]:
    for raw in period.pbp or ():
        try:
            drive = msgspec.json.decode(raw, type=Drive)
        except UNREADABLE:
            drive = Drive()
        yield from (drive.events or ()) if drive.type == "drive" else (raw,)


def _full_name(team: Team) -> str | None:
    return " ".join(filter(None, (team.market, team.name)))[:64] or None


def _status(header: Header, report: Report) -> GameStatus | None:
    if (status := STATUS_OF.get(header.status)) is None:
        return None
    fields: dict[str, object] = {"revision": 0, "status": status}
    if status == "final":
        fields.update(home_score=header.summary.home.points, away_score=header.summary.away.points)
    try:
        return msgspec.convert(fields, GameStatus)
    except msgspec.ValidationError as error:
        report(f"the final is left out: {error}")
        return None
