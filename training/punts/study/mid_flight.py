"""One row a punt, halfway through its flight: far more punts than have frames.

Most of the table's columns tell how the punt ended, or are broken angles. None of those is read.
"""

from pathlib import Path

import polars as pl

from models.punt_features import FIELD_WIDTH_YD
from models.teams import franchise
from replay.cells import ColumnType
from replay.files import InputError, Report
from training.punts.outcomes import FOLDS, KEY, read_columns, with_folds

MID_FLIGHT = Path("punts", "per_punt", "apex_df_w_voronoi.csv.gz")
_FEWEST_OF_A_LABEL = 20
_AROUND = tuple(f"{what}_{n}" for what in ("sep_opp", "s_opp", "sep_team") for n in (1, 2, 3))
_COLUMNS: dict[str, ColumnType] = {
    "nflidret": int,
    "playernameret": str,
    "teamret": str,
    **dict.fromkeys(("xret", "yret", "sret", "aret", "ballapexx", "ballapexy", *_AROUND), float),
}


def _to_sideline_yd(name: str) -> pl.Expr:
    return (FIELD_WIDTH_YD / 2 - (pl.col(name) - FIELD_WIDTH_YD / 2).abs()).clip(lower_bound=0)


_RETURNER, _BALL = pl.col("returner_yard_line"), pl.col("ball_yard_line")
# These follow from the two places, so they change when a risk map moves them.
OF_PLACES = {
    "returner_inside_15_yd": (15 - _RETURNER).clip(lower_bound=0),
    "returner_to_sideline_yd": _to_sideline_yd("returner_y"),
    "ball_to_sideline_yd": _to_sideline_yd("ball_y"),
    "ball_ahead_yd": _BALL - _RETURNER,
    "ball_aside_yd": (pl.col("ball_y") - pl.col("returner_y")).abs(),
}
FEATURES = ("returner_yard_line", "ball_flown_yd", "sret", "aret", *OF_PLACES, *_AROUND)


def read_mid_flight(data: Path, outcomes: pl.DataFrame, report: Report) -> pl.DataFrame:
    path = data / MID_FLIGHT
    rows = read_columns(path, _COLUMNS, "a table of punts at mid-flight", report).drop_nulls()
    punts = rows.join(outcomes, on=KEY).sort(KEY)
    without, games = int(punts["zero_or_loss"].sum()), punts["gameid"].n_unique()
    if games < FOLDS or min(without, punts.height - without) < _FEWEST_OF_A_LABEL:
        raise InputError(
            f"{path} has {punts.height - without} usable punts with a gain and {without} without, "
            f"in {games} games; the study needs {_FEWEST_OF_A_LABEL} of each, in {FOLDS}"
        )
    # Here the kickers always go towards higher x.
    placed = punts.with_columns(
        team=pl.col("teamret").map_elements(franchise, pl.String),
        returner_yard_line=110 - pl.col("xret"),
        returner_y=FIELD_WIDTH_YD - pl.col("yret"),
        ball_yard_line=110 - pl.col("ballapexx"),
        ball_y=FIELD_WIDTH_YD - pl.col("ballapexy"),
        weight=1.0,
    )
    flown_yd = pl.col("yards_to_goal") - _BALL
    return with_folds(placed.with_columns(**OF_PLACES, ball_flown_yd=flown_yd))
