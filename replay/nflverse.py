"""Reads nflverse play-by-play, in its own layout or any cut of it that keeps the game's state."""

import re
from functools import partial
from itertools import pairwise
from typing import Any

import msgspec
import polars as pl

from engine.events import GameInfo, Phase, PlayKind, Side, Spread, Total, opponent
from engine.rules import REGULATION_PERIODS, TIMEOUTS_PER_HALF, half_of, nfl_rules
from engine.wire import GameKey
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.game_table import GameTable, usual_value
from replay.history import past_game
from replay.listing import kickoff_time_s
from replay.rows import Row, Scores
from replay.tables import Table
from replay.teams import side_of
from streams.documents import GameDocument
from streams.game_dates import first_date, possible_week
from streams.timestamps import unix_time_s

REQUIRED: dict[str, ColumnType] = {
    **dict.fromkeys(("game_id", "home_team", "away_team", "posteam", "play_type"), str),
    **dict.fromkeys(("play_id", "qtr", "quarter_seconds_remaining", "down", "ydstogo"), int),
    **dict.fromkeys(("yardline_100", "posteam_score", "defteam_score"), int),
}
OPTIONAL: dict[str, ColumnType] = {
    **dict.fromkeys(("old_game_id", "season_type", "location", "time_of_day", "desc"), str),
    **dict.fromkeys(("play_type_nfl", "shield_play_type", "td_team", "field_goal_result"), str),
    **dict.fromkeys(("extra_point_result", "two_point_conv_result", "game_date"), str),
    **dict.fromkeys(("order_sequence", "play_seq", "spread_line", "total_line"), float),
    **dict.fromkeys(("season", "week", "home_score", "away_score", "yards_gained"), int),
    **dict.fromkeys(("posteam_timeouts_remaining", "defteam_timeouts_remaining"), int),
    **dict.fromkeys(("home_timeouts_remaining", "away_timeouts_remaining"), int),
    **dict.fromkeys(("interception", "fumble_lost", "incomplete_pass", "safety"), bool),
    **dict.fromkeys(("two_point_attempt", "play_deleted"), bool),
}
_LOWER_CASE = (
    *("play_type", "season_type", "location", "play_type_nfl", "shield_play_type"),
    *("field_goal_result", "extra_point_result", "two_point_conv_result"),
)
_KIND_OF_PLAY_TYPE: dict[str, PlayKind] = {
    "run": "run",
    "pass": "pass",
    "qb_kneel": "kneel",
    "qb_spike": "spike",
    "punt": "punt",
    "field_goal": "field_goal",
    "kickoff": "kickoff",
    "extra_point": "extra_point",
    "no_play": "penalty",
}
# The league's own label, which is right where `play_type` is blank or follows a word in the text.
_KIND_OF_LEAGUE_TYPE: dict[str, PlayKind] = {
    "kick_off": "kickoff",
    "free_kick": "kickoff",
    "xp_kick": "extra_point",
    "pat2": "two_point",
    "timeout": "timeout",
    "end_quarter": "period_end",
}
_END_OF_PERIOD = re.compile(r"END (OF )?QUARTER \d")
_OUT_OF_BOUNDS = re.compile(r" (pushed|ran) ob ")
_FARTHEST_TRY_YARDS = 32
_LONGEST_PLAY_S = 60
BACKWARD_STEPS_OF_A_REAL_GAME = 5


def is_play_by_play(table: Table) -> bool:
    return sum(name in table.columns for name in REQUIRED) > len(REQUIRED) // 2


class PlayByPlay(GameTable[GameDocument]):
    LEAGUE = "nfl"

    def __init__(self, table: Table, report: Report) -> None:
        frame = self._select(table, report)
        frame = frame.filter(pl.col("play_deleted").ne_missing(True)).with_columns(
            pl.col(*_LOWER_CASE).str.to_lowercase()
        )
        placed = pl.col("game_id").is_not_null() & pl.col("play_id").is_not_null()
        for (row,) in frame.filter(~placed).select("row").head(3).rows():
            report(f"{table.path}, row {row} is left out: it has no game_id or no play_id")
        # Ids step backwards, so without an order column the file's own order is the best guide.
        order = pl.coalesce("order_sequence", "play_seq")
        in_file = pl.int_range(pl.len()).over("game_id")
        frame = frame.filter(placed).with_columns(
            order=pl.when(order.is_not_null().any().over("game_id"))
            .then(order.forward_fill().fill_null(0).over("game_id"))
            .otherwise(in_file),
            league_type=pl.coalesce("play_type_nfl", "shield_play_type"),
        )
        frame = frame.unique(["game_id", "play_id"], keep="last", maintain_order=True)
        super().__init__(table.path, frame, report)

    def tracking_id(self, game_id: str) -> str | None:
        return next(iter(self._games[game_id]["old_game_id"].drop_nulls()), None)

    def kickoff_s(self, game_id: str) -> float | None:
        stamps = self._games[game_id].select("order", "time_of_day").drop_nulls().sort("order")
        return kickoff_time_s(map(unix_time_s, stamps["time_of_day"]))

    def _select(self, table: Table, report: Report) -> pl.DataFrame:
        table.require(REQUIRED, "nflverse play-by-play")
        return table.select(REQUIRED | OPTIONAL, report)

    def _read(self, key: GameKey, records: list[Any], report: Report) -> GameDocument:
        return _read_game(key.game, records, report)


