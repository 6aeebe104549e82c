"""nflverse's schedule, which links its games to ESPN's and holds their betting lines."""

from pathlib import Path

import msgspec
import polars as pl
from msgspec.structs import replace

from engine.events import Spread, Total
from engine.state import Setup
from replay.files import Report
from replay.tables import open_table
from training.evaluation.ids import select_with_ids

_IDS = ["game_id", "espn"]
_LINES = ["spread_line", "total_line"]


class Schedule:
    def __init__(self, path: Path, report: Report) -> None:
        table = open_table(path).spelling([*_IDS, *_LINES])
        table.require(_IDS, "nflverse's schedule")
        games = select_with_ids(table, _IDS, dict.fromkeys(_LINES, float), report)
        games = games.select(*_IDS, *_LINES).drop_nulls(_IDS)
        games = games.with_columns(pl.col("game_id").str.to_uppercase()).unique()
        self._games = games.filter(pl.col("game_id").is_unique() & pl.col("espn").is_unique())
        self._path, self._report = path, report
        self._nflverse_id = dict(self._games.select("espn", "game_id").rows())
        self._lines = {game: lines for game, _, *lines in self._games.rows()}

    def nflverse_id(self, game_id: str) -> str:
        """The id itself, for a game that the schedule does not link."""
        known: str = self._nflverse_id.get(game_id, game_id.upper())
        return known

    def with_lines(self, game_id: str, setup: Setup) -> Setup:
        """A game keeps a spread of its own."""
        lines = self._lines.get(self.nflverse_id(game_id))
        if setup.spread is not None or lines is None:
            return setup
        try:
            spread, total = msgspec.convert(lines, tuple[Spread | None, Total | None])
        except msgspec.ValidationError:
            self._report(f"{self._path}: the lines of game {game_id} are impossible: {lines}")
            return setup
        return replace(setup, spread=spread, total=setup.total or total)

    def under_both_ids(self, peer: pl.DataFrame) -> pl.DataFrame:
        """ESPN's id for a play is its id for the game, then the NFL's for the play."""
        ids = self._games.select(_IDS)
        as_espn = peer.join(ids, left_on="game", right_on="game_id").with_columns(
            game="espn", play=pl.concat_str("espn", "play")
        )
        as_nflverse = peer.join(ids, left_on="game", right_on="espn").with_columns(
            game="game_id", play=pl.col("play").str.strip_prefix(pl.col("game"))
        )
        every = pl.concat(rows.select(peer.columns) for rows in (peer, as_espn, as_nflverse))
        return every.unique(["game", "play"], keep="first", maintain_order=True)
