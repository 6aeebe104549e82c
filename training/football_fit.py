"""Fits the football network's weights by maximum likelihood."""

from collections.abc import Callable

import jax.numpy as jnp
import numpy as np

from models.football import GAINS, MARGIN_CHANGES, POINTS_TO_COME
from models.football_features import LEAD
from training.descent import Descent, adam
from training.football_examples import NO_LABEL, SIMULATED, Examples
from training.football_network import PLAY_LAYERS, network, new_weights
from training.mdn import Array, Weights, surprise

BATCH_ROWS = 1024
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.4
PLAY_LAYERS_WEIGHT_DECAY = 0.08
# Win, tie or lose is already in the margin's likelihood; it is counted again as what matters most.
RESULT_WEIGHT = 2.0
TOTAL_WEIGHT = 0.3


def fit_weights(
    examples: Examples, steps: int, seed: int, on_step: Callable[[], None] = lambda: None
) -> Weights:
    rng = np.random.default_rng(seed)
    weights = new_weights(rng)
    decay = {WEIGHT_DECAY: weights.keys() - PLAY_LAYERS, PLAY_LAYERS_WEIGHT_DECAY: {*PLAY_LAYERS}}
    descent = Descent(_loss, weights, adam(LEARNING_RATE, steps, decay))
    for _ in range(steps):
        batch = rng.integers(len(examples.labels), size=BATCH_ROWS)
        descent.step(examples.features[batch], examples.labels[batch])
        on_step()
    return descent.weights


def _loss(weights: Weights, rows: Array, labels: Array) -> Array:
    predicted = network(jnp, weights, rows)
    change, to_come, yards, next_score = labels.T
    return jnp.mean(
        surprise(jnp, predicted["margin_change"], change - MARGIN_CHANGES[0])
        + RESULT_WEIGHT * surprise(jnp, predicted["result"], 1 - jnp.sign(rows[:, LEAD] + change))
        + TOTAL_WEIGHT * surprise(jnp, predicted["points_to_come"], to_come - POINTS_TO_COME[0])
        + (yards > NO_LABEL) * surprise(jnp, predicted["gain"], yards - GAINS[0])
        + (yards != SIMULATED)
        * surprise(jnp, predicted["run_or_pass"], (yards > NO_LABEL).astype(int))
        + surprise(jnp, predicted["next_score"], next_score)
    )
