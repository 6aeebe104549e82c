"""Rugby-Bot's network. One trunk reads both kinds of scene, and each kind has a mixture of five."""

from math import comb, lgamma
from typing import Any

import numpy as np

from models.rugby.features import COLUMN, DENSE, POSITION, SEASON_SLOTS, TEAM_SLOTS
from models.rugby.grids import MARGIN_CHANGES, METRES, NEXT_SCORES
from models.rugby.scenes import CHOICES, CONVERSION_RATE, GOAL_POINTS, LAST_TACKLE, TRY_POINTS
from training.mdn import (
    LIFTED,
    Array,
    Weights,
    constant,
    linear,
    mixture,
    new_layer,
    new_mixture,
    normalised,
    ones,
    play_outcomes,
    trunk,
)

COMPONENTS = 5
MOST_TRIES, MOST_KICKED_POINTS = 17, 8
_EMBEDDING, _HIDDEN = 6, 64
_TACKLES = LAST_TACKLE + 1

# Each cell is a count of tries to come for the team and for its opponent.
OWN_TRIES, OTHER_TRIES = np.array(
    [(own, other) for own in range(MOST_TRIES) for other in range(MOST_TRIES - own)]
).T
# By tries, the chance of each number of points from them and their conversions.
TRY_POINTS_CHANCES = np.zeros((MOST_TRIES, 6 * MOST_TRIES))
for _tries in range(MOST_TRIES):
    for _goals in range(_tries + 1):
        TRY_POINTS_CHANCES[_tries, TRY_POINTS * _tries + GOAL_POINTS * _goals] = (
            comb(_tries, _goals)
            * CONVERSION_RATE**_goals
            * (1 - CONVERSION_RATE) ** (_tries - _goals)
        )
_LOG_FACTORIAL = np.array([lgamma(count + 1) for count in range(MOST_TRIES)])
_KICKED = np.arange(MOST_KICKED_POINTS)
# For each try that a side can expect, about this many penalty goals and field goals.
_LOG_GOALS, _LOG_FIELD_GOALS = np.log(0.14), np.log(0.02)


def new_weights(rng: np.random.Generator) -> Weights:
    joined = 3 * _EMBEDDING + LIFTED + DENSE.stop
    return {
        "team": new_layer(rng, TEAM_SLOTS + SEASON_SLOTS, _EMBEDDING, gain=0.3),
        "opponent": new_layer(rng, TEAM_SLOTS + SEASON_SLOTS, _EMBEDDING, gain=0.3),
        "tackle": new_layer(rng, _TACKLES + 1 + len(CHOICES), _EMBEDDING, gain=3),
        "lift": new_layer(rng, POSITION.stop, LIFTED),
        "first": new_layer(rng, joined, _HIDDEN),
        "second": new_layer(rng, _HIDDEN, _HIDDEN),
        "gain": new_mixture(rng, _HIDDEN, COMPONENTS, len(METRES)),
        "play": new_layer(rng, _HIDDEN, 3, gain=0.05),
        "era": new_layer(rng, 1, 1, gain=0.02),
        "next_score": new_layer(rng, _HIDDEN, len(NEXT_SCORES) - 1, gain=0.05),
        **{
            name: new_layer(rng, _HIDDEN, size, gain=0.02)
            for name, size in (
                *((name, COMPONENTS) for name in ("weight", "pace", "regularity", "tilt")),
                ("worth", 3),
                ("kicked", 2),
            )
        },
    }


def tackle_outputs(xp: Any, weights: Weights, rows: Array) -> dict[str, Array]:
    """Metres, a try on this tackle, a try in this set, and the next score after that."""
    features = _features(xp, weights, rows)
    masses = mixture(
        xp,
        weights["gain"],
        features,
        METRES,
        centres=constant(xp, [0, 7, 10, 16, 35]),
        widths=constant(xp, [5, 3, 3, 6, 18]),
        spikes=np.zeros(len(METRES), bool),
    )
    to_line = _column(rows, "metres_to_line")
    metres, carried, next_score = play_outcomes(xp, weights, features, masses, METRES, to_line)
    return {"metres": metres, "carried": carried, "next_score": next_score}


