"""The run paper's skew-t forecast for every down, distance and yard line, as a lookup."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.artifacts import Artifact

TABLES_FILE = "runs.npz"
# From a safety at one goal line to a touchdown at the other.
RUN_YARDS = np.arange(-99, 100)
# The paper's runs had at most 40 yards to go; its straight lines are not carried past that.
LONGEST_DISTANCE = 40
# Whole distributions are stored in this many equal shares.
SHARES = 65535
PARAMETER_NAMES = ("xi", "omega", "alpha", "nu")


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


class RunModel:
    NAME = "runs"

    def __init__(self, artifact: Artifact) -> None:
        self.card = artifact.card
        self._artifact = artifact
        tables = artifact.arrays(TABLES_FILE, "figures", "quantiles", "shares")
        self._third_downs = tables["shares"][2].copy()
        self._figures, self._quantiles = tables["figures"], tables["quantiles"]

    def forecast(self, down: int, distance: int, yards_to_goal: int) -> RunForecast:
        cell = down - 1, distance - 1, yards_to_goal - 1
        return RunForecast(*self._figures[cell].tolist(), *self._quantiles[cell].tolist())

    def on_third_down(
        self, distance: NDArray[Any], yards_to_goal: NDArray[Any], gains: NDArray[Any]
    ) -> NDArray[np.float64]:
        """One row of chances over `gains` for each snap. Any longer loss counts as the first."""
        shares = self._third_downs[np.minimum(distance, LONGEST_DISTANCE) - 1, yards_to_goal - 1]
        chances: NDArray[np.float64] = shares[:, gains - RUN_YARDS[0]] / SHARES
        chances[:, 0] += 1 - chances.sum(axis=1)
        return chances

    def in_full(
        self, down: int, distance: int, yards_to_goal: int
    ) -> tuple[dict[str, float], NDArray[np.float64]]:
        """The skew-t's parameters, and the chance of each of `RUN_YARDS`. Not for the live path."""
        cell = down - 1, distance - 1, yards_to_goal - 1
        tables = self._artifact.arrays(TABLES_FILE, "parameters", "shares")
        parameters = dict(zip(PARAMETER_NAMES, tables["parameters"][cell].tolist(), strict=True))
        fitted_distance = min(distance, yards_to_goal, LONGEST_DISTANCE)
        return parameters, tables["shares"][
            down - 1, fitted_distance - 1, yards_to_goal - 1
        ] / SHARES
