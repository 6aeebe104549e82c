"""The run paper's mixture: a skew-t on whole yards inside the field, and a touchdown mass."""

from collections.abc import Callable, Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from models.grids import QUANTILE_LEVELS
from models.rounding import rounded
from models.skew_t import Floats

# The paper's runs had at most 40 yards to go; its straight lines are not carried past that.
LONGEST_DISTANCE = 40
# A run ends on one of these: from a side's own 1 to the far goal line.
YARD_LINES = 100
# A shift adds to omega and nu themselves, and could leave no distribution at all.
LEAST_OMEGA, LEAST_NU, MOST_NU = 0.1, 0.1, 100.0
NO_SHIFT = (0.0, 0.0, 0.0, 0.0)

StandardCdf = Callable[[Floats, float, float], Floats]

_EDGES = np.arange(-YARD_LINES, YARD_LINES) + 0.5
_LEVELS = QUANTILE_LEVELS.astype(np.float64)


class Parameters(NamedTuple):
    xi: float
    omega: float
    alpha: float
    nu: float


class RunForecast(NamedTuple):
    mean: float
    loss: float
    first_down: float
    ten_or_more: float
    touchdown: float
    q10: int
    q25: int
    q50: int
    q75: int
    q90: int


class RunCurve(NamedTuple):
    """`cdf[i]` is the chance of at most `yards_to_goal - 100 + i` yards. It goes from 0 to 1."""

    parameters: Parameters
    yards_to_goal: int
    cdf: Floats

    def distribution(self) -> tuple[range, Floats]:
        """Every possible gain, and its chance."""
        yards = range(self.yards_to_goal - YARD_LINES + 1, self.yards_to_goal + 1)
        return yards, np.diff(np.maximum.accumulate(self.cdf))

    def forecast(self, distance: int) -> RunForecast:
        at_most, zero = self.cdf.item, YARD_LINES - self.yards_to_goal
        return RunForecast(
            rounded(self.yards_to_goal + 1 - float(self.cdf.sum()), 4),
            rounded(at_most(zero - 1), 4),
            round(1 - at_most(zero + min(distance, self.yards_to_goal) - 1), 4),
            round(1 - at_most(min(zero + 9, YARD_LINES)), 4),
            round(1 - at_most(YARD_LINES - 1), 4),
            *[index - zero for index in self.cdf.searchsorted(_LEVELS).tolist()],
        )

    def percentile(self, yards: int) -> float:
        """The percentage of runs that gain less, plus half of those that gain the same."""
        index = min(max(yards + YARD_LINES - self.yards_to_goal, 1), YARD_LINES)
        return 50 * (self.cdf.item(index - 1) + self.cdf.item(index))


class RunCurves:
    """The rows of `coefficients` are downs 1 to 4, then a yard to go and a yard to goal.

    Its columns are xi, log omega, alpha and log nu. `touchdown_mass` is 1 - w, by yards to goal.
    """

    def __init__(self, coefficients: Floats, touchdown_mass: Floats, standard: StandardCdf) -> None:
        *self._by_down, per_distance, per_spot = coefficients.tolist()
        self._slopes = list(zip(per_distance, per_spot, strict=True))
        self._touchdown_mass: list[float] = touchdown_mass.tolist()
        self._standard = standard

    def parameters(
        self, down: int, distance: int, yards_to_goal: int, shift: Sequence[float] = NO_SHIFT
    ) -> Parameters:
        distance = min(distance, yards_to_goal, LONGEST_DISTANCE)
        xi, log_omega, alpha, log_nu = [
            base + per_distance * distance + per_spot * yards_to_goal
            for base, (per_distance, per_spot) in zip(
                self._by_down[down - 1], self._slopes, strict=True
            )
        ]
        return Parameters(
            xi + shift[0],
            max(exp(log_omega) + shift[1], LEAST_OMEGA),
            alpha + shift[2],
            min(max(exp(log_nu) + shift[3], LEAST_NU), MOST_NU),
        )

    def curve(
        self, down: int, distance: int, yards_to_goal: int, shift: Sequence[float] = NO_SHIFT
    ) -> RunCurve:
        """Yard y takes the mass from y - 0.5 to y + 0.5, and what is in the field is scaled up."""
        xi, omega, alpha, nu = parameters = self.parameters(down, distance, yards_to_goal, shift)
        edges = _EDGES[yards_to_goal : yards_to_goal + YARD_LINES + 1]
        cdf = self._standard((edges - xi) / omega, alpha, nu)
        cdf -= cdf.item(0)
        cdf *= (1 - self._touchdown_mass[yards_to_goal - 1]) / cdf.item(-1)
        cdf[-1] = 1
        return RunCurve(parameters, yards_to_goal, cdf)
