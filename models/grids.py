"""Figures read off distributions over whole numbers, one distribution to a row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# No possible result is shown as 0 or 1 until the rules have decided the game.
LEAST_CHANCE = 0.0001
QUANTILE_LEVELS = np.array([0.1, 0.25, 0.5, 0.75, 0.9], dtype=np.float32)


def quantiles(cdf: NDArray[Any], grid: NDArray[np.int64]) -> NDArray[np.int64]:
    """The least value on the grid whose cumulative chance reaches each of `QUANTILE_LEVELS`."""
    values: NDArray[np.int64] = grid[
        (cdf[..., None, :] >= QUANTILE_LEVELS[:, None]).argmax(axis=-1)
    ]
    return values


def mid_percentile(cdf: NDArray[Any], index: NDArray[np.int64]) -> NDArray[Any]:
    """The percentage of outcomes below the one at `index`, plus half of those equal to it."""
    each, at = np.arange(len(cdf)), np.minimum(np.maximum(index, 1), cdf.shape[1] - 1)
    percentile: NDArray[Any] = 50 * (cdf[each, at] + cdf[each, at - 1])
    return percentile
