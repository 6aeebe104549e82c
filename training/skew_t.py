"""The run paper's skew-t distribution, on whole yards.

With z = (y - xi) / omega, and t and T the density and distribution of Student's t:
f(y) = 2 / omega * t(z; nu) * T(alpha * z * sqrt((nu + 1) / (nu + z^2)); nu + 1)
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from models.run_forecast import RUN_YARDS

Floats = NDArray[np.float64]

# The league coefficients of "Parametric modeling and analysis of NFL run plays".
# Columns: xi, log omega, alpha, log nu. Rows: intercept, downs 1 to 4, distance, yards to goal.
PAPER_COEFFICIENTS = np.array(
    [
        [-0.777, 1.508, 2.909, 1.221],
        [0.151, -0.447, -1.291, -0.104],
        [0.417, -0.393, -1.423, -0.022],
        [0.439, -0.615, -1.221, -0.336],
        [0.833, -0.979, -1.664, -0.363],
        [0.0553, 0.0257, -0.0115, 0.0288],
        [0.00392, 0.00140, 0.00410, -0.00649],
    ]
)
_NODES_PER_YARD = 4


def parameters(down: NDArray[Any], distance: NDArray[Any], yards_to_goal: NDArray[Any]) -> Floats:
    """xi, omega, alpha and nu along a new last axis."""
    beta = PAPER_COEFFICIENTS
    values: Floats = (
        beta[0] + beta[down] + distance[..., None] * beta[5] + yards_to_goal[..., None] * beta[6]
    )
    values[..., 1::2] = np.exp(values[..., 1::2])
    return values


def density(yards: Floats, xi: Floats, omega: Floats, alpha: Floats, nu: Floats) -> Floats:
    z = (yards - xi) / omega
    skew = special.stdtr(nu + 1, alpha * z * np.sqrt((nu + 1) / (nu + z * z)))
    values: Floats = 2 / omega * stats.t.pdf(z, nu) * skew
    return values


def truncated_chances(states: Floats, yards_to_goal: int) -> Floats:
    """The chance of each of `RUN_YARDS`, for rows of parameters at one yard line.

    Yard y takes the mass from y - 0.5 to y + 0.5. The paper keeps the yards that leave the ball
    short of the own goal line and no further than the opponent's, and scales those to one.
    """
    kept = (yards_to_goal - 100 < RUN_YARDS) & (yards_to_goal >= RUN_YARDS)
    nodes, weights = np.polynomial.legendre.leggauss(_NODES_PER_YARD)
    yards = RUN_YARDS[kept, None] + nodes / 2
    masses = density(yards, *states.T[:, :, None, None]) @ weights
    chances = np.zeros((len(states), len(RUN_YARDS)))
    chances[:, kept] = masses / masses.sum(axis=1, keepdims=True)
    return chances
