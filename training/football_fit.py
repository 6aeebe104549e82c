"""Fits the football network's weights by maximum likelihood."""

from collections.abc import Callable, Collection

import jax
import jax.numpy as jnp
import numpy as np
import optax

from models.football import GAINS, MARGIN_CHANGES, POINTS_TO_COME
from models.football_features import LEAD
from training.football_examples import NO_LABEL, Examples
from training.football_network import PLAY_LAYERS, network, new_weights
from training.mdn import Array, Weights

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
    schedule = optax.warmup_cosine_decay_schedule(0, LEARNING_RATE, steps // 30, steps)

    def decay(rate: float, layers: Collection[str]) -> optax.GradientTransformation:
        is_decayed = {
            name: jax.tree.map(lambda leaf, name=name: leaf.ndim == 2 and name in layers, layer)
            for name, layer in weights.items()
        }
        return optax.add_decayed_weights(rate, is_decayed)

    optimiser = optax.chain(
        optax.clip_by_global_norm(2.0),
        optax.scale_by_adam(),
        decay(WEIGHT_DECAY, weights.keys() - set(PLAY_LAYERS)),
        decay(PLAY_LAYERS_WEIGHT_DECAY, PLAY_LAYERS),
        optax.scale_by_learning_rate(schedule),
    )

    @jax.jit
    def descend(
        weights: Weights, state: Array, rows: Array, labels: Array
    ) -> tuple[Weights, Array]:
        changes, state = optimiser.update(jax.grad(_loss)(weights, rows, labels), state, weights)
        return optax.apply_updates(weights, changes), state

    state = optimiser.init(weights)
    for _ in range(steps):
        batch = rng.integers(len(examples.labels), size=BATCH_ROWS)
        weights, state = descend(weights, state, examples.features[batch], examples.labels[batch])
        on_step()
    fitted: Weights = jax.tree.map(np.asarray, weights)
    return fitted


def _loss(weights: Weights, rows: Array, labels: Array) -> Array:
    def surprise(name: str, index: Array) -> Array:
        chances = predicted[name]
        hit = jnp.arange(chances.shape[1]) == jnp.clip(index, 0, chances.shape[1] - 1)[:, None]
        return -jnp.log(jnp.sum(chances * hit, axis=1) + 1e-9)

    predicted = network(jnp, weights, rows)
    change, to_come, yards, next_score = labels.T
    return jnp.mean(
        surprise("margin_change", change - MARGIN_CHANGES[0])
        + RESULT_WEIGHT * surprise("result", 1 - jnp.sign(rows[:, LEAD] + change))
        + TOTAL_WEIGHT * surprise("points_to_come", to_come - POINTS_TO_COME[0])
        + (yards != NO_LABEL) * surprise("gain", yards - GAINS[0])
        + surprise("run_or_pass", (yards != NO_LABEL).astype(int))
        + surprise("next_score", next_score)
    )
