"""A first down's chances anywhere on the field, from a dozen spots and straight lines between."""

import numpy as np
from numpy.typing import NDArray

from models.kicking import KEPT, TOUCHDOWN_AGAINST, Kicking

# In yards to goal, closest where a kick comes into range.
KNOTS = np.array([1, 4, 10, 20, 28, 35, 42, 50, 62, 75, 90, 99])
SPOTS = np.arange(1, 100)
# By yards to goal less one, each knot's weight.
BETWEEN_KNOTS = np.stack([np.interp(SPOTS, KNOTS, row) for row in np.eye(len(KNOTS))], axis=1)


def punt_weights(kicking: Kicking) -> NDArray[np.float64]:
    """By yards to goal less one: of the receivers' knots, the kickers', and a return to the end."""
    endings = kicking.punt(SPOTS)
    received, muffed = endings[:, :KEPT], endings[:, KEPT:TOUCHDOWN_AGAINST]
    return np.column_stack(
        [received @ BETWEEN_KNOTS, muffed @ BETWEEN_KNOTS, endings[:, TOUCHDOWN_AGAINST]]
    )
