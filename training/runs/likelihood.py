"""The mixture's likelihood in JAX, for many runs at once. `RunCurves` is the same for one state."""

from types import ModuleType
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import polars as pl

from models.run_curves import LEAST_NU, LEAST_OMEGA, LONGEST_DISTANCE, MOST_NU, YARD_LINES
from models.skew_t import Floats, chance_beyond

# Enough to fit with: a chance is off by about 0.0002 at most, and only beside the mode.
_NODES = 12
_LEAST_CHANCE = 1e-12
# One shape, so that JAX compiles once.
_ROWS_PER_CALL = 4096


class League(NamedTuple):
    """As `RunCurves` takes them."""

    coefficients: Floats
    touchdown_mass: Floats

    def parameters(self, runs: pl.DataFrame) -> Floats:
        values: Floats = natural(design(runs) @ self.coefficients)
        return values

    def mass(self, runs: pl.DataFrame) -> Floats:
        mass: Floats = self.touchdown_mass[runs["yards_to_goal"].to_numpy() - 1]
        return mass


def design(runs: pl.DataFrame) -> Floats:
    downs = runs["down"].to_numpy()[:, None] == np.arange(1, 5)
    distance = runs["distance"].clip(upper_bound=LONGEST_DISTANCE)
    return np.column_stack([downs, distance, runs["yards_to_goal"]]).astype(np.float64)


def natural(linear: Any, xp: ModuleType = np) -> Any:
    """xi, omega, alpha and nu, from xi, log omega, alpha and log nu."""
    xi, log_omega, alpha, log_nu = linear.T
    return xp.stack([xi, xp.exp(log_omega), alpha, xp.exp(log_nu)], axis=1)


def between(parameters: Any, least: Any, most: Any) -> Any:
    """The untruncated skew-t's chance of `least` to `most` whole yards, for each row."""
    xi, omega, alpha, nu = parameters.T
    omega, nu = jnp.maximum(omega, LEAST_OMEGA), jnp.clip(nu, LEAST_NU, MOST_NU)
    z = (jnp.stack([least - 0.5, most + 0.5]) - xi) / omega
    # Tails are subtracted from each other, never from 1, which single precision could not bear.
    low, high = jnp.where(z > 0, 1, -1) * chance_beyond(z, alpha, nu, _NODES, jnp)
    return jnp.maximum(low - high + ((z[0] <= 0) & (z[1] > 0)), _LEAST_CHANCE)


def in_field_and_gained(
    of_states: Any, yards_to_goal: Any, of_gains: Any, yards: Any
) -> tuple[Any, Any]:
    """Each state's chance of ending in the field, and each gain's chance, from their parameters.

    They share one call, since JAX spends seconds compiling each.
    """
    chances = between(
        jnp.concatenate([of_states, of_gains]),
        jnp.concatenate([yards_to_goal - YARD_LINES + 1, yards]),
        jnp.concatenate([yards_to_goal, yards]),
    )
    return chances[: len(of_states)], chances[len(of_states) :]


def log_mixture(truncated: Any, mass: Any, scored: Any) -> Any:
    """The paper's latent label, skew-t or touchdown mass, is summed out."""
    return jnp.log((1 - mass) * truncated + mass * scored)


@jax.jit
def _with_slopes(parameters: Any, yards: Any, spot: Any, mass: Any) -> tuple[Any, Any]:
    def log_chances(parameters: Any) -> Any:
        in_field, gained = in_field_and_gained(parameters, spot, parameters, yards)
        return log_mixture(gained / in_field, mass, yards == spot)

    values, pull_back = jax.vjp(log_chances, parameters)
    return values, pull_back(jnp.ones_like(values))[0]


def log_chances(runs: pl.DataFrame, parameters: Floats, mass: Floats) -> tuple[Floats, Floats]:
    """Each run's log likelihood, and its slope along xi, omega, alpha and nu."""
    if runs.is_empty():
        return np.empty(0), np.empty((0, 4))
    rows = np.arange(-(-runs.height // _ROWS_PER_CALL) * _ROWS_PER_CALL) % runs.height
    columns = parameters, runs["yards"].to_numpy(), runs["yards_to_goal"].to_numpy(), mass
    parts = [
        _with_slopes(*(column[chunk].astype(np.float32) for column in columns))
        for chunk in rows.reshape(-1, _ROWS_PER_CALL)
    ]
    values, slopes = (np.concatenate(each, dtype=np.float64) for each in zip(*parts, strict=True))
    return values[: runs.height], slopes[: runs.height]
