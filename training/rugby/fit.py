"""Fits Rugby-Bot's weights by one likelihood, with each term masked where a row lacks its label."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from models.rugby.features import COLUMN, UNKNOWN, Embeddings, Rows, match_rows, tackle_rows
from models.rugby.grids import MARGIN_CHANGES
from models.rugby.scenes import CHOICES, LAST_TACKLE
from training.descent import Descent, adam
from training.mdn import Array, Weights, surprise
from training.rugby.examples import NO_LABEL, MatchExample, TackleExample, mirrored
from training.rugby.network import (
    MOST_KICKED_POINTS,
    OTHER_TRIES,
    OWN_TRIES,
    TRY_POINTS_CHANCES,
    match_outputs,
    new_weights,
    tackle_outputs,
)

MATCH_BATCH_ROWS, TACKLE_BATCH_ROWS = 192, 768
LEARNING_RATE, FINE_TUNING_RATE = 0.005, 0.0007
WEIGHT_DECAY = 0.03
# The result is already in the scores' likelihood; it is counted again as what matters most.
RESULT_WEIGHT = 2.0
# A few thousand results must not pull the trunk about as far as all the tackles do.
MATCH_WEIGHT = 0.3
# The share of rows on which an input is hidden, so that the network learns what to say without it.
_HIDDEN = {
    ("team",): 0.3,
    ("opponent",): 0.3,
    ("season",): 0.5,
    ("has_prior", "prior"): 0.4,
    ("has_y", "across", "off_centre"): 0.1,
    ("has_lead", "score", "level_late", "goal_behind_late", "try_ahead_late"): 0.25,
}
_TRUST = (0.0, 0.25, 0.5, 0.75, 1.0)
_MOST_HELD_OUT_ROWS = 40_000
_HIDDEN_AS = np.array(
    [UNKNOWN * (name in ("team", "opponent", "season")) for name in COLUMN], np.float32
)


class Table(NamedTuple):
    rows: Rows
    labels: NDArray[np.int32]

    def joined(self, other: "Table") -> "Table":
        return Table(np.vstack([self.rows, other.rows]), np.vstack([self.labels, other.labels]))


def match_table(examples: Sequence[MatchExample], known: Embeddings) -> Table:
    both = [*examples, *map(mirrored, examples)]
    labels = np.array(
        [(each.own_points, each.other_points, each.scene.lead) for each in both], np.int32
    )
    return Table(match_rows([each.scene for each in both], known), labels)


def tackle_table(
    examples: Sequence[TackleExample], known: Embeddings, only_chosen: bool = False
) -> Table:
    """A kick or a last tackle is there twice: before the side chooses, and once it has."""
    chosen = [
        each._replace(scene=each.scene._replace(choice=CHOICES[each.choice]))
        for each in examples
        if each.choice > 0 or (each.choice == 0 and each.scene.tackle == LAST_TACKLE)
    ]
    both = chosen if only_chosen else [*examples, *chosen]
    labels = np.array([(each.next_score, each.metres, each.carried) for each in both], np.int32)
    return Table(tackle_rows([each.scene for each in both], known), labels)


def fit_weights(
    matches: Table | None,
    tackles: Table | None,
    steps: int,
    seed: int,
    start: Weights | None = None,
    on_step: Callable[[], None] = lambda: None,
) -> Weights:
    """With `start`, it moves gently from those weights."""
    rng = np.random.default_rng(seed)
    weights = start or new_weights(rng)
    rate = FINE_TUNING_RATE if start else LEARNING_RATE
    descent = Descent(_loss, weights, adam(rate, steps, {WEIGHT_DECAY: weights.keys()}))
    for _ in range(steps):
        of_matches = _batch(matches, MATCH_BATCH_ROWS, rng) if matches else None
        descent.step(of_matches, _batch(tackles, TACKLE_BATCH_ROWS, rng) if tackles else None)
        on_step()
    return descent.weights


def shrunk(
    weights: Weights, known: Embeddings, held_out: Table, of_matches: bool
) -> tuple[Embeddings, float]:
    """Each embedding, trusted only as far as suits rows not seen before; and the loss on those."""
    loss = jax.jit(_result_loss if of_matches else _tackle_loss)
    every = -(-len(held_out.rows) // _MOST_HELD_OUT_ROWS)
    rows, labels = held_out.rows[::every].copy(), held_out.labels[::every]
    trust: dict[str, Any] = {}
    # The sides are scored from both points of view, so one weight must serve both.
    groups = [("team", "opponent")] if of_matches else [("team",), ("opponent",), ("tackle",)]
    for group in groups:
        columns, losses = [COLUMN[f"{name}_weight"] for name in group], {}
        for weight in _TRUST:
            rows[:, columns] = weight
            losses[weight] = float(loss(weights, rows, labels))
        rows[:, columns] = best = min(losses, key=losses.__getitem__)
        trust |= {f"{name}_weight": best for name in group}
    return replace(known, **trust), losses[best]


def _batch(table: Table, size: int, rng: np.random.Generator) -> Table:
    chosen = rng.integers(len(table.rows), size=size)
    rows = table.rows[chosen]
    for names, share in _HIDDEN.items():
        columns = [COLUMN[name] for name in names]
        rows[np.flatnonzero(rng.random(size) < share)[:, None], columns] = _HIDDEN_AS[columns]
    return Table(rows, table.labels[chosen])


def _loss(weights: Weights, matches: Table | None, tackles: Table | None) -> Array:
    of_matches = MATCH_WEIGHT * _match_loss(weights, *matches) if matches else 0.0
    return of_matches + (_tackle_loss(weights, *tackles) if tackles else 0.0)


def _tackle_loss(weights: Weights, rows: Array, labels: Array) -> Array:
    predicted, (next_score, metres, carried) = tackle_outputs(jnp, weights, rows), labels.T
    return jnp.mean(
        surprise(jnp, predicted["next_score"], next_score)
        + (metres != NO_LABEL) * surprise(jnp, predicted["metres"], metres)
        + surprise(jnp, predicted["carried"], carried)
    )


def _match_loss(weights: Weights, rows: Array, labels: Array) -> Array:
    def given_tries(points: Array) -> Array:
        """By a side's tries, the chance that it scores exactly those points."""
        from_tries = points[:, None] - jnp.arange(MOST_KICKED_POINTS)
        chances = jnp.asarray(TRY_POINTS_CHANCES.T).at[from_tries].get(mode="clip")
        return jnp.sum(chances * (predicted["kicked"] * (from_tries >= 0))[:, :, None], axis=1)

    predicted, (own, other, _) = match_outputs(jnp, weights, rows), labels.T
    scores = (
        predicted["tries"] * given_tries(own)[:, OWN_TRIES] * given_tries(other)[:, OTHER_TRIES]
    )
    return -jnp.mean(jnp.log(scores.sum(axis=1) + 1e-9)) + RESULT_WEIGHT * _result_surprise(
        predicted["margin_change"], labels
    )


def _result_loss(weights: Weights, rows: Array, labels: Array) -> Array:
    return _result_surprise(match_outputs(jnp, weights, rows)["margin_change"], labels)


def _result_surprise(changes: Array, labels: Array) -> Array:
    own, other, lead = labels.T
    same_result = jnp.sign(lead[:, None] + MARGIN_CHANGES) == jnp.sign(lead + own - other)[:, None]
    return -jnp.mean(jnp.log(jnp.sum(changes * same_result, axis=1) + 1e-9))
