"""Reads Gainline's own table of rugby league: one event a row, with the event's field names."""

import re
from typing import Any

import msgspec
import polars as pl

from engine.events import GameInfo
from engine.rugby.events import RugbyPlay
from engine.wire import GameKey
from models.ratings.days import date_of
from models.rugby.clubs import club
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.game_table import GameTable, usual_value
from replay.results.dates import days_of
from replay.rugby.tackle_rows import checked_play, clocks_left_s, with_implied_plays
from replay.tables import Table
from streams.documents import MatchDocument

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
_OF_THE_PLAY = ("period", "tackle", "x", "y", "set", "text")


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
        try:
            frame = frame.with_columns(day=days_of(frame["date"], table.path, report))
        except InputError as error:
            # The date only chooses the ratings, so the matches are still of use.
            report(f"{error}. The dates are ignored")
            frame = frame.with_columns(day=None)
        super().__init__(table.path, frame, report)

    def _read(self, key: GameKey, records: list[Any], report: Report) -> MatchDocument:
        about = {name: usual_value(records, name) for name in _OF_THE_MATCH}
        day = usual_value(records, "day")
        about["date"] = None if day is None else date_of(day)
        given = {name: value for name, value in about.items() if value is not None}
        unnamed = {"revision": 0, "home_team": "Home", "away_team": "Away"}
        info = msgspec.convert(unnamed | given, GameInfo)
        sides = {club(info.home_team).lower(): "home", club(info.away_team).lower(): "away"}
        sides |= {"home": "home", "away": "away"}
        clocks_s = clocks_left_s([r.time for r in records], [r.period for r in records], report)
        plays: list[RugbyPlay] = []
        scores = {"home_score": 0, "away_score": 0}
        for number, (record, clock_s) in enumerate(zip(records, clocks_s, strict=True), 1):
            if record.team and club(record.team).lower() not in sides:
                clubs = f"{info.home_team}, {info.away_team}, home or away"
                report(
                    f"row {record.row} is left out: its team {record.team[:40]!r} is not {clubs}"
                )
                continue
            kind = re.sub(r"[\s-]+", "_", (record.kind or "tackle").lower())
            # People write a score only when it changes.
            written = {name: n for name in scores if (n := getattr(record, name)) is not None}
            if kind == "try" and not written:
                report(f"row {record.row} is left out: a try needs the score after it")
                continue
            scores |= written
            fields = {name: getattr(record, name) for name in _OF_THE_PLAY} | {
                **scores,
                "id": record.id or str(number),
                "kind": kind,
                "clock_s": clock_s if record.clock_s is None else record.clock_s,
                "team": record.team and sides[club(record.team).lower()],
                "simulated": bool(record.simulated),
            }
            plays += filter(None, [checked_play(fields, record.row, report)])
        return MatchDocument(key, info, with_implied_plays(plays, report), None)
