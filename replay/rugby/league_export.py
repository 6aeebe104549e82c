"""Reads the league's per-tackle export: a row for each play-the-ball, and none for a try."""

import re
from typing import Any

import msgspec
import polars as pl

from engine.events import GameInfo, GameStatus, Side
from engine.rugby.events import RugbyPlay
from engine.rugby.rules import HALVES
from engine.wire import GameKey
from models.rugby.scenes import FIELD_WIDTH_M
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.game_table import GameTable, usual_value
from replay.rugby.tackle_rows import checked_play, clocks_left_s, with_implied_plays
from replay.tables import Table
from streams.documents import MatchDocument
from streams.game_dates import possible_week

_REQUIRED: dict[str, ColumnType] = {
    **dict.fromkeys(("match_id", "opposition_id", "game_time"), str),
    **dict.fromkeys(("season_id", "half", "tackle", "score", "opp_score"), int),
    "xm_player": float,
}
_COLUMNS: dict[str, ColumnType] = _REQUIRED | {
    **dict.fromkeys(("seq_number", "set", "round_id", "home_score", "away_score"), int),
    **dict.fromkeys(("event_code", "event_name"), str),
    "ym_player": float,
}
_HANDOVER = "PBHS"
# A file that stops earlier than this before the siren is a part of its match.
_WHOLE_WITHIN_S = 360
_ANONYMOUS = re.compile(r"[0-9a-f]{16,}", re.IGNORECASE)


def is_league_export(table: Table) -> bool:
    return bool({"xm_player", "opp_score"} & table.spelling(_COLUMNS).columns.keys())


class LeagueExport(GameTable[MatchDocument]):
    LEAGUE = "nrl"

    def __init__(self, table: Table, report: Report) -> None:
        table = table.spelling(_COLUMNS)
        table.require(_REQUIRED, "a league export")
        frame = table.select(_COLUMNS, report)
        for row in frame.filter(pl.col("match_id").is_null())["row"][:3]:
            report(f"{table.path}, row {row} is left out: it has no MatchId")
        frame = frame.drop_nulls("match_id").sort("half", "seq_number", "row")
        frame = frame.rename({"match_id": "game_id"}).with_row_index("order")
        super().__init__(table.path, frame, report)

    def _read(self, key: GameKey, records: list[Any], report: Report) -> MatchDocument:
        final = usual_value(records, "home_score"), usual_value(records, "away_score")
        home, away = _clubs(records, final, report)
        # A row names the side that does not have the ball.
        sides: dict[str, Side] = {away: "home", home: "away"}
        clocks_s = clocks_left_s([r.game_time for r in records], [r.half for r in records], report)
        numbered = {(r.half, r.seq_number) for r in records}
        restarts = len({number for _, number in numbered}) < len(numbered)
        plays: list[RugbyPlay] = []
        for record, clock_s in zip(records, clocks_s, strict=True):
            number = f"row-{record.row}" if record.seq_number is None else record.seq_number
            fields = _fields(record, sides.get(record.opposition_id))
            fields |= {"id": f"{record.half}-" * restarts + str(number), "clock_s": clock_s}
            plays += filter(None, [checked_play(fields, record.row, report)])
        status = _ended(plays, final, report)
        about = {
            "revision": 0,
            "home_team": _name(home),
            "away_team": _name(away),
            "season": usual_value(records, "season_id"),
            "week": possible_week(usual_value(records, "round_id")),
        }
        info = msgspec.convert(about, GameInfo)
        return MatchDocument(key, info, with_implied_plays(plays, report), status)


def _fields(record: Any, team: Side | None) -> dict[str, Any]:
    scores = (record.score, record.opp_score)[:: 1 if team == "home" else -1]
    y = record.ym_player
    return {
        "kind": "tackle",
        "period": record.half,
        "home_score": scores[0],
        "away_score": scores[1],
        "team": team,
        # The export calls a handover's play-the-ball tackle 1, and the next one too.
        "tackle": 0 if (record.event_code or "").upper() == _HANDOVER else record.tackle,
        "x": record.xm_player,
        "y": None if y is None else min(max(y, 0), FIELD_WIDTH_M),
        "set": record.set,
        "text": record.event_name and record.event_name[:200],
    }


def _clubs(records: list[Any], final: tuple[Any, Any], report: Report) -> tuple[str, str]:
    """Home and away. Only the final score tells which is which."""
    first = usual_value(records, "opposition_id")
    second = usual_value([r for r in records if r.opposition_id != first], "opposition_id")
    if first is None or second is None:
        raise InputError("its `Opposition Id` does not name two clubs")
    last = next(
        (r for r in reversed(records) if None not in (r.score, r.opp_score, r.opposition_id)), None
    )
    if last is None or None in final:
        report("with no `Home Score` and `Away Score`, which side is at home is a guess")
        return first, second
    attack, defence = (second, first) if last.opposition_id == first else (first, second)

    def unlikeliness(own: int, other: int) -> tuple[bool, bool]:
        late = own - last.score, other - last.opp_score
        return min(late) < 0, min(late) > 0

    as_home, as_away = unlikeliness(*final), unlikeliness(*final[::-1])
    if as_home == as_away:
        report("the scores do not tell which side is at home, so that is a guess")
        # Points after the last row are likelier to be the attack's.
        return (attack, defence) if final[0] >= final[1] else (defence, attack)
    return (attack, defence) if as_home < as_away else (defence, attack)


def _ended(plays: list[RugbyPlay], final: tuple[Any, Any], report: Report) -> GameStatus | None:
    """Adds the last period's end to `plays`, if the file gets that far."""
    if not plays or None in final:
        return None
    last = plays[-1]
    if last.period < HALVES or (last.clock_s or 0) > _WHOLE_WITHIN_S:
        report("it stops before full time, so it is given no final score")
        return None
    scores = {"revision": 0, "home_score": final[0], "away_score": final[1]}
    end = {"id": "full-time", "order": 0, "kind": "period_end", "period": last.period, "clock_s": 0}
    plays.append(msgspec.convert(end | scores, RugbyPlay))
    return msgspec.convert(scores | {"status": "final"}, GameStatus)


def _name(club_id: str) -> str:
    return club_id[:8].lower() if _ANONYMOUS.fullmatch(club_id) else club_id[:64]
