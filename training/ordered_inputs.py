"""Inputs that can only rise as the attacker's position improves, for any array library `xp`."""

from typing import Any

import numpy as np

from models.position import FIELDS
from training.mdn import Array, constant
from training.ramps import Ramps, column, with_derived

_RAMPS = Ramps(
    {
        "lead": (-250, -45, -32, -25, -24, -21, *range(-17, 18), 21, 24, 25, 32, 45, 250),
        "spot": (99, 95, 88, 80, 70, 60, 52, 47, 43, 39, 35, 30, 25, 20, 14, 9, 5, 2, 1),
        "distance": (99, 25, 15, 10, 7, 5, 3, 2, 1),
        "down": (4, 3, 2, 1),
        "timeouts": (0, 1, 2, 3),
        "defence_timeouts": (3, 2, 1, 0),
        # A fit tends to put a false step at each knot, so the usual spreads have none.
        "spread": (-70, -35, 35, 70),
    }
)
# Late on, each point of the lead has its own worth. Early on that would only fit noise, so each
# one's ramp is wider by up to this many points, from the last quarter back to the kickoff.
_EARLY_POINTS, _LAST_QUARTER_S, _GAME_S = 5, 900, 3600
_IS_POINT = (np.array(_RAMPS.names) == "lead") & (_RAMPS.steps == 1)
# How much a step of each kind is first taken to be worth, in log odds.
_FIRST_WORTH = {"lead": 0.13, "spread": 0.06, "spot": 0.008, "distance": 0.015, "down": 0.1}
_GATED_FIRST_WORTH = 0.01
# Each names a ramp that must be up for the first kind to count, and one past which it is taken as
# given: yards to go matter by the down, and field position by what a score would do.
_GATES = (
    *(("distance", ("down", last), None) for last in (3, 2)),
    *(("distance", None, ("down", last)) for last in (3, 2)),
    ("spot", None, ("down", 3)),
    ("spot", ("lead", -8), ("lead", -3)),
    ("spot", ("lead", -2), ("lead", 1)),
)


def _gating() -> tuple[Any, Any]:
    """gated = clip(ramps @ weights + offsets), with no negative weight, so it rises with each."""
    columns, offsets = [], []
    for name, needs, given in _GATES:
        for index in np.flatnonzero(np.array(_RAMPS.names) == name):
            gates = [_RAMPS.ends.index(gate) for gate in (needs, given) if gate]
            columns.append(np.isin(range(len(_RAMPS)), [int(index), *gates]))
            offsets.append(-1 if needs else 0)
    return np.transpose(columns), np.array(offsets)


def _inputs(xp: Any, columns: Array) -> Array:
    early_s = xp.maximum(column(columns, "game_s") - float(_LAST_QUARTER_S), 0.0)
    widening = constant(xp, _IS_POINT * _EARLY_POINTS / (_GAME_S - _LAST_QUARTER_S))
    ramps = _RAMPS(xp, columns, early_s * widening + 1.0)
    gated = xp.matmul(ramps, constant(xp, _GATE_WEIGHTS)) + constant(xp, _GATE_OFFSETS)
    return xp.concat([ramps, xp.minimum(xp.maximum(gated, 0.0), 1.0)], axis=1)


def ordered_inputs(xp: Any, columns: Array) -> Array:
    """Zero in an even position, so that a gain turns about it and leaves the bias alone."""
    even = {"down": 1, "distance": 10, "yards_to_goal": 70, "timeouts": 2, "defence_timeouts": 2}
    row = np.array([[even.get(name, 0) for name in FIELDS]], np.float32)
    return _inputs(xp, columns) - constant(xp, _inputs(np, with_derived(np, row)))


_GATE_WEIGHTS, _GATE_OFFSETS = _gating()
KINDS = np.array([*_RAMPS.names, *["gated"] * len(_GATE_OFFSETS)])
FIRST_WORTH = np.concatenate(
    [
        [_FIRST_WORTH.get(name, 0.03) for name in _RAMPS.names] * np.minimum(_RAMPS.steps, 70),
        np.full(len(_GATE_OFFSETS), _GATED_FIRST_WORTH),
    ]
)
