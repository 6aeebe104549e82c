"""Samples the league's posterior with NumPyro's NUTS, and says how well the chains agree."""

from typing import Any, NamedTuple

import jax
import numpy as np
import polars as pl
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
from numpyro.infer import MCMC, NUTS

from models.run_curves import Parameters
from models.skew_t import Floats
from training.runs.league import COEFFICIENT_NAMES, Posterior

CONVERGED_R_HAT = 1.01
_CHAINS = 4
_DRAWS, _FEWEST_DRAWS = 750, 30
_DRAWS_PER_WARMUP_STEP = 6
# With fewer, the step size can end so large that a chain never moves.
_FEWEST_WARMUP_STEPS = 75
_DEEPEST_TREE = 6


class Sample(NamedTuple):
    # The posterior mean, or its mode if the chains disagree and their mean cannot be trusted.
    coefficients: Floats
    diagnostics: dict[str, Any]


def sample_league(runs: pl.DataFrame, seed: int, effort: float) -> Sample:
    posterior = Posterior(runs)
    mode = posterior.mode()
    whitening = posterior.whitening(mode)
    draws = max(round(_DRAWS * effort), _FEWEST_DRAWS)
    sampler = MCMC(
        # The posterior is near a unit normal in these terms, so warm-up need only find a step size.
        NUTS(
            potential_fn=lambda unit: posterior.energy(mode + whitening @ unit),
            step_size=0.3,
            adapt_mass_matrix=False,
            max_tree_depth=_DEEPEST_TREE,
        ),
        num_warmup=max(draws // _DRAWS_PER_WARMUP_STEP, _FEWEST_WARMUP_STEPS),
        num_samples=draws,
        num_chains=_CHAINS,
        chain_method=lambda chain: lambda starts: jax.lax.map(chain, starts),
        progress_bar=False,
    )
    # Chains start wider apart than the posterior, or their agreement would prove little.
    starts = np.random.default_rng(seed).uniform(-2, 2, (_CHAINS, posterior.size))
    sampler.run(jax.random.key(seed), init_params=starts.astype(np.float32))
    points = mode + np.asarray(sampler.get_samples()) @ whitening.T
    coefficients, logits = (
        np.reshape(each, (_CHAINS, draws, -1))
        for each in zip(*map(posterior.unpack, points), strict=True)
    )
    mean, deviation = (
        summary(coefficients, axis=(0, 1)).reshape(len(COEFFICIENT_NAMES), -1)
        for summary in (np.mean, np.std)
    )
    of_coefficients, of_weights = _agreement(coefficients), _agreement(logits)
    diagnostics = {
        "runs": runs.height,
        "chains": _CHAINS,
        "draws_per_chain": draws,
        "divergences": int(sampler.get_extra_fields()["diverging"].sum()),
        "converged": max(of_coefficients["r_hat"], of_weights["r_hat"]) < CONVERGED_R_HAT,
        "coefficients": of_coefficients,
        "touchdown_weights": of_weights,
        "posterior_mean": _by_name(mean),
        "posterior_deviation": _by_name(deviation),
    }
    return Sample(mean if diagnostics["converged"] else posterior.unpack(mode)[0], diagnostics)


def _agreement(chains: Floats) -> dict[str, float]:
    """Of the worst parameter."""
    return {
        "r_hat": round(float(split_gelman_rubin(chains).max()), 4),
        "effective_draws": int(effective_sample_size(chains).min()),
    }


def _by_name(values: Floats) -> dict[str, dict[str, float]]:
    names = [f"log_{name}" if name in ("omega", "nu") else name for name in Parameters._fields]
    return {
        name: dict(zip(COEFFICIENT_NAMES, column, strict=True))
        for name, column in zip(names, values.T.round(5).tolist(), strict=True)
    }
