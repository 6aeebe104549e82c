"""Compiles the run lookups: the paper's skew-t, mixed with a touchdown mass fitted on real runs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import optimize

from models.artifacts import Artifact, Card, pack_arrays
from models.grids import quantiles
from models.run_forecast import LONGEST_DISTANCE, RUN_YARDS, SHARES, TABLES_FILE, RunModel
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.tables import open_table
from training.skew_t import Floats, parameters, truncated_chances

_SMOOTHING_YARDS = 2
_COLUMNS: dict[str, ColumnType] = {
    **dict.fromkeys(("season", "down", "ydstogo", "yardline_100", "yards_gained"), int),
    **dict.fromkeys(("qtr", "quarter_seconds_remaining", "score_differential"), int),
    **dict.fromkeys(("qb_scramble", "penalty"), bool),
    "play_type": str,
}


def ordinary_runs(paths: Sequence[Path], report: Report) -> pl.DataFrame:
    """Designed runs without a foul, in situations where the defence could expect either call."""
    tables = [open_table(path) for path in paths]
    for table in tables:
        table.require(_COLUMNS, "fitting runs")
    period, clock_s = pl.col("qtr"), pl.col("quarter_seconds_remaining")
    runs = pl.concat(table.select(_COLUMNS, report) for table in tables).drop_nulls()
    return runs.filter(
        pl.col("play_type") == "run",
        ~pl.col("qb_scramble") & ~pl.col("penalty"),
        ~((period == 2) & (clock_s <= 120)) & ~((period >= 4) & (clock_s <= 240)),
        pl.col("score_differential").abs() <= 21,
        (pl.col("down") <= 2) | (pl.col("ydstogo") < 7),
        pl.col("down").is_between(1, 4) & pl.col("yardline_100").is_between(1, 99),
        pl.col("ydstogo").is_between(1, pl.col("yardline_100")),
    )


def train_runs(runs: pl.DataFrame) -> Artifact:
    if runs.is_empty():
        raise InputError("the files hold no ordinary runs to fit the touchdown mass on")
    down, distance, spot = np.meshgrid(*(np.arange(1, n + 1) for n in (4, 99, 99)), indexing="ij")
    distance = np.minimum(distance, spot)
    states = parameters(down, np.minimum(distance, LONGEST_DISTANCE), spot)
    chances = np.empty((*down.shape, len(RUN_YARDS)))
    for index in range(99):
        distinct, cell = np.unique(states[:, :, index].reshape(-1, 4), axis=0, return_inverse=True)
        chances[:, :, index] = truncated_chances(distinct, index + 1)[cell].reshape(4, 99, -1)

    reaches_goal = spot[..., None] == RUN_YARDS
    touchdown_mass = _fit_touchdown_mass(runs, chances[reaches_goal].reshape(down.shape))
    mass = touchdown_mass[:, None]
    chances = (1 - mass) * chances + mass * reaches_goal
    figures = [
        chances @ RUN_YARDS,
        *(
            (chances * outcome).sum(axis=-1)
            for outcome in (
                RUN_YARDS < 0,
                distance[..., None] <= RUN_YARDS,
                RUN_YARDS >= 10,
                reaches_goal,
            )
        ),
    ]
    card = Card(
        name=RunModel.NAME,
        trained_on=f"the run paper's coefficients; touchdown mass from {runs.height:,} NFL runs",
        seasons=sorted(runs["season"].unique()),
        rebuild="gainline train runs --data DIR",
        scores={"skew_t_weight_75_yards_out": round(1 - float(touchdown_mass[74]), 4)},
    )
    packed = pack_arrays(
        figures=np.stack(figures, axis=-1).round(4),
        quantiles=quantiles(chances.cumsum(axis=-1), RUN_YARDS).astype(np.int8),
        parameters=states.round(4),
        shares=_as_shares(chances),
        touchdown_mass=touchdown_mass,
    )
    return Artifact(card, {TABLES_FILE: packed})


def _as_shares(chances: Floats) -> NDArray[np.uint16]:
    """Whole shares that add up exactly, for the cells that differ. They compress far better."""
    cumulative = np.round(chances[:, :LONGEST_DISTANCE].cumsum(axis=-1) * SHARES)
    shares: NDArray[np.uint16] = np.diff(cumulative, prepend=0).astype(np.uint16)
    shares[:, np.arange(LONGEST_DISTANCE)[:, None] > np.arange(99)] = 0
    return shares


def _fit_touchdown_mass(runs: pl.DataFrame, reaches_goal_unaided: Floats) -> Floats:
    """1 - w for each yard line, at its posterior mode under the paper's Beta(19, 1) prior on w.

    A touchdown is either the point mass, or the skew-t landing on the goal line exactly.
    """
    down, distance, spot, yards = (
        runs[name].to_numpy() for name in ("down", "ydstogo", "yardline_100", "yards_gained")
    )
    unaided = reaches_goal_unaided[down - 1, distance - 1, spot - 1]

    def surprise(mass: float, scored_unaided: Floats, stopped: int) -> float:
        scored = np.log(mass + (1 - mass) * scored_unaided).sum()
        return float(-scored - (stopped + 18) * np.log1p(-mass))

    masses = np.empty(99)
    for line in range(1, 100):
        here, scored = spot == line, yards >= line
        arguments = unaided[here & scored], int((here & ~scored).sum())
        masses[line - 1] = optimize.minimize_scalar(surprise, bounds=(0, 0.99), args=arguments).x
    # The paper's rolling mean, narrowed at the goal line, where the mass changes fast.
    reach = [min(_SMOOTHING_YARDS, index) for index in range(99)]
    return np.array([masses[i - k : i + k + 1].mean() for i, k in enumerate(reach)])
