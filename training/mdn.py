"""Layers of a mixture density network over whole numbers, for any array library `xp`."""

from typing import Any

import numpy as np

Array = Any
Weights = dict[str, Any]

LIFTED = 50
_LOGIT_BOUND = 14.0


def new_layer(rng: np.random.Generator, inputs: int, outputs: int, gain: float = 1.0) -> Weights:
    weights = rng.normal(0, gain / np.sqrt(inputs), (inputs, outputs))
    return {"w": weights.astype(np.float32), "b": np.zeros(outputs, np.float32)}


def constant(xp: Any, values: Any) -> Array:
    return xp.asarray(np.asarray(values, np.float32))


def linear(xp: Any, layer: Weights, inputs: Array, mask: Any = 1.0) -> Array:
    return xp.matmul(inputs, xp.asarray(layer["w"] * mask)) + xp.asarray(layer["b"] * mask)


def hidden(xp: Any, layer: Weights, inputs: Array) -> Array:
    """A smooth activation, so that a small change of state is a small change on air."""
    values = linear(xp, layer, inputs)
    return values * (xp.tanh(values) + 1.0) * 0.5


def trunk(
    xp: Any, weights: Weights, embedded: list[Array], position: Array, dense: Array
) -> tuple[Array, Array]:
    """The embeddings, the position lifted and the dense inputs; and those through two layers."""
    joined = xp.concat([*embedded, hidden(xp, weights["lift"], position), dense], axis=1)
    return joined, hidden(xp, weights["second"], hidden(xp, weights["first"], joined))


def odds(xp: Any, logits: Array) -> Array:
    """exp, bounded so that no product of a few of them overflows float32."""
    return xp.exp(xp.tanh(logits * (1 / _LOGIT_BOUND)) * _LOGIT_BOUND)


def row_sums(xp: Any, values: Array) -> Array:
    # onnxruntime's own sum rounds differently by a row's place in the batch; its product does not.
    return xp.matmul(values, constant(xp, np.ones((values.shape[1], 1))))


def normalised(xp: Any, masses: Array) -> Array:
    return masses / row_sums(xp, masses)


def new_mixture(rng: np.random.Generator, inputs: int, components: int, points: int) -> Weights:
    sizes = {"centre": components, "width": components, "weight": components, "spike": points}
    return {name: new_layer(rng, inputs, size, gain=0.05) for name, size in sizes.items()}


def mixture(
    xp: Any,
    head: Weights,
    features: Array,
    grid: Any,
    *,
    centres: Array,
    widths: Array,
    spikes: Any,
) -> Array:
    """Unnormalised mass on each point of `grid`.

    The network moves and scales bell curves from `centres` and `widths`. Where `spikes` is true it
    also scales single points, since some numbers of points or yards are far likelier than the next.
    """
    centre = centres + widths * linear(xp, head["centre"], features)
    sharpness = xp.exp(xp.tanh(linear(xp, head["width"], features)) * -1.5) / widths
    weight = odds(xp, linear(xp, head["weight"], features)) * sharpness
    z = (constant(xp, grid) - centre[:, :, None]) * (sharpness * 15**-0.5)[:, :, None]
    # Student's t with 15 degrees of freedom: near a normal curve, with tails that never underflow.
    bell = z * z + 1.0
    bell = bell * bell
    bell = bell * bell
    smooth = xp.matmul(weight[:, None, :], 1.0 / (bell * bell))[:, 0, :]
    return smooth * odds(xp, linear(xp, head["spike"], features, spikes.astype(np.float32)))


def play_outcomes(
    xp: Any, weights: Weights, features: Array, masses: Array, gains: Any, to_line: Array
) -> tuple[Array, Array, Array]:
    """A carry's gain; whether the play is a carry; and the next score, with this play's first.

    `masses` are on the grid `gains`, as if the field had no end.
    """
    play = odds(xp, linear(xp, weights["play"], features))
    # What would carry past the goal line stops at it, and no loss passes the other one.
    beyond = constant(xp, gains) - to_line
    scoring = row_sums(xp, masses * ones(xp, beyond >= 0.0)) * play[:, 0:1]
    in_field = ones(xp, xp.abs(beyond + 50.5) < 50.0)
    masses = masses * in_field + scoring * ones(xp, beyond == 0.0)
    total = row_sums(xp, masses)
    carried = play[:, 1:2] / (play[:, 1:2] + 1.0)
    scores_otherwise = play[:, 2:3] / (play[:, 2:3] + 500.0)
    # A score on this play is read off the gain, so that the two cannot disagree.
    on_play = carried * (scoring / total) + (1.0 - carried) * scores_otherwise
    later = normalised(xp, odds(xp, linear(xp, weights["next_score"], features)))
    return (
        masses / total,
        xp.concat([1.0 - carried, carried], axis=1),
        xp.concat([on_play, later * (1.0 - on_play)], axis=1),
    )


def surprise(xp: Any, chances: Array, index: Array) -> Array:
    """Each row's negative log chance of the outcome at `index`."""
    hit = xp.arange(chances.shape[1]) == xp.clip(index, 0, chances.shape[1] - 1)[:, None]
    return -xp.log(xp.sum(chances * hit, axis=1) + 1e-9)


def ones(xp: Any, condition: Array) -> Array:
    return xp.astype(condition, xp.float32)
