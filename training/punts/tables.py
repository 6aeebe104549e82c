"""The punt model's tables, smoothed over every punt and not only the few that have frames."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from models.punt_outlook import (
    CHOICES,
    LANDING_ERRORS_YD,
    LANDING_YARD_LINES,
    QUANTILES,
    Floats,
    Outlook,
)

_TOUCHBACK_YARD_LINE = 20
_SPOTS = np.arange(1, 100)
_SPOT_BANDWIDTH_YD = 4.0
# A turnover is too rare to follow closely.
_RARE_BANDWIDTH_YD = 25.0
_LANDING_BANDWIDTH_YD = 2.0
_RETURN_BANDWIDTH_YD = 8.0
_LEAST_CHANCE = 0.001


def fit_tables(outcomes: pl.DataFrame) -> dict[str, NDArray[Any]]:
    result = pl.col("result")
    is_muff, is_return = result == "muffed", result == "return"
    catch_yard_line = pl.col("end_yard_line") - pl.col("return_yd")
    rates = outcomes.select(
        muff_rate=is_muff.sum() / pl.col("choice").ne_missing("bail").sum(),
        muff_lost_rate=pl.col("ball_lost").filter(is_muff).mean(),
        muff_zero_or_loss_rate=pl.col("zero_or_loss").filter(is_muff).mean(),
        fumble_lost_rate=pl.col("ball_lost").filter(is_return).mean(),
        catch_offset_yd=(catch_yard_line - pl.col("landing_yard_line")).filter(is_return).median(),
    ).fill_null(0)
    return {
        **{name: np.array(rate) for name, rate in rates.row(0, named=True).items()},
        **_by_landing(outcomes),
        "by_spot": np.column_stack(_by_spot(outcomes)),
    }


def _by_spot(outcomes: pl.DataFrame) -> Outlook:
    """Before the kick, by the kickers' yards to goal."""

    def mean(value: pl.Expr, rows: pl.DataFrame, bandwidth_yd: float) -> Floats:
        return smoothed(rows, "yards_to_goal", value, _SPOTS, bandwidth_yd)

    def chance(event: pl.Expr, rows: pl.DataFrame, bandwidth_yd: float) -> Floats:
        return np.clip(mean(event, rows, bandwidth_yd), _LEAST_CHANCE, 1 - _LEAST_CHANCE)

    chosen, columns = outcomes.drop_nulls("choice"), {}
    shares = [chance(pl.col("choice") == choice, chosen, _SPOT_BANDWIDTH_YD) for choice in CHOICES]
    for choice, share in zip(CHOICES, shares, strict=True):
        taken = chosen.filter(choice=choice)
        columns[f"{choice}_chance"] = share / sum(shares)
        columns[f"{choice}_yard_line"] = mean(pl.col("end_yard_line"), taken, _SPOT_BANDWIDTH_YD)
    returns = chosen.filter(choice="return")
    quantiles = [
        np.quantile(
            returns["return_yd"], list(QUANTILES.values()), weights=weights, method="inverted_cdf"
        )
        for weights in _kernel(_SPOTS, returns["yards_to_goal"].to_numpy(), _RETURN_BANDWIDTH_YD)
    ]
    turnover = chance(pl.col("turnover"), outcomes, _RARE_BANDWIDTH_YD)
    lost_share = int(outcomes["ball_lost"].sum()) / max(int(outcomes["turnover"].sum()), 1)
    return Outlook(
        zero_or_loss=chance(pl.col("zero_or_loss"), outcomes, _SPOT_BANDWIDTH_YD),
        turnover=turnover,
        ball_lost=turnover * lost_share,
        landing_yard_line=mean(pl.col("landing_yard_line"), outcomes, _SPOT_BANDWIDTH_YD),
        hang_s=mean(pl.col("hang_s"), outcomes, _SPOT_BANDWIDTH_YD),
        **dict(zip(QUANTILES, np.transpose(quantiles), strict=True)),
        **columns,
    )


def _by_landing(outcomes: pl.DataFrame) -> dict[str, Floats]:
    """What a bail or a fair catch brings, by the expected landing spot's error, then that spot."""
    spots, bails = LANDING_YARD_LINES, outcomes.filter(choice="bail")

    def curve(value: pl.Expr, rows: pl.DataFrame) -> Floats:
        return smoothed(rows, "landing_yard_line", value, spots, _LANDING_BANDWIDTH_YD)

    is_touchback = pl.col("result") == "touchback"
    touchback = np.where(spots > 0, np.clip(curve(is_touchback, bails), 0, 1), 1)
    # The roll varies far more from punt to punt than from spot to spot.
    roll = pl.col("end_yard_line") - pl.col("landing_yard_line")
    roll_yd = smoothed(
        bails.filter(~is_touchback), "landing_yard_line", roll, spots, 2 * _LANDING_BANDWIDTH_YD
    )
    end = touchback * _TOUCHBACK_YARD_LINE + (1 - touchback) * np.clip(spots + roll_yd, 1, 99)
    # That he lets it go is a sign that it is coming down deep.
    bail_rate = np.clip(curve(pl.col("choice").eq_missing("bail"), outcomes), 0.05, 1)
    blurs = np.array([_kernel(spots, spots, float(yd)) for yd in LANDING_ERRORS_YD])
    return {
        "touchback_if_bail": (blurs @ (bail_rate * touchback) / (blurs @ bail_rate)).round(4),
        "fair_catch_yard_line": (blurs @ np.where(spots > 0, spots, _TOUCHBACK_YARD_LINE)).round(2),
        "bail_yard_line": (blurs @ end).round(2),
    }


def _kernel(at: NDArray[Any], known: NDArray[Any], bandwidth: float) -> Floats:
    """Gaussian weights that add to 1 for each of `at`, however far it is from what is known."""
    closeness = -0.5 * ((at[:, None] - known) / bandwidth) ** 2
    weights: Floats = np.exp(closeness - closeness.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def smoothed(
    rows: pl.DataFrame, by: str, value: pl.Expr, at: NDArray[Any], bandwidth: float
) -> Floats:
    """Local linear regression, held level beyond the rows that are dense enough to tell."""
    known, values = rows.select(by, value.cast(pl.Float64).alias("value")).to_numpy().T
    at = np.clip(at, *np.quantile(known, (0.005, 0.995)))
    weights = _kernel(at, known, bandwidth)
    centre, level = weights @ known, weights @ values
    slope = (weights @ (known * values) - centre * level) / (weights @ known**2 - centre**2 + 0.1)
    curve: Floats = level + slope * (at - centre)
    return curve