def score_outputs(xp: Any, weights: Weights, rows: Array) -> dict[str, Array]:
    """Each side's points to come: the tries of both, and each one's points from other kicks.

    A component is a pair of Poisson counts, thinned where many tries would not fit in the time.
    The trunk never sees the lead, the prior or the sin bin. It sets only what each is worth, which
    is positive, so that more of any of them can only help.
    """
    features = _features(xp, weights, rows)

    def head(name: str) -> Array:
        return linear(xp, weights[name], features)

    worth = xp.exp(xp.tanh(head("worth")) * 2.0) * constant(xp, [0.003, 0.025, 0.35])
    helps = xp.concat([_column(rows, n) for n in ("lead", "prior", "extra_player_share")], axis=1)
    tilt = xp.matmul(worth * helps, constant(xp, np.ones((3, 1))))
    tilt = tilt + head("tilt") + constant(xp, np.linspace(-0.25, 0.25, COMPONENTS))
    regularity = xp.exp(xp.tanh(head("regularity")) * 2.5) * 0.3
    pace = _column(rows, "log_tries") + head("pace") + regularity * _column(rows, "log_total")
    # Six-again sets only the pace. In the trunk it would learn the empty grounds of 2020 too.
    pace = pace + linear(xp, weights["era"], _column(rows, "six_again"))
    total = OWN_TRIES + OTHER_TRIES
    logits = (
        pace[:, :, None] * constant(xp, total)
        + tilt[:, :, None] * constant(xp, OWN_TRIES - OTHER_TRIES)
        - regularity[:, :, None] * constant(xp, _LOG_FACTORIAL[total])
        - constant(xp, _LOG_FACTORIAL[OWN_TRIES] + _LOG_FACTORIAL[OTHER_TRIES])
    )
    masses = xp.exp(xp.maximum(logits - xp.max(logits, axis=2, keepdims=True), -40.0))
    sums = xp.matmul(masses, constant(xp, np.ones((len(total), 1))))[:, :, 0]
    shares = normalised(xp, xp.exp(xp.tanh(head("weight")) * 3.0)) / sums
    tries = xp.matmul(shares[:, None, :], masses)[:, 0, :]

    rates = (
        head("kicked") + _column(rows, "log_tries") + constant(xp, [_LOG_GOALS, _LOG_FIELD_GOALS])
    )
    counts = constant(xp, [_KICKED // 2, _KICKED % 2])
    kicked = xp.exp(xp.matmul(rates, counts) - constant(xp, _LOG_FACTORIAL[_KICKED // 2]))
    return {"tries": tries, "kicked": normalised(xp, kicked)}


def match_outputs(xp: Any, weights: Weights, rows: Array) -> dict[str, Array]:
    """`score_outputs`, and the margin's change and the mean points that they add up to."""
    outputs = score_outputs(xp, weights, rows)
    tries, kicked = outputs["tries"], outputs["kicked"]
    reach, width = MOST_KICKED_POINTS - 1, len(MARGIN_CHANGES)
    by_tries = xp.matmul(tries, constant(xp, _margin_of_tries(reach)))
    own, other = (constant(xp, each) for each in _pairs())
    pairs = xp.matmul(kicked, own) * xp.matmul(kicked, other)
    gaps = np.subtract.outer(_KICKED, _KICKED).reshape(-1, 1) == np.arange(-reach, reach + 1)
    by_kicks = xp.matmul(pairs, constant(xp, gaps))
    change = by_kicks[:, :1] * by_tries[:, 2 * reach :]
    for at in range(1, 2 * reach + 1):
        start = 2 * reach - at
        change = change + by_kicks[:, at : at + 1] * by_tries[:, start : start + width]
    per_try = TRY_POINTS + GOAL_POINTS * CONVERSION_RATE
    points = xp.matmul(tries, constant(xp, per_try * (OWN_TRIES + OTHER_TRIES)[:, None]))
    points = points + xp.matmul(kicked, constant(xp, 2 * _KICKED[:, None]))
    return outputs | {"margin_change": normalised(xp, change), "points": points}


def _pairs() -> tuple[Any, Any]:
    each = np.eye(MOST_KICKED_POINTS)
    return np.repeat(each, MOST_KICKED_POINTS, axis=1), np.tile(each, MOST_KICKED_POINTS)


def _margin_of_tries(padding: int) -> Any:
    """By cell, the chance of each of `MARGIN_CHANGES`, with zeros at both ends."""
    margins = np.array(
        [
            np.correlate(TRY_POINTS_CHANCES[own], TRY_POINTS_CHANCES[other], "full")
            for own, other in zip(OWN_TRIES, OTHER_TRIES, strict=True)
        ]
    )
    centred = margins[:, MARGIN_CHANGES + TRY_POINTS_CHANCES.shape[1] - 1]
    return np.pad(centred, ((0, 0), (padding, padding)))


def _features(xp: Any, weights: Weights, rows: Array) -> Array:
    def one_hot(name: str, size: int) -> Array:
        return ones(xp, _column(rows, name) == constant(xp, np.arange(size)))

    season = one_hot("season", SEASON_SLOTS)
    embedded = [
        linear(
            xp,
            weights[name],
            xp.concat([one_hot(name, TEAM_SLOTS), season], axis=1)
            * _column(rows, f"{name}_weight"),
        )
        for name in ("team", "opponent")
    ]
    count = xp.concat([one_hot("tackle", _TACKLES), _column(rows, "back_to_back")], axis=1)
    count = xp.concat(
        [count * _column(rows, "tackle_weight"), one_hot("choice", len(CHOICES))], axis=1
    )
    embedded.append(linear(xp, weights["tackle"], count))
    return trunk(xp, weights, embedded, rows[:, POSITION], rows[:, DENSE])[1]


def _column(rows: Array, name: str) -> Array:
    return rows[:, COLUMN[name] : COLUMN[name] + 1]
