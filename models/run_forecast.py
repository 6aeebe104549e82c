"""The run forecast for every down, distance and yard line: the league's, or one team's."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.artifacts import Artifact
from models.run_curves import LONGEST_DISTANCE, NO_SHIFT, RunCurve, RunCurves, RunForecast
from models.run_paper import PAPER_COEFFICIENTS
from models.skew_t import Floats, SkewTable, integrated_cdf
from models.team_names import keys_in_feed

TABLES_FILE = "runs.npz"
FORMAT = 2
# From a safety at one goal line to a touchdown at the other.
RUN_YARDS = np.arange(-99, 100)
# Whole distributions are stored in this many equal shares.
SHARES = 65535
# A run is ranked on the curve of the forecast before it, and a correction asks for both again.
_CURVES_KEPT = 2048
_NAMES_KEPT = 256

# What a team adds to xi, omega, alpha and nu.
Shift = tuple[float, ...]


@lru_cache(_NAMES_KEPT)
def club(code: str, full_name: str | None = None) -> str:
    """One code for an NFL club, however it is spelt and wherever it has played."""
    return next(iter(keys_in_feed("nfl", code, full_name)), "").upper()


class RunModel:
    NAME = "runs"

    def __init__(self, artifact: Artifact) -> None:
        self.card = artifact.card
        self.shifts: dict[tuple[str, int], Shift] = {}
        if self.card.format == 1:
            # It has the paper's league coefficients, and no teams.
            names = "figures", "quantiles", "touchdown_mass", "shares"
            tables = artifact.arrays(TABLES_FILE, *names)
            self._third_downs = tables["shares"][2].copy()
            self._paper = curves = _paper_curves(tables["touchdown_mass"])
        else:
            tables = artifact.arrays(TABLES_FILE)
            self._third_downs = tables["third_downs"]
            self._paper = _paper_curves(tables["paper_touchdown_mass"])
            curves = RunCurves(
                tables["coefficients"], tables["touchdown_mass"], SkewTable(tables).cdf
            )
            columns = (tables[name].tolist() for name in ("shift_teams", "shift_seasons", "shifts"))
            for team, season, shift in zip(*columns, strict=True):
                self.shifts[team, season] = tuple(shift)
        self._figures, self._quantiles = tables["figures"], tables["quantiles"]
        self._curve = lru_cache(_CURVES_KEPT)(curves.curve)

    def shift_of(self, code: str, season: int, full_name: str | None = None) -> Shift | None:
        """An NFL team's shifts for a season's games, which were fitted on earlier seasons."""
        return self.shifts.get((club(code, full_name), season))

    def forecast(
        self, down: int, distance: int, yards_to_goal: int, shift: Shift | None = None
    ) -> RunForecast:
        if shift:
            return self._curve(down, distance, yards_to_goal, shift).forecast(distance)
        cell = down - 1, distance - 1, yards_to_goal - 1
        return RunForecast(*self._figures[cell].tolist(), *self._quantiles[cell].tolist())

    def curve(
        self, down: int, distance: int, yards_to_goal: int, shift: Shift | None = None
    ) -> RunCurve:
        return self._curve(down, distance, yards_to_goal, shift or NO_SHIFT)

    def paper_curve(
        self, down: int, distance: int, yards_to_goal: int, shift: Shift | None = None
    ) -> RunCurve:
        return self._paper.curve(down, distance, yards_to_goal, shift or NO_SHIFT)

    def on_third_down(
        self, distances: NDArray[Any], spots: NDArray[Any], gains: NDArray[Any]
    ) -> NDArray[np.float64]:
        """For each distance less one and yards to goal less one, chances over a range of `gains`.

        Any longer loss counts as the first.
        """
        first = gains.item(0) - RUN_YARDS.item(0)
        cells = np.minimum(distances, LONGEST_DISTANCE - 1), spots, slice(first, first + len(gains))
        chances: NDArray[np.float64] = self._third_downs[cells] / SHARES
        chances[:, 0] += 1 - chances.sum(axis=1)
        return chances


def _paper_curves(touchdown_mass: Floats) -> RunCurves:
    """The paper prints only one yard line's mass, so they are fitted to its coefficients."""
    return RunCurves(PAPER_COEFFICIENTS, touchdown_mass, integrated_cdf)