def _read_game(game_id: str, records: list[Any], report: Report) -> GameDocument:
    info = _game_info(game_id, records, report)
    rows: list[Row] = []
    final = None
    for record in records:
        if record.league_type == "end_game" or (record.desc or "").upper() == "END GAME":
            final = _final_score(record, info)
        elif row := _row(record, rows, info, report):
            rows.append(row)
    times = [(row.period, -row.clock_s) for row in rows if row.period and row.clock_s is not None]
    if sum(later < earlier for earlier, later in pairwise(times)) > BACKWARD_STEPS_OF_A_REAL_GAME:
        raise InputError(
            "its rows are not in the order of play. Keep the order_sequence column, or the rows' "
            "first order"
        )
    _mend_overtime_timeouts(rows, info)
    return past_game(GameKey("nfl", game_id), info, rows, final, report)


def _game_info(game_id: str, records: list[Any], report: Report) -> GameInfo:
    usual = partial(usual_value, records)

    def line(name: str, kind: Any) -> Any:
        try:
            return msgspec.convert(usual(name), kind | None)
        except msgspec.ValidationError:
            report(f"{name} {usual(name)} is impossible, and is taken as unknown")
            return None

    fields = {
        "revision": 0,
        "home_team": (usual("home_team") or "").upper(),
        "away_team": (usual("away_team") or "").upper(),
        "season": usual("season") or (int(game_id[:4]) if game_id[:4].isdecimal() else None),
        "postseason": usual("season_type") == "post",
        "neutral_site": usual("location") == "neutral",
        "spread": line("spread_line", Spread),
        "total": line("total_line", Total),
        "date": first_date(usual("old_game_id"), usual("game_date")),
        "week": possible_week(usual("week")),
    }
    return msgspec.convert(fields, GameInfo)


def _final_score(record: Any, info: GameInfo) -> Scores | None:
    # These two columns hold the final score on every row, so only the last may read them.
    if record.home_score is not None and record.away_score is not None:
        return record.home_score, record.away_score
    side = side_of(record.posteam, info.home_team, info.away_team)
    return _home_first(side, record.posteam_score, record.defteam_score)


def _row(record: Any, earlier: list[Row], info: GameInfo, report: Report) -> Row | None:
    kind = _kind(record)
    if kind is None:
        return None
    row = Row(
        id=str(record.play_id),
        order=record.order,
        kind=kind,
        period=_period(record, kind, earlier),
        clock_s=0 if kind == "period_end" else record.quarter_seconds_remaining,
        text=record.desc and record.desc[:2000],
        snapped_at_s=unix_time_s(record.time_of_day),
    )
    if kind == "period_end":
        return row
    side = side_of(record.posteam, info.home_team, info.away_team)
    timeouts = _home_first(
        side, record.posteam_timeouts_remaining, record.defteam_timeouts_remaining
    ) or (record.home_timeouts_remaining, record.away_timeouts_remaining)
    row.home_timeouts, row.away_timeouts = (
        count if count is not None and 0 <= count <= TIMEOUTS_PER_HALF else None
        for count in timeouts
    )
    if kind == "timeout":
        return row
    if record.posteam and side is None:
        report(f"play {row.id}: posteam {record.posteam!r} is neither side's code")
    row.phase, row.possession = _phase(kind, record), side
    row.scores = _home_first(side, record.posteam_score, record.defteam_score)
    row.down, row.distance = record.down or None, record.ydstogo or None
    row.yards_to_goal = record.yardline_100 or None
    if row.phase == "kickoff" and side:
        _turn_kickoff(row, side, earlier)
    elif row.phase == "try" and record.posteam is None:
        _carry_into_try(row, earlier)
    row.points = _points(record, row, info)
    if None not in (record.interception, record.fumble_lost):
        row.turnover = bool(row.turnover or record.interception or record.fumble_lost)
    if kind in ("run", "pass", "kneel", "spike"):
        row.yards = record.yards_gained
        if record.incomplete_pass is not None:
            row.clock_stopped = record.incomplete_pass or bool(
                _OUT_OF_BOUNDS.search(row.text or "")
            )
    return row


