"""Penalised paths by group descent (Breheny and Huang, 2015), for many problems at once.

Each problem minimises RSS / 2n + sum_g penalty(|b_g|) over orthonormal groups. It is given as cross
products with the unpenalised effects already projected out, so its size does not depend on the
rows or the teams. Arrays run over data sets (the folds), then coefficients, then penalties.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from models.ratings.pairings import Floats

GROUP_SIZE = 4
# The shapes among which the paper chooses.
SHAPES = {
    "lasso": (0.0,),
    "adaptive_lasso": (0.0, 0.5, 1.0, 2.0),
    "scad": (2.1, 3.7, 6.0, 10.0),
    "mcp": (1.1, 3.0, 6.0, 10.0),
}
_MOST_SWEEPS = 1000


class Penalty(NamedTuple):
    name: str
    shape: float


class Moments(NamedTuple):
    """X'X / n, X'y / n and y'y / n of each data set. Short groups are padded with zero columns."""

    gram: Floats
    moment: Floats
    square: Floats
    # A sweep that moves no coefficient by this share of the residual's deviation is the last.
    tolerance: float

    def squared_error(self, coefficients: Floats) -> Floats:
        pull = self.gram @ coefficients - 2 * self.moment[..., None]
        error: Floats = self.square[:, None] + (coefficients * pull).sum(axis=1)
        return error


class Path(NamedTuple):
    # By step, data set and penalty. Infinite where the penalty's path had been given up.
    scores: Floats
    # By step, data set, group and penalty: its length over what it would have unpenalised.
    kept_shares: Floats


def lengths(coefficients: Floats) -> Floats:
    """Of each group, along the second axis."""
    found: Floats = np.sqrt(sum(coefficients[:, at::GROUP_SIZE] ** 2 for at in range(GROUP_SIZE)))
    return found


def path(
    data: Moments,
    penalties: Sequence[Penalty],
    thresholds: Floats,
    score: Callable[[Floats, Floats], Floats],
    hopeless: float,
) -> Path:
    """`thresholds` is lambda times each group's weight, by step, group and penalty.

    `score` takes coefficients and kept shares. A penalty whose mean score has risen `hopeless`
    above its best is given up: the rest of its path fits noise, and is the slowest part.
    """
    (sets, size), count = data.moment.shape, len(penalties)
    scores = np.full((len(thresholds), sets, count), np.inf)
    kept_shares = np.zeros((len(thresholds), sets, size // GROUP_SIZE, count))
    relief, going = np.array([*map(_relief, penalties)]).T, np.arange(count)
    coefficients = np.zeros((sets, size, count), data.gram.dtype)
    for step, threshold in enumerate(thresholds):
        shares = _descend(data, coefficients, threshold[:, going], relief[:, going])
        kept_shares[step][..., going], scores[step][:, going] = shares, score(coefficients, shares)
        means = scores[: step + 1, :, going].mean(axis=1)
        goes_on = means[-1] <= means.min(axis=0) + hopeless
        going, coefficients = going[goes_on], np.ascontiguousarray(coefficients[..., goes_on])
        if not len(going):
            break
    return Path(scores, kept_shares)


def _descend(data: Moments, coefficients: Floats, threshold: Floats, relief: Floats) -> Floats:
    """Solves in place, from the coefficients as they are. Gives the kept shares."""
    threshold, (bend, slope) = threshold.astype(data.gram.dtype), relief.astype(data.gram.dtype)
    still = data.tolerance * np.sqrt(data.square.max())
    shares = np.zeros_like(coefficients[:, ::GROUP_SIZE])
    for _ in range(_MOST_SWEEPS):
        before = coefficients.copy()
        for group in range(len(threshold)):
            own = slice(group * GROUP_SIZE, (group + 1) * GROUP_SIZE)
            target = coefficients[:, own] + data.moment[:, own, None]
            target -= data.gram[:, own] @ coefficients
            cut = threshold[group] / (np.sqrt(np.einsum("sgp,sgp->sp", target, target)) + 1e-15)
            share = np.minimum(np.maximum(np.maximum(1 - cut, slope * (1 - bend * cut)), 0), 1)
            shares[:, group], coefficients[:, own] = share, target * share[:, None]
        if np.abs(coefficients - before).max() <= still:
            break
    return shares


def _relief(penalty: Penalty) -> tuple[float, float]:
    """SCAD and MCP shrink a long group less than the lasso, to slope * (length - bend * lambda)."""
    shape = penalty.shape
    if penalty.name == "scad":
        return shape / (shape - 1), (shape - 1) / (shape - 2)
    return (1.0, shape / (shape - 1)) if penalty.name == "mcp" else (1.0, 1.0)
