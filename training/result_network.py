"""Win, tie or lose, from a network in which a better position can never score lower.

What helps the attacker enters as rising ramps, and reaches the output through positive weights and
rising activations alone. The clock and the rules, which have no such order, set those weights'
gains and biases through an ordinary network.
"""

from typing import Any, NamedTuple

import numpy as np

from models.position import KICKOFF, SCRIMMAGE, Pace
from training.mdn import Array, Weights, constant, hidden, linear, new_layer
from training.ordered_inputs import FIRST_WORTH, KINDS, ordered_inputs
from training.ramps import Ramps, column, with_derived

_LAST_MINUTES_S = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 30, 40, 45, 60, 80, 90, 105, 120, 125)
_CONTEXT = Ramps(
    {
        "game_s": (*_LAST_MINUTES_S, 150, 180, 240, 300, 420, 600, 900, 1300, 1800, 2700, 3600),
        "half_s": (0, 4, 10, 20, 40, 70, 120, 240, 600, 1800),
        "period": (2, 3, 4, 5),
        "pace": range(len(Pace)),
        "stage": (SCRIMMAGE, KICKOFF),
        "receives_second_half": (-1, 1),
        "turn": (1, 2, 3),
        "overtime": (0, 1, 2),
        "overtime_s": (0, 600, 900),
        "ties_stand": (0, 1),
        "rounds_to_two": (0, 1),
        "touchback_yards_to_goal": (65, 70, 75, 80),
        # Kickers and coaches change, which shows at the finish. Earlier it would only add noise.
        "late_era": (-25, 0, 25),
        "total_points": (20, 90),
        "spread_known": (0, 1),
        "clock_estimated": (0, 1),
        "timeouts_unknown": (0, 2),
    }
)
_WIDE, _FIRST, _SECOND = 96, 64, 48
_SHARPNESS = 4.0
# Unbounded, some weights grow until their unit is a step that no gradient can move.
_LARGEST_WEIGHT = 16.0

_STAGES_OF_GAME = Ramps({"game_s": (0, 300, 1800, 3600)})


class Correction(NamedTuple):
    name: str
    prior_sd: float
    only_rises: bool = False


# The first four stretch the log odds, and the rest add to them, fading as time runs out.
CORRECTIONS = (
    *(Correction(f"sharpness_{stage}", 0.08) for stage in ("late", "second_half", "first_half")),
    Correction("sharpness_with_estimated_clock", 0.1),
    Correction("spread", 0.02, only_rises=True),
    Correction("at_home_with_spread", 0.05),
    Correction("at_home_without_spread", 0.2),
)


def new_weights(rng: np.random.Generator) -> Weights:
    def logs(inputs: int, outputs: int, mean: Any, spread: float) -> Any:
        return (np.log(mean) + rng.normal(0, spread, (inputs, outputs))).astype(np.float32)

    worth = FIRST_WORTH[:, None]
    kinds = np.unique(KINDS, return_inverse=True)[1]

    def by_kind(outputs: int) -> Any:
        return (
            logs(len(KINDS), outputs, worth, 0.5)
            + rng.normal(-0.5, 1.2, (kinds.max() + 1, outputs))[kinds]
        )

    sizes = {
        "input_gain": len(KINDS),
        "first_gain": _FIRST,
        "first_bias": _FIRST,
        "second_gain": _SECOND,
        "second_bias": _SECOND,
        "last_gain": _FIRST + _SECOND,
        "last_bias": 3,
    }
    weights = {name: new_layer(rng, _WIDE, size, gain=0.1) for name, size in sizes.items()}
    for name in ("first_bias", "second_bias"):
        weights[name]["b"] = rng.normal(0, 1, sizes[name]).astype(np.float32)
    weights["last_bias"]["b"] = np.array([0, 0.2, -2], np.float32)
    return weights | {
        "context": new_layer(rng, len(_CONTEXT), _WIDE, gain=2),
        "context_2": new_layer(rng, _WIDE, _WIDE),
        "logs": {
            "first": by_kind(_FIRST).astype(np.float32),
            "second": logs(_FIRST, _SECOND, 0.5 / _FIRST, 1.2),
            "skip": by_kind(_SECOND).astype(np.float32) - 1,
            "last": logs(_FIRST + _SECOND, 1, 1.5 / _FIRST, 0.3).repeat(2, axis=1),
            "direct": logs(len(KINDS), 2, worth / 3, 0),
        },
    }


