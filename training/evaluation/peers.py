"""Reads other forecasters' predictions, each layout told by its columns, into one shape."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import polars as pl

from replay.archives import Member, Unpacker
from replay.files import InputError, Report, UnknownFormatError
from replay.tables import Table, open_table
from streams.espn.summary import is_espn_summary
from training.evaluation import espn_forecasts as espn
from training.evaluation.ids import select_with_ids
from training.evaluation.plays import NEXT_SCORE_COLUMNS

_KEY = ["game", "play"]
# All are at the snap, and all but `home_win` are for the side with the ball.
FORECASTS = ("home_win", "attacker_win", *NEXT_SCORE_COLUMNS, "expected_points", "go_edge")
_NFLFASTR_NEXT_SCORES = (
    *("td_prob", "fg_prob", "safety_prob"),
    *("opp_td_prob", "opp_fg_prob", "opp_safety_prob", "no_score_prob"),
)
# By peer: each of its forecasts, and the column that holds it.
_NFLVERSE = {
    "nflfastR": {"home_win": "vegas_home_wp", "attacker_win": "vegas_wp", "expected_points": "ep"}
    | dict(zip(NEXT_SCORE_COLUMNS, _NFLFASTR_NEXT_SCORES, strict=True)),
    "nflfastR without the spread": {"home_win": "home_wp", "attacker_win": "wp"},
    "nfl4th": {"go_edge": "go_boost"},
}
_OWN = {name: name for name in ("home_win", "expected_points")}
_REPLAYED = {"home": "wp_before_home", "away": "wp_before_away"}
# Without a real spread, sportsdataverse assumes one.
_SPORTSDATAVERSE_ROWS = ("scrimmage_play", "game_spread_available")
_ROUNDING = 0.05

Named = Iterator[tuple[str, pl.DataFrame]]


def read_peers(
    paths: Sequence[Path], game_paths: Sequence[Path], report: Report
) -> dict[str, pl.DataFrame]:
    """By name, `game` in capitals, `play` and `FORECASTS`. The files of one peer are joined."""
    espn_rows = cache(lambda: _espn_rows(game_paths))
    parts: dict[str, list[pl.DataFrame]] = {}
    for path in dict.fromkeys(paths):
        found = list(_in_path(path, espn_rows, report))
        if not any(rows.height for _, rows in found):
            raise InputError(f"{path} holds no peer's predictions")
        for name, rows in found:
            parts.setdefault(name, []).append(rows)
    peers = {name: pl.concat(frames, rechunk=True) for name, frames in parts.items()}
    return {name: _one_row_a_play(name, rows, report) for name, rows in peers.items()}


def _in_path(path: Path, espn_rows: Callable[[], pl.DataFrame], report: Report) -> Named:
    for member in Unpacker(path, report):
        try:
            for name, rows in _in_file(member, str(path), espn_rows, report):
                yield name, _in_shape(rows)
        except InputError as error:
            if member.named:
                raise
            report(str(error))


def _in_file(
    member: Member, own_name: str, espn_rows: Callable[[], pl.DataFrame], report: Report
) -> Named:
    if is_espn_summary(member.content):
        yield "ESPN", espn.espn_forecasts(member)
        return
    known = [column for columns in _NFLVERSE.values() for column in columns.values()]
    table = open_table(member.path, member.content).spelling(
        {"game_id", "play_id", "sequence_number", "home_wp_before", *_SPORTSDATAVERSE_ROWS}.union(
            known, _OWN, _REPLAYED.values()
        )
    )
    has = table.columns.keys()
    if "home_win" in has or "wp_before_home" in has:
        yield own_name, _own(table, report)
    elif "home_wp_before" in has:
        chance = {"home_win": "home_wp_before"}
        rows = _select(table, report, "game_id", "sequence_number", chance, _SPORTSDATAVERSE_ROWS)
        ids = espn_rows().unique(["game", "sequence"], keep="none")
        ids = ids.select("game", play="sequence", id="play")
        rows = rows.join(ids, on=_KEY, how="left")
        yield "sportsdataverse", rows.with_columns(play=pl.coalesce("id", pl.concat_str(_KEY)))
    elif has & set(known):
        yield from _nflverse(table, report)
    else:
        raise UnknownFormatError(
            f"{member.path} has no column of predictions, such as home_win, vegas_wp, "
            f"home_wp_before or go_boost. Its columns begin: {', '.join(list(has)[:6])}"
        )


def _own(table: Table, report: Report) -> pl.DataFrame:
    """A user's table, or one that `replay --out` wrote."""
    game, play = (f"{name}_id" if f"{name}_id" in table.columns else name for name in _KEY)
    if "home_win" in table.columns:
        return _select(table, report, game, play, _OWN)
    table.require(["wp_before_away"], "a table from replay")
    rows = _select(table, report, game, play, _REPLAYED)
    return rows.with_columns(
        home_win=(pl.col("home") / pl.sum_horizontal("home", "away")).fill_nan(None)
    )


