"""How teams play: from a position, the chance of each move, and of its yards or seconds."""

from typing import Any

import numpy as np

from models.football import GAINS
from models.position import ANSWERING, KICKOFF, SCRIMMAGE, TRY, TWO_MINUTE_WARNING_S, Overtime, Pace
from training.mdn import Array, Weights, constant, linear, new_layer, ones
from training.ramps import Ramps, column, with_derived
from training.simulation.observed import LONGEST_GAP_S, Move

SECONDS = np.arange(LONGEST_GAP_S + 1)
TIMEOUT_MOVES = (Move.NO_TIMEOUT, Move.OFFENCE_TIMEOUT, Move.DEFENCE_TIMEOUT)
# Gains up to each of these have their own chance of stopping the clock, and so do longer ones.
SIDELINE_BANDS_YARDS = np.array([0, 4, 12])
_HIDDEN = 128
_PLAY_CLOCK_S = 40
_LEAD_BAND_FLOORS = (-16, -11, -8, -7, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 7, 8, 9, 17)
_RAMPS = Ramps(
    {
        "down": (1, 2, 3, 4),
        "distance": (1, 2, 4, 7, 10, 15, 30),
        "spot": (1, 3, 10, 20, 30, 36, 42, 48, 60, 80, 95, 99),
        "half_s": (1, 4, 8, 14, 25, 40, 70, 120, 180, 300, 900, 1800),
        "game_s": (0, 40, 120, 300, 900, 1800, 3600),
        "clock_s": (0, 40),
        "lead": (-45, -24, -16, -8, -3, 0, 3, 8, 16, 24, 45),
        "timeouts": (0, 1, 2, 3),
        "defence_timeouts": (0, 1, 2, 3),
        "pace": range(len(Pace)),
        "stage": (SCRIMMAGE, KICKOFF, TRY),
        "period": (4, 5),
        "turn": (1, 2),
        "season": (2003, 2016, 2030),
    }
)
_YARD_KNOTS = (-25, -12, -8, -5, *range(-3, 13), 14, 17, 20, 25, 32, 45, 70, 99)
_SECOND_KNOTS = (*range(11), 13, 16, 20, 25, 30, 34, 37, 39, 41, 43, 46, 50)
# The last seconds are told apart, because teams run the clock down to them for a kick.
_SECONDS_LEFT_FLOORS = (1, 2, 3, 4, 5, 7)
_CLOCK_MARKS = len(_SECONDS_LEFT_FLOORS) + 2


def new_weights(rng: np.random.Generator, example_rows: Array) -> Weights:
    outputs = {
        "move": len(Move),
        "yards": len(_YARD_KNOTS) + 4,
        "sideline": len(SIDELINE_BANDS_YARDS) + 1,
        "seconds": len(TIMEOUT_MOVES) * (len(_SECOND_KNOTS) + _CLOCK_MARKS),
    }
    return {
        "first": new_layer(rng, _inputs(np, example_rows).shape[1], _HIDDEN),
        "second": new_layer(rng, _HIDDEN, _HIDDEN),
    } | {name: new_layer(rng, _HIDDEN + 2, size, gain=0.1) for name, size in outputs.items()}


def features_of(xp: Any, weights: Weights, rows: Array) -> Array:
    first = xp.maximum(linear(xp, weights["first"], _inputs(xp, rows)), 0.0)
    # The spread adds straight on. Inside the layers its effect would wander from season to season.
    lopsided = xp.minimum(xp.abs(column(rows, "lead")) / 20, 1.0)
    strength = column(rows, "spread") / 3 * xp.concat([1.0 - lopsided, lopsided], axis=1)
    second = xp.maximum(linear(xp, weights["second"], first), 0.0)
    return xp.concat([first + second, strength], axis=1)


def move_logits(xp: Any, weights: Weights, features: Array, rows: Array) -> Array:
    """Moves that cannot be made from a position have no chance."""
    moves, stage = np.arange(len(Move)), column(rows, "stage")
    stage_of_move = np.digitize(moves, [Move.RECEIVED, Move.EXTRA_POINT, Move.NO_TIMEOUT])
    between_plays = (column(rows, "pace") != Pace.NONE) & (stage != TRY)
    possible = xp.where(between_plays, stage_of_move > TRY, stage_of_move == stage)
    possible &= (moves != Move.OFFENCE_TIMEOUT) | (column(rows, "timeouts") > 0)
    possible &= (moves != Move.DEFENCE_TIMEOUT) | (column(rows, "defence_timeouts") > 0)
    return linear(xp, weights["move"], features) - 60.0 * ones(xp, ~possible)


