"""How every punt of the Big Data Bowl ended and where it came down, one row a punt.

A yard line counts from the receivers' goal line, and `y` is turned with it, as in a `PuntRow`.
"""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from models.punt_features import FIELD_WIDTH_YD
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.tables import open_table

PLAYS = Path("punts", "bdb2022", "plays.csv.gz")
LANDINGS = Path("punts", "per_punt", "landing_fb_land.csv.gz")
KEY = ("gameid", "playid")
FOLDS = 5
# A muff does not say whether a fair catch was called, so it has no choice.
CHOICE_OF_RESULT = {
    "return": "return",
    "fair catch": "fair_catch",
    "downed": "bail",
    "touchback": "bail",
    "out of bounds": "bail",
    "muffed": None,
}
# The paper leaves out punts that go out of bounds, but in the air nobody knows that one will.
IS_RETURNABLE = pl.col("result") != "out of bounds"

_PLAY_COLUMNS: dict[str, ColumnType] = {
    "specialteamsplaytype": str,
    "specialteamsresult": str,
    "playdescription": str,
    "possessionteam": str,
    "penaltycodes": str,
    "yardlineside": str,
    "yardlinenumber": int,
    "kicklength": int,
    "playresult": int,
}
_LANDING_COLUMNS: dict[str, ColumnType] = {
    "x": float,
    "y": float,
    "hangtime": float,
    "frameid": int,
    "playdirection": str,
}


def read_columns(
    path: Path,
    columns: Mapping[str, ColumnType],
    layout: str,
    report: Report,
    key: tuple[str, ...] = KEY,
) -> pl.DataFrame:
    """The key and those columns, with one row for each key."""
    wanted: dict[str, ColumnType] = {**dict.fromkeys(key, int), **columns}
    table = open_table(path).spelling(wanted)
    table.require(wanted, layout)
    rows = table.select(wanted, report, drop_bad_rows=True).drop("row").drop_nulls(key)
    rows = rows.unique(maintain_order=True)
    if (clashing := rows.filter(pl.struct(key).is_duplicated())).height:
        ids = " ".join(map(str, clashing.select(key).row(0)))
        report(f"{path}: left out {clashing.height} rows that share an id but differ, as {ids}")
    return rows.unique(key, keep="none").sort(key)


def read_outcomes(data: Path, report: Report) -> pl.DataFrame:
    """The punts that were kicked, with no penalty, and whose landing is known."""
    punts = _read_plays(data / PLAYS, report).join(_read_landings(data / LANDINGS, report), on=KEY)
    # A ball that is said to come down behind the line was mistracked.
    punts = punts.filter(pl.col("landing_yard_line") < pl.col("yards_to_goal"))
    if punts.is_empty():
        raise InputError(f"{data / PLAYS} and {data / LANDINGS} have no usable punt in common")
    # Ids are dates, and a season runs into February.
    return punts.sort(KEY).with_columns(season=(pl.col("gameid") // 10_000 - 3) // 100)


def with_folds(rows: pl.DataFrame) -> pl.DataFrame:
    """Games take turns in date order, so a game's punts always share a fold."""
    return rows.with_columns(fold=(pl.col("gameid").rank("dense").cast(pl.Int64) - 1) % FOLDS)


def _read_plays(path: Path, report: Report) -> pl.DataFrame:
    plays = read_columns(path, _PLAY_COLUMNS, "the Big Data Bowl's table of plays", report)
    result = pl.col("specialteamsresult").str.to_lowercase()
    kickers, number = pl.col("possessionteam").str.to_uppercase(), pl.col("yardlinenumber")
    in_own_half = pl.col("yardlineside").str.to_uppercase() == kickers
    yards_to_goal = pl.when(in_own_half).then(100 - number).otherwise(number)
    # After a reversal the text tells the play again. The last side named holds the ball.
    ruling = pl.col("playdescription").str.to_uppercase().str.split("PUNTS").list.last()
    holders = ruling.str.extract(r".*RECOVERED BY ([A-Z]+)-")
    lost = pl.when(ruling.is_not_null()).then((holders == kickers).fill_null(False))
    if untold := plays["playdescription"].null_count():
        report(f"{path}: left out {untold} row(s) with no playDescription to say who kept the ball")
    return (
        plays.filter(
            pl.col("specialteamsplaytype").str.to_lowercase() == "punt",
            pl.col("penaltycodes").is_null(),
            result.is_in(list(CHOICE_OF_RESULT)),
            yards_to_goal.is_between(1, 99),
        )
        .select(
            *KEY,
            kickers=kickers,
            result=result,
            yards_to_goal=yards_to_goal,
            end_yard_line=yards_to_goal - pl.col("playresult"),
            return_yd=pl.col("kicklength") - pl.col("playresult"),
            zero_or_loss=pl.col("kicklength") <= pl.col("playresult"),
            ball_lost=lost,
            turnover=lost | (result == "muffed"),
        )
        .drop_nulls()
        .with_columns(choice=pl.col("result").replace_strict(CHOICE_OF_RESULT))
    )


def _read_landings(path: Path, report: Report) -> pl.DataFrame:
    landings = read_columns(path, _LANDING_COLUMNS, "a table of where punts came down", report)
    x, y, direction = pl.col("x"), pl.col("y"), pl.col("playdirection").str.to_lowercase()
    rightward, leftward = direction == "right", direction == "left"
    if unknown := landings.filter(~rightward & ~leftward).height:
        report(f"{path}: left out {unknown} row(s) whose playDirection is not left or right")
    return landings.select(
        *KEY,
        landing_yard_line=pl.when(rightward).then(110 - x).when(leftward).then(x - 10),
        landing_y=pl.when(rightward).then(FIELD_WIDTH_YD - y).otherwise(y),
        hang_s="hangtime",
        landing_frame="frameid",
    ).drop_nulls()
