"""Spoils training rows, in place, as feeds spoil the rows that go on air."""

import numpy as np

from engine.clock import LEAST_ESTIMATE_S
from engine.rules import PERIOD_S, REGULATION_PERIODS
from models.position import HOME_ADVANTAGE_POINTS, UNKNOWN_TIMEOUTS, Position

_HIDDEN_LINES, _HIDDEN_TOTAL, _HIDDEN_TIMEOUTS = 0.17, 0.05, 0.06
# This often the clock is only an estimate, which is wrong by this much on average.
_STALE_CLOCK, _CLOCK_ERROR_S = 0.08, 14


def blur(now: Position, rng: np.random.Generator) -> None:
    """Total and spread together name one real game, whose result could be learnt by heart."""
    now.spread[:] += rng.normal(0, 0.7, now.spread.shape) * now.spread_known
    now.total[:] += rng.normal(0, 1.5, now.total.shape) * (now.total > 0)


def hide(now: Position, rng: np.random.Generator) -> None:
    lines, total, timeouts = rng.random((3, *now.spread.shape))
    hidden = lines < _HIDDEN_LINES
    now.spread[hidden], now.spread_known[hidden] = HOME_ADVANTAGE_POINTS * now.at_home[hidden], 0
    now.total[hidden | (total < _HIDDEN_TOTAL)] = 0
    for each in (now.timeouts, now.defence_timeouts):
        each[timeouts < _HIDDEN_TIMEOUTS] = UNKNOWN_TIMEOUTS


def stall_clock(now: Position, rng: np.random.Generator) -> None:
    stale = (rng.random(now.clock_s.shape) < _STALE_CLOCK) & (now.clock_estimated == 0)
    stale &= now.period <= REGULATION_PERIODS
    guess_s = now.clock_s + rng.laplace(0, _CLOCK_ERROR_S, stale.shape)
    now.clock_s[stale] = np.clip(guess_s, LEAST_ESTIMATE_S, PERIOD_S)[stale]
    now.clock_estimated[stale] = 1
