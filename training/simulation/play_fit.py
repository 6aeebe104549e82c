"""Fits the play network by maximum likelihood."""

import jax
import jax.numpy as jnp
import numpy as np

from models.football import GAINS
from models.position import Position
from training.descent import Descent, adam
from training.mdn import Array, Weights, linear
from training.ramps import column
from training.simulation import play_network as network
from training.simulation.observed import Move, Observed

BATCH_ROWS = 1024
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.1
# The ends of halves are where play differs most, so each of these adds to how often one is drawn.
_WEIGHT_WITHIN_S = {240: 2, 40: 3, 10: 4}


def fit_plays(observed: Observed, steps: int, seed: int, start: Weights | None = None) -> Weights:
    rng = np.random.default_rng(seed)
    weights = start or network.new_weights(rng, observed.rows[:1])
    rate = LEARNING_RATE / (4 if start else 1)
    descent = Descent(loss, weights, adam(rate, steps, {WEIGHT_DECAY: weights}))
    now = Position(*observed.rows.T)
    closing = (now.period > 4) | (now.period % 2 == 0)
    draws = 1 + 2 * (now.period > 4)
    for within_s, weight in _WEIGHT_WITHIN_S.items():
        draws += weight * (closing & (now.clock_s <= within_s))
    pool = np.repeat(np.arange(len(draws)), draws)
    for _ in range(steps):
        batch = rng.choice(pool, BATCH_ROWS)
        descent.step(*(each[batch] for each in observed))
    return descent.weights


def loss(weights: Weights, rows: Array, move: Array, amount: Array, stops_clock: Array) -> Array:
    features = network.features_of(jnp, weights, rows)
    moves = network.move_logits(jnp, weights, features, rows)
    spot, clock_s, amounts = column(rows, "yards_to_goal"), column(rows, "clock_s"), amount[:, None]
    gained = jnp.clip(GAINS, spot - 100, spot) == jnp.maximum(amounts, GAINS[0])
    yards = _surprise(network.yards_logits(jnp, weights, features, rows), gained)
    band = jnp.searchsorted(network.SIDELINE_BANDS_YARDS, amount)
    sideline = linear(jnp, weights["sideline"], features)[jnp.arange(len(rows)), band]
    stays_in_play = (amount < spot[:, 0]) & (
        (column(rows, "down")[:, 0] < 4) | (amount >= column(rows, "distance")[:, 0])
    )
    seconds = _surprise(
        network.seconds_logits(jnp, weights, features, rows, move),
        jnp.minimum(network.SECONDS, clock_s) == amounts,
    )
    return jnp.mean(
        _surprise(moves, jnp.arange(len(Move)) == move[:, None])
        + (move == Move.GAIN)
        * (yards + stays_in_play * jax.nn.softplus(sideline * (1 - 2 * stops_clock)))
        + (move >= Move.NO_TIMEOUT) * seconds
    )


def _surprise(logits: Array, happened: Array) -> Array:
    return -jnp.log(jnp.sum(jax.nn.softmax(logits) * happened, axis=1) + 1e-9)
