"""The last word on the result network goes to real results, through a handful of numbers.

Temporal differences carry a side's strength back through a game only in part, and the simulator
takes the betting line's word for what playing at home is worth.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import minimize

from models.position import Position
from training.mdn import Array, Weights
from training.noise import hide
from training.result_fit import Results
from training.result_network import CORRECTIONS, corrected_chances, result_logits
from training.simulation.simulator import Rows

_SPREAD_SCALES = np.arange(0.8, 1.61, 0.05)
_MOST_ROWS, _MOST_ROWS_FOR_SCALE, _ROWS_PER_CALL = 300_000, 60_000, 5000
# A game's rows share one result, and together tell about as much as two games' kickoffs would.
_OBSERVATIONS_PER_GAME = 2


class Calibration(NamedTuple):
    spread_scale: float
    corrections: Rows


def fit_calibration(weights: Weights, real: Results, games: int, seed: int) -> Calibration:
    rng = np.random.default_rng(seed)
    index = rng.permutation(len(real.rows))[:_MOST_ROWS]
    rows, happened = real.rows[index], real.chances[index]
    hide(Position(*rows.T), rng)

    def stretched(scale: float, count: int) -> tuple[Rows, Rows]:
        some = rows[:count].copy()
        Position(*some.T).spread[:] *= scale
        parts = np.split(some, range(_ROWS_PER_CALL, len(some), _ROWS_PER_CALL))
        return some, np.concatenate([result_logits(np, weights, part) for part in parts])

    def surprise(corrections: Array, some: Array, logits: Array) -> Array:
        chances = corrected_chances(jnp, corrections, some, logits)
        return -(happened[: len(some)] * jnp.log(chances + 1e-4)).sum(axis=1).mean()

    # In units of each correction's prior spread, so that few games move it little.
    widths = np.array([each.prior_sd for each in CORRECTIONS], np.float32)
    observations = _OBSERVATIONS_PER_GAME * games

    @jax.jit
    @jax.value_and_grad
    def cost(units: Array, some: Array, logits: Array) -> Array:
        return observations * surprise(units * widths, some, logits) + (units**2).sum() / 2

    scale = min(
        _SPREAD_SCALES,
        key=lambda each: float(surprise(0 * widths, *stretched(each, _MOST_ROWS_FOR_SCALE))),
    )
    fitted = minimize(
        lambda units, *data: tuple(np.array(each, float) for each in cost(units, *data)),
        0 * widths,
        args=stretched(scale, _MOST_ROWS),
        jac=True,
        bounds=[(0 if each.only_rises else None, None) for each in CORRECTIONS],
    )
    return Calibration(round(float(scale), 2), (fitted.x * widths).astype(np.float32))
