"""Skripnikov's model (arXiv 2210.12519). A game is two rows, one for each side that attacks:

    y = mean + offence[i] + defence[j] + home * h + sum_c f_c(x_c) + noise

h is 1 at home, -1 away and 0 on neutral ground. x_c is what j did with the ball in the same game,
which is to say how i's defence fared.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.ratings.pairings import Floats, Ints, Pairings

_KNOT_QUANTILES = (0, 0.25, 0.5, 0.75, 1)
# A direction with less than this share of the largest variance is rounding error.
_NEGLIGIBLE = 1e-10


class Rows(NamedTuple):
    team_count: int
    # A row each: the columns of its offence, and of its defence after all the offences.
    units: Ints
    game: Ints
    at_home: Floats
    response: Floats
    # A column a feature.
    features: Floats

    def only(self, kept: NDArray[Any]) -> "Rows":
        return Rows(self.team_count, *(column[kept] for column in self[1:]))

    def cross_products(self, columns: Floats) -> Floats:
        """X'X, where X is an indicator of each offence and defence, and then `columns`."""
        size = 2 * self.team_count
        products = np.zeros((size + columns.shape[1],) * 2)
        np.add.at(products, (self.units[:, :, None], self.units[:, None, :]), 1)
        np.add.at(products[:size, size:], self.units, columns[:, None])
        products[size:, :size] = products[:size, size:].T
        products[size:, size:] = columns.T @ columns
        return products


class Fit(NamedTuple):
    """What each side would make and allow against an average one, with an average other unit."""

    offence: Floats
    defence: Floats
    home_effect: float
    # The slope of each feature, if they were linear.
    slopes: Floats


def rows_of(games: Pairings, response: Floats, features: Sequence[Floats]) -> Rows:
    """Without the rows that lack any value."""
    units = np.column_stack([games.sides.ravel(), games.sides[:, ::-1].ravel() + games.team_count])
    others = (
        np.array([each[:, ::-1].ravel() for each in features]).reshape(len(features), len(units)).T
    )
    at_home = np.outer(~games.neutral, [1.0, -1.0]).ravel()
    game = np.arange(len(units)) // 2
    rows = Rows(games.team_count, units, game, at_home, response.ravel(), others)
    return rows.only(np.isfinite(rows.response) & np.isfinite(others).all(axis=1))


def spline_basis(values: Floats) -> Floats:
    """A natural cubic spline, with knots at the ends and the quartiles: up to 4 columns.

    They are centred and orthonormal, so that a group penalty does not depend on the basis.
    """
    knots = np.unique(np.quantile(values, _KNOT_QUANTILES))
    if len(knots) < 2:
        return np.empty((len(values), 0))
    scaled, knots = ((each - knots[0]) / np.ptp(knots) for each in (values, knots))
    cubes = (scaled[:, None] - knots[:-1]).clip(0) ** 3 / (1 - knots[:-1])
    basis = np.column_stack([scaled, cubes[:, :-1] - cubes[:, -1:]])
    directions, sizes, _ = np.linalg.svd(basis - basis.mean(axis=0), full_matrices=False)
    kept: Floats = directions[:, sizes > _NEGLIGIBLE * sizes[0]]
    return kept * float(np.sqrt(len(values)))


def fit(rows: Rows, *, linear: bool) -> Fit:
    """Least squares, with the smallest team effects that fit as well as any.

    Those sum to zero, leave a team with no game at the average, and centre unlinked groups alike.
    """
    centred = rows.features - rows.features.mean(axis=0)
    terms = [centred] if linear else [spline_basis(column) for column in rows.features.T]
    shared = np.column_stack([np.ones(len(centred)), rows.at_home, *terms])
    size = 2 * rows.team_count
    products = rows.cross_products(np.column_stack([shared, rows.response]))
    scale = np.sqrt(products.diagonal()[size:-1]).clip(_NEGLIGIBLE)
    by_shared = _solve(
        products[size:-1, size:-1] / np.outer(scale, scale), products[size:-1] / scale[:, None], 1
    )
    by_shared /= scale[:, None]
    rest = products[:size] - products[:size, size:-1] @ by_shared
    effects = _solve(rest[:, :size], rest[:, -1], len(centred))
    mean, home_effect, *slopes = by_shared[:, -1] - by_shared[:, :size] @ effects
    offence, defence = mean + effects.reshape(2, -1)
    return Fit(offence, defence, float(home_effect), np.array(slopes if linear else []))


def _solve(symmetric: Floats, right: Floats, magnitude: float) -> Floats:
    """The shortest solution. The cut-off is absolute: the matrix may be all rounding error."""
    sizes, directions = np.linalg.eigh(symmetric)
    kept = sizes > _NEGLIGIBLE * magnitude
    solution: Floats = (directions[:, kept] / sizes[kept]) @ (directions[:, kept].T @ right)
    return solution
