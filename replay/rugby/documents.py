"""Files of rugby league documents: one a file, one a line, or a JSON list of them."""

from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import msgspec

from replay.files import InputError, Report
from replay.listing import Listing, list_document
from streams.documents import UNREADABLE, DocumentError, MatchDocument
from streams.rugby.champion_data import is_champion_data, read_champion_data
from streams.rugby.match_centre import is_match_centre, read_match_centre

_Reader = Callable[[bytes, Report], MatchDocument]


def is_rugby_json(content: bytes) -> bool:
    return is_champion_data(content) or is_match_centre(content)


def list_matches(
    path: Path, content: bytes, games: Collection[str], report: Report
) -> list[Listing]:
    """A match that cannot be read costs only itself, unless it is the only one."""
    parts, listings = list(_parts(path, content.removeprefix(BOM_UTF8))), []
    for where, part in parts:
        # A document spells out its match's id, and looking for that costs less than parsing.
        if games and len(parts) > 1 and not any(game.encode() in part for game in games):
            continue
        read: _Reader = read_champion_data if is_champion_data(part) else read_match_centre
        problems: list[str] = []
        try:
            match = read(part, problems.append)
        except DocumentError as error:
            if len(parts) == 1:
                raise InputError(f"{where}: {error}") from error
            report(f"{where} is left out: {error}")
        else:
            listings.append(list_document(match, [f"{where}: {each}" for each in problems], report))
    return listings


def _parts(path: Path, content: bytes) -> Iterator[tuple[str, bytes]]:
    try:
        whole = msgspec.json.decode(content, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    except UNREADABLE:
        lines = list(enumerate(content.splitlines(), 1))
        if any(line.startswith(b"{") and is_rugby_json(line) for _, line in lines):
            yield from ((f"{path}, line {number}", line) for number, line in lines if line.strip())
            return
        whole = {}
    if isinstance(whole, list):
        yield from (
            (f"{path}, match {number}", bytes(each)) for number, each in enumerate(whole, 1)
        )
    else:
        yield str(path), content
