"""Rows of `Position` as ramps that each climb from 0 to 1, for any array library `xp`.

A sum of ramps is any piecewise-linear curve, and with positive weights it can only rise.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from models.football_features import TYPICAL_TOTAL_POINTS
from models.position import FIELDS, KICKOFF, UNKNOWN_TIMEOUTS
from training.mdn import Array, constant, ones

_DERIVED = ("half_s", "game_s", "spot", "timeouts_unknown", "total_points", "late_era")
_COLUMNS = (*FIELDS, *_DERIVED)
_USUAL_TIMEOUTS = 2


class Ramps:
    def __init__(self, knots: Mapping[str, Sequence[float]]) -> None:
        """Each column's ramps run from knot to knot, in the order given."""
        spans = [(name, *span) for name, each in knots.items() for span in pairwise(each)]
        self.names = [name for name, *_ in spans]
        self.ends = [(name, end) for name, _, end in spans]
        self._slopes = np.zeros((len(_COLUMNS), len(spans)))
        self._offsets = np.zeros(len(spans))
        for index, (name, start, end) in enumerate(spans):
            self._slopes[_COLUMNS.index(name), index] = 1 / (end - start)
            self._offsets[index] = -start / (end - start)
        self.steps = np.array([abs(end - start) for _, start, end in spans])

    def __len__(self) -> int:
        return len(self.names)

    def __call__(self, xp: Any, columns: Array, widths: Array = None) -> Array:
        """`widths` stretches ramps about their middles, which smooths any sum of them."""
        heights = xp.matmul(columns, constant(xp, self._slopes)) + constant(xp, self._offsets)
        if widths is not None:
            heights = (heights - 0.5) / widths + 0.5
        return xp.minimum(xp.maximum(heights, 0.0), 1.0)


def column(rows: Array, name: str) -> Array:
    index = _COLUMNS.index(name)
    return rows[:, index : index + 1]


def with_derived(xp: Any, rows: Array) -> Array:
    """The columns that ramps read. A kickoff stands in as a first down where it tends to end."""
    period, spot, total = (column(rows, name) for name in ("period", "yards_to_goal", "total"))
    untimed = ones(xp, period > 4.0) * (1.0 - column(rows, "ties_stand"))
    clock_s = column(rows, "clock_s")
    half_s = clock_s + untimed * (900.0 - clock_s)
    half_s = half_s + ones(xp, xp.abs(period - 2.0) == 1.0) * 900.0
    game_s = half_s + ones(xp, period < 3.0) * 1800.0
    kickoff = ones(xp, column(rows, "stage") == float(KICKOFF))
    is_timeouts = _only(xp, timeouts=1, defence_timeouts=1)
    unknown = ones(xp, rows == float(UNKNOWN_TIMEOUTS)) * is_timeouts
    filled = rows + unknown * float(_USUAL_TIMEOUTS - UNKNOWN_TIMEOUTS)
    derived = [
        half_s,
        game_s,
        spot + kickoff * (140.0 - spot * 2.0),
        xp.matmul(unknown, constant(xp, np.ones((len(FIELDS), 1)))),
        total + ones(xp, total == 0.0) * TYPICAL_TOTAL_POINTS,
        (column(rows, "season") - 2015.0) * xp.exp(game_s * (-1 / 600)),
    ]
    return xp.concat([filled + kickoff * _only(xp, down=1, distance=10), *derived], axis=1)


def _only(xp: Any, **values: float) -> Array:
    return constant(xp, [values.get(name, 0) for name in FIELDS])
