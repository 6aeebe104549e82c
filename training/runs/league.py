"""The posterior of the league's 24 coefficients and 99 touchdown weights, and its mode."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import polars as pl
from scipy import optimize, special

from models.run_paper import PAPER_COEFFICIENTS
from models.skew_t import Floats
from training.runs.likelihood import (
    League,
    design,
    in_field_and_gained,
    log_chances,
    log_mixture,
    natural,
)
from training.runs.plays import SCORED, STATE

COEFFICIENT_NAMES = ("down_1", "down_2", "down_3", "down_4", "distance", "yards_to_goal")
# Below these the priors, not the runs, would decide the forecast.
FEWEST_RUNS, FEWEST_RUNS_ON_A_DOWN = 2000, 80
# The paper's priors: "a large variance" on each coefficient, and Beta(19, 1) on each weight w.
_PRIOR_DEVIATION = 10.0
_PRIOR_STOPS = 19
_SMOOTHING_YARDS = 2
_LINES = 99


class Posterior:
    """Its coordinates have roughly unit scale: whitened coefficients, then each mass's logit."""

    def __init__(self, runs: pl.DataFrame) -> None:
        # Runs that are alike are counted, and a state's truncation is worked out once.
        cells = runs.group_by(*STATE, "yards").len().sort(*STATE, "yards")
        states = cells.select(STATE).unique(maintain_order=True)
        rows = design(runs)
        self._basis = 3 * np.linalg.inv(np.linalg.cholesky(rows.T @ rows + np.eye(6))).T
        spots = runs["yards_to_goal"].to_numpy() - 1
        scores = 1 + np.bincount(spots, runs.select(SCORED).to_series(), _LINES)
        stops = _PRIOR_STOPS + 1 + np.bincount(spots, minlength=_LINES) - scores
        self._logit, self._logit_scale = np.log(scores / stops), np.sqrt(1 / scores + 1 / stops)
        self._design, self._spot = design(states), states["yards_to_goal"].to_numpy()
        self._state = cells.select(pl.struct(STATE).rle_id()).to_series().to_numpy()
        self._yards, self._count = cells["yards"].to_numpy(), cells["len"].to_numpy()
        self.size = PAPER_COEFFICIENTS.size + _LINES
        # Summing differences from here keeps the total within reach of single precision.
        self._baseline = jax.jit(self._log_chances)(np.zeros(self.size))
        self._with_slope = jax.jit(jax.value_and_grad(self.energy))

    def unpack(self, point: Any) -> tuple[Any, Any]:
        """The coefficients, and the logit of each touchdown mass."""
        whitened, logits = point[:-_LINES].reshape(PAPER_COEFFICIENTS.shape), point[-_LINES:]
        return PAPER_COEFFICIENTS + self._basis @ whitened, self._logit + self._logit_scale * logits

    def energy(self, point: Any) -> Any:
        """The negative log density, up to a constant."""
        coefficients, logits = self.unpack(point)
        prior = (jax.nn.log_sigmoid(logits) + _PRIOR_STOPS * jax.nn.log_sigmoid(-logits)).sum()
        prior -= ((coefficients / _PRIOR_DEVIATION) ** 2).sum() / 2
        return -prior - (self._log_chances(point) - self._baseline) @ self._count

    def _log_chances(self, point: Any) -> Any:
        coefficients, logits = self.unpack(point)
        parameters, spot = natural(self._design @ coefficients, jnp), self._spot[self._state]
        in_field, gained = in_field_and_gained(
            parameters, self._spot, parameters[self._state], self._yards
        )
        truncated = gained / in_field[self._state]
        return log_mixture(truncated, jax.nn.sigmoid(logits)[spot - 1], self._yards == spot)

    def mode(self) -> Floats:
        def energy(point: Floats) -> tuple[float, Floats]:
            value, slope = self._with_slope(point)
            return float(value), np.asarray(slope, dtype=np.float64)

        found = optimize.minimize(energy, np.zeros(self.size), jac=True, method="L-BFGS-B")
        return np.asarray(found.x)

    def whitening(self, mode: Floats) -> Floats:
        """A matrix that turns unit normal draws into the normal approximation at the mode."""
        # Differences of the compiled slope cost less than compiling the second derivative.
        curvature = np.array(
            [
                self._with_slope(mode + step)[1] - self._with_slope(mode - step)[1]
                for step in np.eye(self.size) / 2
            ]
        )
        steepness, axes = np.linalg.eigh((curvature + curvature.T) / 2)
        matrix: Floats = axes / np.sqrt(np.maximum(steepness, 1e-3)) @ axes.T
        return matrix


def shortfall(runs: pl.DataFrame) -> str | None:
    """Why these runs are too few to fit the coefficients on, if they are."""
    if runs.height < FEWEST_RUNS:
        return f"a fit needs {FEWEST_RUNS:,} ordinary runs, and there are {runs.height:,}"
    for down in range(1, 5):
        if (count := (runs["down"] == down).sum()) < FEWEST_RUNS_ON_A_DOWN:
            return f"a fit needs {FEWEST_RUNS_ON_A_DOWN} runs on down {down}, and there are {count}"
    return None


def likeliest_league(runs: pl.DataFrame) -> League:
    """The posterior's mode, or the paper's coefficients if the runs are too few."""
    if shortfall(runs):
        return with_touchdown_mass(PAPER_COEFFICIENTS, runs)
    posterior = Posterior(runs)
    return with_touchdown_mass(posterior.unpack(posterior.mode())[0], runs)


def with_touchdown_mass(coefficients: Floats, runs: pl.DataFrame) -> League:
    """Each yard line's mass at its posterior mode given these coefficients, then smoothed.

    The mean would add the prior's one touchdown at every yard line, which far from the goal line
    is more than really happen there.
    """
    unaided_league, scored = League(coefficients, np.zeros(_LINES)), runs.filter(SCORED)
    unaided = np.exp(
        log_chances(scored, unaided_league.parameters(scored), unaided_league.mass(scored))[0]
    )

    def surprise(logit: float, scored_unaided: Floats, stopped: int) -> float:
        mass = special.expit(logit)
        scores = np.log(mass + (1 - mass) * scored_unaided).sum()
        return float(-scores - (stopped + _PRIOR_STOPS - 1) * np.log1p(-mass))

    stopped = np.bincount(runs.filter(~SCORED)["yards_to_goal"] - 1, minlength=_LINES)
    spots = scored["yards_to_goal"].to_numpy() - 1
    masses = special.expit(
        [
            optimize.minimize_scalar(surprise, bounds=(-20, 5), args=(unaided[spots == i], count)).x
            for i, count in enumerate(stopped)
        ]
    )
    # The paper's rolling mean, narrowed at the goal line, where the mass changes fast.
    reach = [min(_SMOOTHING_YARDS, index) for index in range(_LINES)]
    return League(
        coefficients, np.array([masses[i - k : i + k + 1].mean() for i, k in enumerate(reach)])
    )
