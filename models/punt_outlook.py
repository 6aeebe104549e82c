"""What will come of a punt, put together from the network's heads and tables of past punts.

    zero_or_loss = P(bail) (1 - P(touchback | bail))
                 + P(fielded) (muffs + clean catches (P(fair catch) + P(return) P(yards <= 0)))

So the risk, the choices and the return's quantiles come from one distribution. A yard line counts
from the receivers' goal line.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
ReturnChoice = Literal["return", "fair_catch", "bail"]

CHOICES: tuple[ReturnChoice, ...] = get_args(ReturnChoice)
QUANTILES = {"q10": 0.1, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q90": 0.9}
# The levels at which the return's residuals are stored.
RESIDUAL_LEVELS = (np.arange(100) + 0.5) / 100
# The axes of the tables by landing spot.
LANDING_YARD_LINES = np.arange(-10, 100, 0.25)
LANDING_ERRORS_YD = np.arange(1, 11)
# The field position that is worth as many expected points as the ball itself.
LOST_BALL_YD = 90
# Past punts say little about a choice that returners so placed seldom make.
OPEN_FROM_CHANCE = 0.2
_RETURN_SCALE_YD = 4.0


class Heads(NamedTuple):
    """The network's outputs, a column each."""

    landing_yard_line: Any
    landing_y: Any
    lands_in_s: Any
    landing_error_yd: Any
    bail: Any
    return_if_fielded: Any
    return_level: Any


class Outlook(NamedTuple):
    """Numbers for one punt, or columns for many. The quantiles are of yards if it is returned."""

    zero_or_loss: Any
    turnover: Any
    ball_lost: Any
    q10: Any
    q25: Any
    q50: Any
    q75: Any
    q90: Any
    landing_yard_line: Any
    hang_s: Any
    return_chance: Any
    fair_catch_chance: Any
    bail_chance: Any
    return_yard_line: Any
    fair_catch_yard_line: Any
    bail_yard_line: Any


def return_level(yards: Any) -> Any:
    """Draws in the few long returns, so that one spread fits them all."""
    return np.arcsinh(yards / _RETURN_SCALE_YD)


def in_flight(heads: Heads, flight_s: Floats, tables: Mapping[str, NDArray[Any]]) -> Outlook:
    landing, fielded, returns = heads.landing_yard_line, 1 - heads.bail, heads.return_if_fielded
    cell = _cell(heads.landing_error_yd, LANDING_ERRORS_YD), _cell(landing, LANDING_YARD_LINES)
    residuals = tables["return_residuals"]
    caught = np.maximum(landing, 0) + tables["catch_offset_yd"]
    yards = _RETURN_SCALE_YD * np.sinh(heads.return_level[:, None] + residuals)
    yards = np.minimum(np.maximum(yards, -np.maximum(caught, 0)[:, None]), 100 - caught[:, None])
    no_gain = np.interp(return_level(0.5) - heads.return_level, residuals, RESIDUAL_LEVELS)
    muffed = fielded * tables["muff_rate"]
    fumbled = (fielded - muffed) * returns * tables["fumble_lost_rate"]
    q10, q25, q50, q75, q90 = yards[:, _QUANTILE_COLUMNS].T
    return Outlook(
        zero_or_loss=heads.bail * (1 - tables["touchback_if_bail"][cell])
        + muffed * tables["muff_zero_or_loss_rate"]
        + (fielded - muffed) * (1 - returns * (1 - no_gain)),
        turnover=muffed + fumbled,
        ball_lost=muffed * tables["muff_lost_rate"] + fumbled,
        q10=q10,
        q25=q25,
        q50=q50,
        q75=q75,
        q90=q90,
        landing_yard_line=landing,
        hang_s=flight_s + heads.lands_in_s,
        return_chance=fielded * returns,
        fair_catch_chance=fielded * (1 - returns),
        bail_chance=heads.bail,
        return_yard_line=caught + yards.sum(axis=1) / len(residuals),
        fair_catch_yard_line=tables["fair_catch_yard_line"][cell],
        bail_yard_line=tables["bail_yard_line"][cell],
    )


def advised(outlook: Outlook, tables: Mapping[str, NDArray[Any]]) -> NDArray[np.intp]:
    """Places in `CHOICES`: the open choice that is best once a lost ball is paid for."""
    muff_yd = LOST_BALL_YD * tables["muff_rate"] * tables["muff_lost_rate"]
    fumble_yd = LOST_BALL_YD * tables["fumble_lost_rate"]
    worth_yd = (
        outlook.return_yard_line - muff_yd - fumble_yd,
        outlook.fair_catch_yard_line - muff_yd,
        outlook.bail_yard_line,
    )
    chances = np.array((outlook.return_chance, outlook.fair_catch_chance, outlook.bail_chance))
    best: NDArray[np.intp] = np.where(chances >= OPEN_FROM_CHANCE, worth_yd, -np.inf).argmax(axis=0)
    return best


def _cell(values: Floats, axis: NDArray[Any]) -> NDArray[np.intp]:
    nearest: NDArray[np.intp] = axis.searchsorted(values - (axis[1] - axis[0]) / 2)
    return np.minimum(nearest, len(axis) - 1)


_QUANTILE_COLUMNS = RESIDUAL_LEVELS.searchsorted(list(QUANTILES.values()))
