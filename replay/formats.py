"""Tells each file's format from its content, and hands it to its reader."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from replay.archives import Member, Unpacker
from replay.cfbfastr import CollegePlayByPlay, is_cfbfastr
from replay.files import InputError, Report, UnknownFormatError
from replay.game_table import GameTable
from replay.listing import Listing, list_document
from replay.messages import is_messages, read_messages
from replay.nflscrapr import ScrapedPlayByPlay, is_nflscrapr
from replay.nflverse import PlayByPlay, is_play_by_play
from replay.rugby.documents import is_rugby_json, list_matches
from replay.rugby.league_export import LeagueExport, is_league_export
from replay.rugby.tackle_table import TackleTable, is_tackle_table
from replay.script import Script
from replay.tables import Table, open_table
from replay.tracking import is_tracking
from streams.documents import DocumentError, GameDocument, starts_as_json
from streams.espn.summary import is_espn_summary, read_summary
from streams.sportradar.play_by_play import is_sportradar, read_play_by_play

# Games of play-by-play, a file of messages, or a table of tracking.
Contents = list[Listing] | Script | Table

_DocumentReader = Callable[[bytes, Report], GameDocument]
_DOCUMENTS: list[tuple[Callable[[bytes], bool], _DocumentReader]] = [
    (is_espn_summary, read_summary),
    (is_sportradar, read_play_by_play),
]
_TABLES: list[tuple[Callable[[Table], bool], Callable[[Table, Report], GameTable[Any]]]] = [
    (is_cfbfastr, CollegePlayByPlay),
    (is_nflscrapr, ScrapedPlayByPlay),
    (is_play_by_play, PlayByPlay),
    (is_league_export, LeagueExport),
    (is_tackle_table, TackleTable),
]
_NAMES_SHOWN = 3


def read_path(
    path: Path,
    games: Collection[str],
    report: Report,
    *,
    tracking: bool = False,
    unread: Callable[[Table], bool] | None = None,
) -> Iterator[tuple[Path, Contents]]:
    """A file at a time. `games` lets a reader skip others; `tracking` accepts nothing else.

    With `unread`, a table that it picks, or that is not play-by-play, is handed back as it is.
    """
    unpacker = Unpacker(path, report)
    for member in unpacker:
        try:
            contents = _tracking(member) if tracking else _contents(member, games, report, unread)
        except InputError as error:
            if member.named:
                raise
            if isinstance(error, UnknownFormatError):
                unpacker.passed_over.append(member.path)
            else:
                report(str(error))
        else:
            yield member.path, contents
    if others := unpacker.passed_over:
        names = ", ".join(other.name for other in others[:_NAMES_SHOWN])
        more = f" and {len(others) - _NAMES_SHOWN:,} more" * (len(others) > _NAMES_SHOWN)
        report(f"{path}: passed over as hidden or of no known format: {names}{more}")


def _tracking(member: Member) -> Table:
    table = open_table(member.path, member.content)
    if not (member.named or is_tracking(table)):
        raise UnknownFormatError(f"{member.path} is not Big Data Bowl tracking")
    return table


def _contents(
    member: Member, games: Collection[str], report: Report, unread: Callable[[Table], bool] | None
) -> Contents:
    path, content, _ = member
    for recognises, read in _DOCUMENTS:
        if recognises(content):
            # A document spells out its game's id, and looking for that costs less than parsing.
            skip = games and not member.named and not any(g.encode() in content for g in games)
            return [] if skip else [_document(member, read, report)]
    if is_messages(content):
        return read_messages(path, content, games, report)
    if is_rugby_json(content):
        return list_matches(path, content, games, report)
    if starts_as_json(content):
        raise UnknownFormatError(
            f"{path} is JSON, but not an ESPN summary, Sportradar play-by-play, a match of "
            'Champion Data or nrl.com, or one {"topic", "payload"} object a line'
        )
    table = open_table(path, content)
    if is_tracking(table) or (unread and unread(table)):
        return table
    for has_layout, games_of in _TABLES:
        if has_layout(table):
            return list(games_of(table, report).listings())
    if unread:
        return table
    raise UnknownFormatError(
        f"{path} is not play-by-play of nflverse, nflscrapR or cfbfastR, Big Data Bowl tracking, "
        "rugby league tackles or Gainline messages. "
        f"Its columns begin: {', '.join(list(table.columns)[:6])}"
    )


def _document(member: Member, read: _DocumentReader, report: Report) -> Listing:
    problems: list[str] = []
    try:
        game = read(member.content, lambda problem: problems.append(f"{member.path}: {problem}"))
    except DocumentError as error:
        raise InputError(f"{member.path}: {error}") from error
    return list_document(game, problems, report)
