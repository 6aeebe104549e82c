"""The standard skew-t's distribution function: by quadrature, and as a compiled table.

Its density is 2 t(z; nu) T(alpha z sqrt((nu + 1) / (nu + z^2)); nu + 1), where t and T are the
density and distribution of Student's t. That is a round bivariate t cut in half by a line, so in
polar form the chance beyond z, on z's side of zero, needs no special function:

    1 / pi * integral of (1 + z^2 / (nu sin^2 a))^(-nu / 2) for a from 0 to pi / 2 +- atan(alpha)
"""

from collections.abc import Mapping
from functools import cache
from math import asinh, log
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_NODES = 48
# Of the table, along asinh(alpha) and log(nu). Cubic interpolation is then good to about 1e-5.
_SHAPE_STEP = 0.125
_Z = 0.6 * np.sinh(np.linspace(-7.2, 7.2, 721))


def chance_beyond(z: Any, alpha: Any, nu: Any, nodes: int = _NODES, xp: ModuleType = np) -> Any:
    """Above a positive `z`, else below it. `xp` is NumPy, or JAX's for a gradient."""
    # With u = tan(a / 4), the sine is a ratio of polynomials.
    half_angle_tangent = xp.sqrt(1 + alpha * alpha) + xp.where(z > 0, alpha, -alpha)
    limit = half_angle_tangent / (1 + xp.sqrt(1 + half_angle_tangent**2))

    def term(point: Any, weight: Any) -> Any:
        u = limit * point
        stretch = 1 + u * u
        cosecant = stretch * stretch / (4 * u * (2 - stretch))
        return weight * xp.exp(-nu / 2 * xp.log1p(z * z / nu * cosecant * cosecant)) / stretch

    points, weights = _quadrature(nodes)
    if xp is np:
        total = term(points[:, None], weights[:, None]).sum(axis=0)
    else:
        # JAX fuses separate terms into one loop, and their gradient is six times as fast.
        total = sum(map(term, points.tolist(), weights.tolist()))
    return 4 / np.pi * limit * total


@cache
def _quadrature(nodes: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre on 0 to 1, crowded towards 0, where the integrand is steep for a small z."""
    points, weights = np.polynomial.legendre.leggauss(nodes)
    return ((points + 1) / 2) ** 2, weights * (points + 1) / 2


def integrated_cdf(z: Floats, alpha: float, nu: float) -> Floats:
    beyond = chance_beyond(z, alpha, nu)
    cdf: Floats = np.where(z > 0, 1 - beyond, beyond)
    return cdf


def compile_table(alpha: Floats, nu: Floats) -> dict[str, NDArray[Any]]:
    """The arrays of a `SkewTable` that spans all of these shapes."""
    skews, tails = (
        _SHAPE_STEP * np.arange(steps.min() - 2, steps.max() + 4)
        for steps in (np.arcsinh(alpha) // _SHAPE_STEP, np.log(nu) // _SHAPE_STEP)
    )
    cdf = [[integrated_cdf(_Z, np.sinh(skew), np.exp(tail)) for tail in tails] for skew in skews]
    return {
        "skew_t_cdf": np.array(cdf, dtype=np.float32),
        "skew_t_z": _Z,
        "skew_t_grid": np.array([skews[0], tails[0], _SHAPE_STEP]),
    }


class SkewTable:
    """One table serves every team and state, since xi and omega only move and stretch z."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._cdf, self._z = arrays["skew_t_cdf"].astype(np.float64), arrays["skew_t_z"]
        self._first_skew, self._first_tail, self._step = arrays["skew_t_grid"].tolist()

    def cdf(self, z: Floats, alpha: float, nu: float) -> Floats:
        skews, by_skew = _cubic((asinh(alpha) - self._first_skew) / self._step)
        tails, by_tail = _cubic((log(nu) - self._first_tail) / self._step)
        cdf: Floats = np.interp(z, self._z, by_skew @ (by_tail @ self._cdf[skews, tails]))
        return cdf


def _cubic(position: float) -> tuple[slice, Floats]:
    """The four nodes around a position, and Lagrange's weights for them."""
    node, t = divmod(position, 1)
    inner, outer = t * (t - 1) / 6, (t + 1) * (t - 2) / 2
    weights = inner * (2 - t), outer * (t - 1), -outer * t, inner * (t + 1)
    return slice(int(node) - 1, int(node) + 3), np.array(weights)
