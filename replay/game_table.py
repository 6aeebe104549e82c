"""A table of many games' rows, whatever its layout."""

from abc import ABC, abstractmethod
from collections import Counter, namedtuple
from collections.abc import Iterator
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import msgspec
import polars as pl

from engine.wire import GameKey, RefusedError, game_key
from replay.files import InputError, Report
from replay.listing import Listing
from streams.documents import GameDocument, MatchDocument

Document = TypeVar("Document", GameDocument, MatchDocument)


def usual_value(records: list[Any], name: str) -> Any:
    """Of a column that should be the same on all of a game's rows, so that no one cell decides."""
    counts = Counter(map(attrgetter(name), records))
    return next((value for value, _ in counts.most_common() if value is not None), None)


class GameTable(ABC, Generic[Document]):
    """Each game is turned into events only when it is asked for."""

    LEAGUE: ClassVar[str]

    def __init__(self, path: Path, frame: pl.DataFrame, report: Report) -> None:
        """`frame` has `game_id`, and `order` within a game."""
        self._path, self._report = path, report
        self._games = {
            str(key[0]): game for key, game in frame.partition_by("game_id", as_dict=True).items()
        }
        self._record: Any = namedtuple("_record", frame.columns)  # type: ignore[misc]

    @property
    def game_ids(self) -> list[str]:
        return list(self._games)

    def tracking_id(self, game_id: str) -> str | None:
        return None

    def kickoff_s(self, game_id: str) -> float | None:
        return None

    def listings(self) -> Iterator[Listing]:
        for game_id, rows in self._games.items():
            yield Listing(
                GameKey(self.LEAGUE, game_id),
                rows.height,
                partial(self.game, game_id),
                self.tracking_id(game_id),
                self.kickoff_s(game_id),
            )

    def games(self) -> Iterator[Document]:
        for game_id in self._games:
            if game := self.game(game_id):
                yield game

    def game(self, game_id: str) -> Document | None:
        def report(problem: str) -> None:
            self._report(f"{self._path}, game {game_id}: {problem}")

        frame = self._games[game_id].sort("order", maintain_order=True)
        try:
            key = game_key(self.LEAGUE, game_id)
            return self._read(key, list(map(self._record._make, frame.rows())), report)
        except (msgspec.ValidationError, InputError, RefusedError) as error:
            report(f"the game is left out: {error}")
            return None

    @abstractmethod
    def _read(self, key: GameKey, records: list[Any], report: Report) -> Document: ...