def _nflverse(table: Table, report: Report) -> Named:
    for name, columns in _NFLVERSE.items():
        if table.columns.keys() & columns.values():
            # Rows with no down are kickoffs, tries and notes.
            rows = _select(table, report, "game_id", "play_id", columns, ["down"])
            # nfl4th counts in points of win probability.
            yield name, rows.with_columns(pl.col("^go_edge$") / 100)


def _select(
    table: Table,
    report: Report,
    game: str,
    play: str,
    forecasts: Mapping[str, str],
    conditions: Sequence[str] = (),
) -> pl.DataFrame:
    """The rows in which each of `conditions` that the table has is true."""
    table.require([game, play], "a peer's table")
    conditions = [name for name in conditions if name in table.columns]
    types = dict.fromkeys(forecasts.values(), float) | dict.fromkeys(conditions, bool)
    rows = select_with_ids(table, [game, play], types, report).filter(True, *conditions)
    for name, column in forecasts.items():
        if name not in ("expected_points", "go_edge"):
            rows = _with_chances_only(rows, column, table.path, report)
    unplaced = rows.filter(pl.any_horizontal(pl.col(game, play).is_null()))
    if unplaced.height:
        report(
            f"{table.path}: {unplaced.height:,} rows are left out for want of {game} or {play}, "
            f"first row {unplaced['row'][0]}"
        )
    return rows.select(game=game, play=play, **forecasts).drop_nulls(_KEY)


def _with_chances_only(rows: pl.DataFrame, column: str, path: Path, report: Report) -> pl.DataFrame:
    is_chance = pl.col(column).is_between(0, 1)
    if (wrong := rows.filter(~is_chance)).height:
        row, value = wrong.select("row", column).row(0)
        problem = f"{path}, row {row}: {column} is {value:g}, not a chance from 0 to 1"
        # Among percentages, the few that are under 1 would pass for chances.
        if 2 * wrong.height > rows[column].count():
            raise InputError(f"{problem}. If these are percentages, divide them by 100")
        report(f"{problem}; {wrong.height:,} such cells are left out")
    return rows.with_columns(pl.when(is_chance).then(column))


def _in_shape(rows: pl.DataFrame) -> pl.DataFrame:
    forecasts = (
        (pl.col(name) if name in rows.columns else pl.lit(None)).cast(pl.Float64).alias(name)
        for name in FORECASTS
    )
    shaped = rows.select(pl.col("game").str.to_uppercase(), "play", *forecasts)
    # nflfastR gives seven zeros for a play that it has not forecast.
    adds_up = (pl.sum_horizontal(NEXT_SCORE_COLUMNS) - 1).abs() < _ROUNDING
    shaped = shaped.with_columns(pl.when(adds_up).then(pl.col(NEXT_SCORE_COLUMNS)))
    return shaped.filter(pl.any_horizontal(pl.col(FORECASTS).is_not_null()))


def _one_row_a_play(name: str, rows: pl.DataFrame, report: Report) -> pl.DataFrame:
    rows = rows.unique(maintain_order=True)
    repeated = pl.struct(_KEY).is_duplicated()
    if (plays := rows.filter(repeated).select(_KEY).unique(maintain_order=True)).height:
        game, play = plays.row(0)
        report(
            f"{name}: {plays.height:,} plays are left out for having two different forecasts, "
            f"first {play} of game {game}"
        )
    return rows.filter(~repeated)


def _espn_rows(paths: Sequence[Path]) -> pl.DataFrame:
    """Reading the games has already named any problem with these files."""
    frames = [pl.DataFrame(schema=espn.SCHEMA)]
    for path in paths:
        with suppress(InputError):
            for member in Unpacker(path, lambda problem: None):
                if is_espn_summary(member.content):
                    with suppress(InputError):
                        frames.append(espn.espn_forecasts(member))
    return pl.concat(frames)
