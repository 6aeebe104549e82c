"""How well the skew-t fits: in the commonest state, for each team there, and over every state."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from scipy import stats

from models.run_curves import NO_SHIFT, RunCurves
from models.run_forecast import RUN_YARDS, Shift
from models.skew_t import Floats, integrated_cdf
from training.runs.likelihood import League
from training.runs.plays import SCORED, STATE
from training.runs.teams import shared_shift

# Pearson's test holds only where each cell expects about this many runs.
_LEAST_EXPECTED = 5


def commonest_state(runs: pl.DataFrame) -> dict[str, int]:
    return runs.group_by(STATE).len().sort("len", *STATE).select(STATE).row(-1, named=True)


def goodness_of_fit(runs: pl.DataFrame, league: League) -> dict[str, pl.DataFrame]:
    curves, here = RunCurves(*league, integrated_cdf), runs.filter(**commonest_state(runs))
    own_fit = _yards(here, curves, shared_shift(here.filter(~SCORED), league))
    everywhere = _yards(runs, curves, NO_SHIFT)
    seen = own_fit.filter(pl.col("observed") > 0)["yards"]
    every_yard = own_fit.filter(pl.col("yards").is_between(seen.min(), seen.max()))
    tests = {
        "commonest state, a cell a yard": _pearson(every_yard, len(NO_SHIFT)),
        "commonest state, thin cells pooled": _pearson(_pooled(own_fit), len(NO_SHIFT)),
        "every state, thin cells pooled": _pearson(_pooled(everywhere), len(NO_SHIFT)),
    }
    return {
        "goodness_of_fit": pl.DataFrame([{"test": name} | test for name, test in tests.items()]),
        "yards_in_commonest_state": own_fit,
        "yards_in_every_state": everywhere,
        "touchdowns": _touchdowns(runs, curves),
    }


def team_p_values(
    runs: pl.DataFrame, league: League, shifts: Mapping[str, Shift]
) -> dict[str, float | None]:
    """In the commonest state, which holds too few of a team's runs to have bent its shifts."""
    curves, here = RunCurves(*league, integrated_cdf), runs.filter(**commonest_state(runs))
    return {
        team: _pearson(_pooled(_yards(here.filter(team=team), curves, shift)), 0)["p"]
        for team, shift in shifts.items()
    }


def _yards(runs: pl.DataFrame, curves: RunCurves, shift: Shift) -> pl.DataFrame:
    """Observed and expected counts of the runs that did not score, as the paper tests them."""
    stopped, expected = runs.filter(~SCORED), np.zeros(len(RUN_YARDS))
    for down, distance, spot, count in stopped.group_by(STATE).len().sort(STATE).rows():
        yards, chances = curves.curve(down, distance, spot, shift).distribution()
        expected[yards[:-1] - RUN_YARDS[0]] += count * chances[:-1] / chances[:-1].sum()
    observed = np.bincount(stopped["yards"].to_numpy() - RUN_YARDS[0], minlength=len(RUN_YARDS))
    counts = pl.DataFrame({"yards": RUN_YARDS, "observed": observed, "expected": expected})
    return counts.filter(pl.col("expected") > 0)


def _pooled(counts: pl.DataFrame) -> pl.DataFrame:
    cells: list[Floats] = [np.zeros(2)]
    for row in counts.select("observed", "expected").rows():
        if cells[-1][1] >= _LEAST_EXPECTED:
            cells.append(np.zeros(2))
        cells[-1] += row
    if len(cells) > 1 and cells[-1][1] < _LEAST_EXPECTED:
        cells[-2:] = [cells[-2] + cells[-1]]
    return pl.DataFrame(np.array(cells), ["observed", "expected"], orient="row")


def _pearson(cells: pl.DataFrame, fitted_parameters: int) -> dict[str, Any]:
    observed, expected = pl.col("observed"), pl.col("expected")
    statistic = cells.select(((observed - expected) ** 2 / expected).sum()).item()
    freedom = cells.height - 1 - fitted_parameters
    return {
        "runs": round(cells["observed"].sum()),
        "chi_squared": statistic,
        "freedom": freedom,
        "p": float(stats.chi2.sf(statistic, freedom)) if freedom > 0 else None,
    }


def _touchdowns(runs: pl.DataFrame, curves: RunCurves) -> pl.DataFrame:
    """On first and 10, or first and goal from nearer."""
    spot = pl.col("yards_to_goal")
    first_downs = runs.filter(down=1, distance=spot.clip(upper_bound=10))
    seen = first_downs.group_by(spot).agg(runs=pl.len(), observed=SCORED.mean()).sort(spot)
    expected = [curves.curve(1, 10, each).forecast(10).touchdown for each in seen["yards_to_goal"]]
    return seen.with_columns(expected=pl.Series(expected, dtype=pl.Float64))
