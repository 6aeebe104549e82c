"""Gradient descent, as the football networks are fitted."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import jax
import numpy as np
import optax

from training.mdn import Array, Weights

Optimiser = Any


class Descent:
    def __init__(self, loss: Callable[..., Array], weights: Weights, optimiser: Optimiser) -> None:
        optimiser = optax.chain(optax.clip_by_global_norm(2.0), optimiser)

        @jax.jit
        def descend(weights: Weights, state: Array, *batch: Array) -> tuple[Weights, Array]:
            changes, state = optimiser.update(jax.grad(loss)(weights, *batch), state, weights)
            return optax.apply_updates(weights, changes), state

        self._descend, self._weights, self._state = descend, weights, optimiser.init(weights)

    def step(self, *batch: Array) -> None:
        self._weights, self._state = self._descend(self._weights, self._state, *batch)

    @property
    def weights(self) -> Weights:
        fitted: Weights = jax.tree.map(np.asarray, self._weights)
        return fitted


def adam(rate: float, steps: int, decay: Mapping[float, Collection[str]]) -> Optimiser:
    """`decay` names the layers that have each rate of weight decay."""
    return optax.chain(
        optax.scale_by_adam(),
        *(optax.add_decayed_weights(each, _matrices_of(layers)) for each, layers in decay.items()),
        optax.scale_by_learning_rate(_schedule(rate, steps)),
    )


def muon(rate: float, steps: int, faster: Mapping[float, Collection[str]]) -> Optimiser:
    """Better than Adam where inputs move together. `faster` scales some layers' steps."""
    return optax.chain(
        optax.contrib.muon(_schedule(rate, steps), consistent_rms=0.2),
        *(optax.masked(optax.scale(by), _matrices_of(layers)) for by, layers in faster.items()),
    )


def _schedule(rate: float, steps: int) -> optax.Schedule:
    return optax.warmup_cosine_decay_schedule(0, rate, steps // 30, steps)


def _matrices_of(layers: Collection[str]) -> Callable[[Weights], Weights]:
    def is_chosen(path: Any, values: Array) -> bool:
        return bool(path[0].key in layers and values.ndim == 2)

    return lambda weights: jax.tree.map_with_path(is_chosen, weights)