def _kind(record: Any) -> PlayKind | None:
    """None for notes and other rows that are no part of the game."""
    text = record.desc or ""
    if record.play_type == "no_play" and record.league_type != "timeout":
        if record.posteam is None and text.lower().startswith("timeout"):
            return "timeout"
        return "penalty" if record.posteam or record.league_type == "penalty" else None
    if kind := _KIND_OF_LEAGUE_TYPE.get(record.league_type):
        return kind
    if kind := _KIND_OF_PLAY_TYPE.get(record.play_type):
        from_scrimmage = kind in ("run", "pass", "kneel") and record.down is None
        is_try = record.two_point_attempt is not False or "TWO-POINT" in text.upper()
        return "two_point" if from_scrimmage and is_try else kind
    if record.down is not None and record.posteam and record.league_type != "comment":
        return "penalty" if "penalty" in text.lower() else "other"
    return "period_end" if _END_OF_PERIOD.match(text.upper()) else None


def _phase(kind: PlayKind, record: Any) -> Phase:
    if kind in ("extra_point", "two_point"):
        return "try"
    if kind == "penalty" and record.down is None:
        far = (record.yardline_100 or 0) > _FARTHEST_TRY_YARDS
        return "kickoff" if far or record.league_type == "kick_off" else "try"
    return "kickoff" if kind == "kickoff" else "scrimmage"


def _period(record: Any, kind: PlayKind, earlier: list[Row]) -> int | None:
    """A few rows carry a neighbouring quarter's number, which the rows before them expose."""
    period: int | None = record.qtr
    if period is None or not earlier or (last := earlier[-1]).period is None:
        return period
    if last.kind == "period_end":
        untimed = not record.quarter_seconds_remaining
        return max(period, last.period + (0 if untimed else 1))
    clock_s = record.quarter_seconds_remaining
    runs_on = clock_s and last.clock_s and 0 <= last.clock_s - clock_s <= _LONGEST_PLAY_S
    if abs(period - last.period) == 1 and runs_on and kind != "period_end":
        return last.period
    return period


def _turn_kickoff(row: Row, posteam: Side, earlier: list[Row]) -> None:
    """`posteam` receives a kickoff, but in some files not one that the kickers recover.

    The play before tells which it is. At the start of a half, the spot does.
    """
    spot = row.yards_to_goal or 0
    last = next((past for past in reversed(earlier) if past.possession), None)
    posteam_kicked = spot > 50
    if last and half_of(last.period or 0) == half_of(row.period or 0):
        scored = last.phase == "try" or (last.kind == "field_goal" and max(last.points) == 3)
        if scored or (last.phase == "kickoff" and not any(last.points)):
            posteam_kicked = last.possession == posteam
    if posteam_kicked:
        row.turnover = True
    else:
        row.possession, row.yards_to_goal = opponent(posteam), 100 - spot if spot else None


def _carry_into_try(row: Row, earlier: list[Row]) -> None:
    """A try after a return touchdown has no `posteam`, and so no timeouts of its own either."""
    touchdown = next((past for past in reversed(earlier) if max(past.points) >= 6), None)
    if touchdown:
        row.possession = "home" if touchdown.points[0] else "away"
        row.home_timeouts, row.away_timeouts = earlier[-1].home_timeouts, earlier[-1].away_timeouts


def _points(record: Any, row: Row, info: GameInfo) -> Scores:
    scorer, points = row.possession, 0
    if record.td_team:
        scorer, points = side_of(record.td_team, info.home_team, info.away_team), 6
    elif record.field_goal_result == "made":
        points = 3
    elif record.extra_point_result == "good":
        points = 1
    elif record.two_point_conv_result == "success":
        points = 2
    elif record.safety and scorer:
        scorer, points = (scorer if row.phase == "kickoff" else opponent(scorer)), 2
    return _home_first(scorer, points, 0) or (0, 0)


def _mend_overtime_timeouts(rows: list[Row], info: GameInfo) -> None:
    """Some files count overtime's timeouts down from three, where the rules give two."""
    overtime = [row for row in rows if (row.period or 0) > REGULATION_PERIODS]
    allowed = nfl_rules(info.season, info.postseason).overtime_timeouts
    excess = next((row.home_timeouts - allowed for row in overtime if row.home_timeouts), 0)
    if excess > 0:
        for row in overtime:
            row.home_timeouts = row.home_timeouts and max(row.home_timeouts - excess, 0)
            row.away_timeouts = row.away_timeouts and max(row.away_timeouts - excess, 0)


def _home_first(side: Side | None, own: int | None, other: int | None) -> tuple[int, int] | None:
    if side is None or own is None or other is None:
        return None
    return (own, other) if side == "home" else (other, own)
