"""A game that a file holds, known by its id before its events are built."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import msgspec

from engine.wire import GameKey
from replay.files import Report
from replay.script import stamp_gap_s
from streams.documents import AnyDocument


class Listing(NamedTuple):
    key: GameKey
    length: int
    # None, after a report, if the game turns out to be unusable.
    load: Callable[[], AnyDocument | None]
    tracking_id: str | None = None
    kickoff_s: float | None = None


def list_document(game: AnyDocument, problems: Sequence[str], report: Report) -> Listing:
    """Packed, since an archive can be read only once and holds a season of games."""
    packed, kind = zlib.compress(msgspec.msgpack.encode(game), 1), type(game)

    def load() -> AnyDocument:
        for problem in problems:
            report(problem)
        return msgspec.msgpack.decode(zlib.decompress(packed), type=kind)

    stamps_s = (game.snapped_at_s.get(play.id) for play in game.plays)
    return Listing(game.key, len(game.events()), load, kickoff_s=kickoff_time_s(stamps_s))


def kickoff_time_s(stamps_s: Iterable[float | None]) -> float | None:
    """The first stamp that the next one bears out."""
    pairs = pairwise(filter(None, stamps_s))
    return next((first for first, then in pairs if stamp_gap_s(first, then) is not None), None)
