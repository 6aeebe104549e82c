"""Rugby-Bot's network for football: a drive is a set, a down a tackle, a touchdown a try."""

from typing import Any

import numpy as np

from models import football_features as column
from models.football import GAINS, MARGIN_CHANGES, NEXT_SCORES, POINTS_TO_COME
from training.mdn import (
    LIFTED,
    Array,
    Weights,
    constant,
    hidden,
    linear,
    mixture,
    new_layer,
    new_mixture,
    normalised,
    odds,
    ones,
    play_outcomes,
    row_sums,
    trunk,
)

_EMBEDDING, _HIDDEN, _MATCHUP = 8, 96, 48
# Final margins this close get a factor each: leaders protect them and trailers chase them.
_CLOSE_MARGIN = 8
# These learn from hundreds of thousands of drives and plays; the rest from a few thousand results.
PLAY_LAYERS = ("matchup", "gain", "next_score", "play")


def new_weights(rng: np.random.Generator) -> Weights:
    def width(columns: slice) -> int:
        return int(columns.stop - columns.start)

    joined = _EMBEDDING + LIFTED + width(column.DENSE)
    return {
        "context": new_layer(rng, width(column.CONTEXT), _EMBEDDING, gain=2),
        "lift": new_layer(rng, width(column.POSITION), LIFTED),
        "first": new_layer(rng, joined, _HIDDEN),
        "second": new_layer(rng, _HIDDEN, _HIDDEN),
        "matchup": new_layer(rng, joined + _HIDDEN + width(column.MATCHUP), _MATCHUP),
        "margin": new_mixture(rng, _HIDDEN, 3, len(MARGIN_CHANGES)),
        "close": new_layer(rng, _HIDDEN, 2 * _CLOSE_MARGIN + 3, gain=0.05),
        "total": new_mixture(rng, _HIDDEN + _MATCHUP, 2, len(POINTS_TO_COME)),
        "gain": new_mixture(rng, _HIDDEN + _MATCHUP, 5, len(GAINS)),
        "next_score": new_layer(rng, _HIDDEN + _MATCHUP, len(NEXT_SCORES) - 1, gain=0.05),
        "play": new_layer(rng, _HIDDEN + _MATCHUP, 3, gain=0.05),
    }


def network(xp: Any, weights: Weights, rows: Array) -> dict[str, Array]:
    """Every distribution, from `feature_rows`."""
    context = linear(xp, weights["context"], rows[:, column.CONTEXT])
    joined, features = trunk(
        xp, weights, [context], rows[:, column.POSITION], rows[:, column.DENSE]
    )
    width = _column(rows, column.ROOT_TIME) * 11.0 + 1.5
    final_margins = _column(rows, column.LEAD) + constant(xp, MARGIN_CHANGES)
    change = _margin_change(xp, weights, features, rows, final_margins, width)
    outcomes = (final_margins > 0.0, final_margins == 0.0, final_margins < 0.0)
    result = [row_sums(xp, change * ones(xp, each)) for each in outcomes]
    matchup = hidden(
        xp, weights["matchup"], xp.concat([joined, features, rows[:, column.MATCHUP]], axis=1)
    )
    features = xp.concat([features, matchup], axis=1)
    to_come = mixture(
        xp,
        weights["total"],
        features,
        POINTS_TO_COME,
        centres=_column(rows, column.POINTS_TO_COME) + width * constant(xp, [-0.3, 0.3]),
        widths=width,
        spikes=POINTS_TO_COME <= 24,
    )
    gains = mixture(
        xp,
        weights["gain"],
        features,
        GAINS,
        centres=constant(xp, [-5, 2, 6, 13, 30]),
        widths=constant(xp, [3, 2, 3, 6, 16]),
        spikes=(GAINS >= -3) & (GAINS <= 15),
    )
    gain, run_or_pass, next_score = play_outcomes(
        xp, weights, features, gains, GAINS, _column(rows, column.YARDS_TO_GOAL)
    )
    return {
        "result": xp.concat(result, axis=1),
        "margin_change": change,
        "points_to_come": normalised(xp, to_come),
        "gain": gain,
        "run_or_pass": run_or_pass,
        "next_score": next_score,
    }


def _margin_change(
    xp: Any, weights: Weights, features: Array, rows: Array, final_margins: Array, width: Array
) -> Array:
    masses = mixture(
        xp,
        weights["margin"],
        features,
        MARGIN_CHANGES,
        centres=_column(rows, column.DRIFT) + width * constant(xp, [-0.3, 0.0, 0.3]),
        widths=width,
        spikes=np.abs(MARGIN_CHANGES) <= 17,
    )
    slots = np.arange(-_CLOSE_MARGIN - 1, _CLOSE_MARGIN + 2)
    factors = odds(xp, linear(xp, weights["close"], features, _is_close(slots)))
    ties_barred = 1.0 - _column(rows, column.TIE_ALLOWED)
    factors = factors * (1.0 - ties_barred * constant(xp, slots == 0))
    slot = (final_margins + (_CLOSE_MARGIN + 1.0)) * ones(
        xp, xp.abs(final_margins) <= _CLOSE_MARGIN
    )
    index = xp.astype(slot, xp.asarray(0).dtype)
    return normalised(xp, masses * xp.take_along_axis(factors, index, axis=1))


def _is_close(margins: Any) -> Any:
    return (np.abs(margins) <= _CLOSE_MARGIN).astype(np.float32)


def _column(rows: Array, index: int) -> Array:
    return rows[:, index : index + 1]
