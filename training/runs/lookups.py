"""Compiles a fitted league and its teams' shifts into the arrays that `RunModel` reads."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.artifacts import pack_arrays
from models.run_curves import LONGEST_DISTANCE, NO_SHIFT, RunCurves, RunForecast
from models.run_forecast import RUN_YARDS, SHARES, Shift
from models.skew_t import SkewTable, compile_table, integrated_cdf
from training.runs.likelihood import League

_DOWNS, _SPOTS = range(1, 5), range(1, 100)


def compile_lookups(
    league: League, paper: League, shifts: Mapping[tuple[str, int], Shift]
) -> bytes:
    table = _spanning_table(league, shifts.values())
    curves = RunCurves(*league, SkewTable(table).cdf)
    forecasts = np.empty((len(_DOWNS), len(_SPOTS), len(_SPOTS), len(RunForecast._fields)))
    for down, spot in product(_DOWNS, _SPOTS):
        for distance in range(1, spot + 1):
            # A feed may give a distance beyond the goal line, which is as good as the goal line.
            forecast = curves.curve(down, distance, spot).forecast(distance)
            forecasts[down - 1, distance - 1 :, spot - 1] = forecast
    return pack_arrays(
        coefficients=league.coefficients,
        touchdown_mass=league.touchdown_mass,
        figures=forecasts[..., :5],
        quantiles=forecasts[..., 5:].astype(np.int8),
        paper_touchdown_mass=paper.touchdown_mass,
        third_downs=_third_downs(paper),
        shift_teams=np.array([team for team, _ in shifts], dtype=str),
        shift_seasons=np.array([season for _, season in shifts], dtype=np.int16),
        shifts=np.reshape(list(shifts.values()), (-1, len(NO_SHIFT))),
        **table,
    )


def _third_downs(paper: League) -> NDArray[np.uint16]:
    """For `decision`, by the paper's coefficients: refitted ones overstate third and 1."""
    curves = RunCurves(*paper, integrated_cdf)
    table = np.zeros((LONGEST_DISTANCE, len(_SPOTS), len(RUN_YARDS)), dtype=np.uint16)
    for spot in _SPOTS:
        for distance in range(1, min(spot, LONGEST_DISTANCE) + 1):
            # Whole shares add up exactly, and compress far better.
            shares = np.diff(np.round(curves.curve(3, distance, spot).cdf * SHARES))
            table[distance - 1 :, spot - 1, spot : spot + len(shares)] = shares
    return table


def _spanning_table(league: League, shifts: Iterable[Shift]) -> dict[str, NDArray[Any]]:
    # Each parameter moves one way along each yard, so it is most extreme at these corners.
    corners = (1, 1), (1, 99), (LONGEST_DISTANCE, LONGEST_DISTANCE), (LONGEST_DISTANCE, 99)
    curves = RunCurves(*league, integrated_cdf)
    _, _, alpha, nu = np.transpose(
        [
            curves.parameters(down, *corner, shift)
            for down, corner, shift in product(_DOWNS, corners, [NO_SHIFT, *shifts])
        ]
    )
    return compile_table(alpha, nu)