def yards_logits(xp: Any, weights: Weights, features: Array, rows: Array) -> Array:
    """Over `GAINS`. Those past a goal line stand for a score."""
    heads = linear(xp, weights["yards"], features)
    past_marker = constant(xp, GAINS) - column(rows, "distance")
    scores = constant(xp, GAINS) >= column(rows, "yards_to_goal")
    logits = heads[:, 4:] @ constant(xp, _hats(_YARD_KNOTS, GAINS))
    for index, marked in enumerate((past_marker == -1, past_marker == 0, past_marker > 0, scores)):
        logits = logits + heads[:, index : index + 1] * marked
    return logits


def seconds_logits(xp: Any, weights: Weights, features: Array, rows: Array, move: Array) -> Array:
    """Over `SECONDS` to the next snap. Those that use up the clock stand for the period's end."""
    heads = linear(xp, weights["seconds"], features).reshape(len(rows), len(TIMEOUT_MOVES), -1)
    heads = heads[xp.arange(len(rows)), xp.maximum(move - Move.NO_TIMEOUT, 0)]
    clock_s = column(rows, "clock_s")
    left_s = clock_s - constant(xp, SECONDS)
    warned = (clock_s > TWO_MINUTE_WARNING_S) & (xp.abs(column(rows, "period") - 2) != 1)
    marks = [left_s < floor for floor in _SECONDS_LEFT_FLOORS]
    marks += [warned & (left_s == TWO_MINUTE_WARNING_S), warned & (left_s < TWO_MINUTE_WARNING_S)]
    logits = heads[:, _CLOCK_MARKS:] @ constant(xp, _hats(_SECOND_KNOTS, SECONDS))
    for index, marked in enumerate(marks):
        logits = logits + heads[:, index : index + 1] * marked
    return logits


def _inputs(xp: Any, rows: Array) -> Array:
    columns = with_derived(xp, rows)
    names = ("lead", "down", "game_s", "half_s", "spot", "defence_timeouts")
    lead, down, game_s, half_s, spot, defence_timeouts = (column(columns, n) for n in names)
    floors = constant(xp, _LEAD_BAND_FLOORS)
    bands = ones(xp, lead >= floors) - 0.5
    late = xp.exp(game_s / -400)
    last_snaps = xp.exp(half_s / -30), 0.5 + 0.5 * xp.tanh((7 - half_s) / 2)
    burnable_s = _PLAY_CLOCK_S * xp.maximum(4 - down - defence_timeouts, 0) + 2 * (5 - down)
    in_range = 0.5 + 0.5 * xp.tanh((38 - spot) / 10)
    in_reach = 0.5 + 0.5 * xp.tanh((44 - spot) / 4)
    kicks = in_reach * ones(xp, (game_s > 1000) | ((lead >= -3) & (lead <= 0)))
    must_score = (1 - kicks) * ones(
        xp, (lead < 0) | ((spot < 62) & ((game_s > 1000) | (lead == 0)))
    )
    field_goal_wins = (column(rows, "turn") >= ANSWERING) & (lead > -3)
    more = [
        bands * late,
        bands * ones(xp, column(rows, "stage") == TRY) * xp.exp(game_s / -1200),
        ones(xp, (lead > 0) & (game_s < 200)) * (1 + xp.tanh((burnable_s - game_s) / 10)),
        *(2 * last * stake for last in last_snaps for stake in (kicks, 1 - kicks, must_score)),
        2 * in_range * ones(xp, field_goal_wins),
        xp.tanh(lead / xp.sqrt(game_s + 30) * 1.5),
        ones(xp, spot == column(rows, "touchback_yards_to_goal")),
        ones(xp, column(rows, "overtime") == Overtime.IN_ROUNDS),
        (column(columns, "total_points") - 45) / 15,
    ]
    return xp.concat([_RAMPS(xp, columns) - 0.5, *more], axis=1)


def _hats(knots: Any, grid: Any) -> Any:
    """One row a knot: 1 there, falling in straight lines to 0 at its neighbours."""
    return np.stack([np.interp(grid, knots, row) for row in np.eye(len(knots))])
