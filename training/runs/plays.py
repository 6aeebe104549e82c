"""The runs that the paper models, from nflverse play-by-play."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from models.run_forecast import club
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.tables import open_table
from training.evaluation.ids import select_with_ids

_REQUIRED: dict[str, ColumnType] = {
    **dict.fromkeys(("season", "down", "ydstogo", "yardline_100", "yards_gained"), int),
    **dict.fromkeys(("qtr", "quarter_seconds_remaining", "score_differential"), int),
    **dict.fromkeys(("qb_scramble", "penalty"), bool),
    "play_type": str,
}
_OPTIONAL: dict[str, ColumnType] = {
    **dict.fromkeys(("season_type", "posteam", "defteam", "run_gap"), str),
    **dict.fromkeys(("rusher_player_id", "rusher_player_name"), str),
    "epa": float,
}
_IS_OUTSIDE = {"middle": False, "guard": False, "tackle": True, "end": True}
_IDS = ("game_id", "play_id")

STATE = ("down", "distance", "yards_to_goal")
SCORED = pl.col("yards") == pl.col("yards_to_goal")


def ordinary_runs(paths: Sequence[Path], report: Report, needs: Sequence[str] = ()) -> pl.DataFrame:
    """Designed runs of regular seasons, without a foul, where the defence could expect a pass."""
    runs = pl.concat(_runs_in(path, report, needs) for path in paths)
    # Files may overlap, and a run counted twice would look like twice the evidence.
    is_new = pl.struct(_IDS).is_last_distinct() | pl.any_horizontal(pl.col(_IDS).is_null())
    runs = runs.filter(is_new)
    if runs.is_empty():
        raise InputError("the files hold no ordinary run of a regular season")
    codes = {code: club(code) for code in {*runs["posteam"], *runs["defteam"]} if code}
    spot, gap = pl.col("yardline_100"), pl.col("run_gap").str.to_lowercase()
    return runs.select(
        *("season", "down", "epa", "file"),
        game="game_id",
        play="play_id",
        distance="ydstogo",
        yards_to_goal=spot,
        # The paper's model has no safety, so one counts as a loss to the 1.
        yards=pl.col("yards_gained").clip(spot - 99, spot),
        lead="score_differential",
        team=pl.col("posteam").replace(codes),
        defence=pl.col("defteam").replace(codes),
        # A blank is the middle, unless the file marks no gap at all. A strange gap is unknown.
        outside=pl.when(gap.is_not_null().any().over("file")).then(
            gap.fill_null("middle").replace_strict(_IS_OUTSIDE, default=None)
        ),
        runner_id=pl.coalesce("rusher_player_id", "rusher_player_name"),
        runner=pl.coalesce("rusher_player_name", "rusher_player_id"),
    ).sort("season", "game", "play", maintain_order=True)


def _runs_in(path: Path, report: Report, needs: Sequence[str]) -> pl.DataFrame:
    table = open_table(path).spelling([*_IDS, *_REQUIRED, *_OPTIONAL])
    table.require([*_REQUIRED, *needs], "the run model")
    period, clock_s = pl.col("qtr"), pl.col("quarter_seconds_remaining")
    rows = select_with_ids(table, _IDS, _REQUIRED | _OPTIONAL, report).drop_nulls(list(_REQUIRED))
    return rows.with_columns(file=pl.lit(str(path))).filter(
        pl.col("play_type").str.to_lowercase() == "run",
        pl.col("season_type").str.to_lowercase().fill_null("reg").str.starts_with("reg"),
        ~pl.col("qb_scramble") & ~pl.col("penalty"),
        ~((period == 2) & (clock_s <= 120)) & ~((period >= 4) & (clock_s <= 240)),
        pl.col("score_differential").abs() <= 21,
        (pl.col("down") <= 2) | (pl.col("ydstogo") < 7),
        pl.col("down").is_between(1, 4) & pl.col("yardline_100").is_between(1, 99),
        pl.col("ydstogo").is_between(1, pl.col("yardline_100")),
    )
