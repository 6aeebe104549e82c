"""Reads Gainline's own table of rugby league: one event a row, with the event's field names."""

import re
from typing import Any

import msgspec
import polars as pl

from engine.events import GameInfo
from engine.rugby.events import RugbyPlay
from engine.wire import GameKey
from models.rugby.clubs import club
from replay.cells import ColumnType
from replay.files import Report
from replay.game_table import GameTable, usual_value
from replay.rugby.tackle_rows import checked_play, clocks_left_s, with_implied_plays
from replay.tables import Table
from streams.documents import MatchDocument
from streams.game_dates import first_date

_REQUIRED: dict[str, ColumnType] = {
    **dict.fromkeys(("game", "team"), str),
    **dict.fromkeys(("season", "period", "home_score", "away_score"), int),
    "x": float,
}
_COLUMNS: dict[str, ColumnType] = _REQUIRED | {
    **dict.fromkeys(("id", "kind", "time", "home_team", "away_team", "date", "text"), str),
    **dict.fromkeys(("tackle", "set", "week"), int),
    **dict.fromkeys(("clock_s", "y", "spread"), float),
    **dict.fromkeys(("postseason", "neutral_site", "simulated"), bool),
}
_OF_THE_MATCH = ("home_team", "away_team", "season", "week", "spread", "postseason", "neutral_site")
_OF_THE_PLAY = ("period", "home_score", "away_score", "tackle", "x", "y", "set", "text")


def is_tackle_table(table: Table) -> bool:
    return {"tackle", "x"} <= table.columns.keys()


class TackleTable(GameTable[MatchDocument]):
    LEAGUE = "nrl"

    def __init__(self, table: Table, report: Report) -> None:
        table = table.spelling(_COLUMNS)
        table.require(_REQUIRED, "a table of tackles")
        if "time" not in table.columns:
            table.require(["clock_s"], "a table of tackles with no `time`")
        frame = table.select(_COLUMNS, report).with_columns(
            game_id=pl.col("game").forward_fill().backward_fill(), order="row"
        )
        super().__init__(table.path, frame, report)

    def _read(self, key: GameKey, records: list[Any], report: Report) -> MatchDocument:
        about = {name: usual_value(records, name) for name in _OF_THE_MATCH}
        about["date"] = first_date(written := usual_value(records, "date"))
        if written and not about["date"]:
            report(f"the date {written[:20]!r} is ignored: write it as YYYY-MM-DD")
        given = {name: value for name, value in about.items() if value is not None}
        unnamed = {"revision": 0, "home_team": "Home", "away_team": "Away"}
        info = msgspec.convert(unnamed | given, GameInfo)
        sides = {club(info.home_team): "home", club(info.away_team): "away"}
        sides |= {"home": "home", "away": "away"}
        clocks_s = clocks_left_s([r.time for r in records], [r.period for r in records], report)
        plays: list[RugbyPlay] = []
        for number, (record, clock_s) in enumerate(zip(records, clocks_s, strict=True), 1):
            fields = {name: getattr(record, name) for name in _OF_THE_PLAY} | {
                "id": record.id or str(number),
                "kind": re.sub(r"[\s-]+", "_", (record.kind or "tackle").lower()),
                "clock_s": clock_s if record.clock_s is None else record.clock_s,
                "team": record.team and sides.get(club(record.team), record.team),
                "simulated": bool(record.simulated),
            }
            plays += filter(None, [checked_play(fields, record.row, report)])
        return MatchDocument(key, info, with_implied_plays(plays, report), None)