def result_chances(xp: Any, weights: Weights, rows: Array, corrections: Array = None) -> Array:
    """From rows of `Position` at a snap or a kickoff, or at the whistle before one."""
    logits = result_logits(xp, weights, rows)
    if corrections is None:
        return _three_ways(xp, logits, column(rows, "ties_stand"))
    return corrected_chances(xp, constant(xp, corrections), rows, logits)


def corrected_chances(xp: Any, corrections: Array, rows: Array, logits: Array) -> Array:
    columns = with_derived(xp, rows)
    at_home, known = column(rows, "at_home"), column(rows, "spread_known")
    stretches = xp.concat([_STAGES_OF_GAME(xp, columns), column(rows, "clock_estimated")], axis=1)
    shifts = xp.concat([column(rows, "spread"), at_home * known, at_home * (1.0 - known)], axis=1)
    stretch = xp.exp(xp.matmul(stretches, corrections[:4, None]))
    left = xp.sqrt(column(columns, "game_s") * (1 / 3600))
    sides = logits[:, :2] * stretch + left * xp.matmul(shifts, corrections[4:, None])
    return _three_ways(xp, xp.concat([sides, logits[:, 2:]], axis=1), column(rows, "ties_stand"))


def result_logits(xp: Any, weights: Weights, rows: Array) -> Array:
    """The log odds of a win and of no loss, and of a tie's share in the gap between them."""

    def gain(name: str) -> Array:
        return xp.exp(linear(xp, weights[f"{name}_gain"], context))

    def bias(name: str) -> Array:
        return linear(xp, weights[f"{name}_bias"], context)

    def rising(name: str, inputs: Array) -> Array:
        logs = weights["logs"][name]
        exp = np.exp if isinstance(logs, np.ndarray) else xp.exp
        return xp.matmul(inputs, xp.asarray(1 / (exp(-logs) + 1 / _LARGEST_WEIGHT)))

    columns = with_derived(xp, rows)
    context = hidden(xp, weights["context"], _CONTEXT(xp, columns) - 0.5)
    context = xp.tanh(linear(xp, weights["context_2"], context))
    ordered = ordered_inputs(xp, columns) * gain("input")
    first = xp.tanh(rising("first", ordered) * gain("first") + bias("first"))
    second = rising("second", first) + rising("skip", ordered)
    second = xp.tanh(second * gain("second") + bias("second"))
    both = xp.concat([first, second], axis=1) * gain("last")
    last_bias = bias("last")
    sides = rising("last", both) + rising("direct", ordered) + last_bias[:, :2]
    return xp.concat([sides, last_bias[:, 2:]], axis=1)


def _three_ways(xp: Any, logits: Array, ties_stand: Array) -> Array:
    """win = s(a) and tie = share * (s(max(a, b)) - s(a)), for rising a and b.

    The tie may rise and fall, as it does from down 4 to down 3 to down 2, while the win still only
    rises and the loss only falls.
    """
    bounded = xp.tanh(logits[:, :2] * (1 / 12)) * 12.0
    win_odds = xp.exp(bounded[:, :1])
    ratio = xp.exp(xp.minimum((bounded[:, 1:] - bounded[:, :1]) * _SHARPNESS, 60.0))
    level_odds = win_odds * xp.sqrt(xp.sqrt(ratio + 1.0))
    short_of_win, short_of_level = 1.0 / (win_odds + 1.0), 1.0 / (level_odds + 1.0)
    share = ties_stand * (xp.tanh(logits[:, 2:] * 0.5) * 0.5 + 0.5)
    tie = share * (short_of_win - short_of_level)
    return xp.concat([win_odds * short_of_win, tie, short_of_win - tie], axis=1)
