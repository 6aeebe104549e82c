"""Means over plays, with errors that allow for the plays of a game sharing one result."""

from math import sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

import polars as pl

from models.grids import LEAST_CHANCE

CALIBRATION_BINS = 20
# The spread of fewer games than this says too little about the next one.
FEWEST_GAMES_FOR_AN_ERROR = 5
_NORMAL_95 = NormalDist().inv_cdf(0.975)

Scores = dict[str, Any]


class Estimate(NamedTuple):
    mean: float | None
    standard_error: float | None = None
    # 95%.
    interval: tuple[float, float] | None = None


def estimate(rows: pl.DataFrame, value: pl.Expr) -> Estimate:
    """error^2 = G / (G - 1) * sum over the G games of (sum of (value - mean))^2 / rows^2."""
    values = rows.select("game", value=value.cast(pl.Float64))
    mean = mean_of(values, pl.col("value"))
    by_game = values.group_by("game").agg((pl.col("value") - mean).sum())["value"]
    games = len(by_game)
    if mean is None or games < FEWEST_GAMES_FOR_AN_ERROR:
        return Estimate(mean)
    error = sqrt(games / (games - 1) * float((by_game**2).sum())) / rows.height
    reach = student_95(games - 1) * error
    return Estimate(mean, error, (mean - reach, mean + reach))


def student_95(freedom: int) -> float:
    """The 97.5% point of Student's t, by Fisher's expansion: within 0.4% from 4 degrees on."""
    z = _NORMAL_95
    first = (z**3 + z) / 4
    second = (5 * z**5 + 16 * z**3 + 3 * z) / 96
    third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return z + first / freedom + second / freedom**2 + third / freedom**3


def mean_of(rows: pl.DataFrame, value: pl.Expr) -> float | None:
    mean: float | None = rows.select(value.mean()).item()
    return mean


def summary(rows: pl.DataFrame, name: str, value: pl.Expr) -> Scores:
    mean, error, _ = estimate(rows, value)
    return size(rows) | {name: mean, "standard_error": error}


def size(rows: pl.DataFrame) -> Scores:
    return {"rows": rows.height, "games": rows["game"].n_unique()}


def surprise(chance_of_outcome: pl.Expr) -> pl.Expr:
    """Log loss. A peer's 0 or 1 counts as the nearest that the engine would publish."""
    return -_uncertain(chance_of_outcome).log()


def log_loss(chance: str, happened: str) -> pl.Expr:
    return surprise(pl.when(happened).then(chance).otherwise(1 - pl.col(chance)))


def brier(chance: str, happened: str) -> pl.Expr:
    return (pl.col(chance) - pl.col(happened).cast(pl.Float64)) ** 2


def calibration_bin(chance: str) -> pl.Expr:
    return (_uncertain(pl.col(chance)) * CALIBRATION_BINS).floor().alias("bin")


def calibration_error(rows: pl.DataFrame, chance: str, happened: str) -> float | None:
    """The gap between forecast and outcome in equal-width bins, each weighted by its rows."""
    gap = (pl.col(chance) - pl.col(happened).cast(pl.Float64)).sum().abs()
    gaps = rows.group_by(calibration_bin(chance)).agg(gap=gap)["gap"]
    return float(gaps.sum()) / rows.height if rows.height else None


def binary_scores(rows: pl.DataFrame, chance: str, happened: str) -> Scores:
    return summary(rows, "log_loss", log_loss(chance, happened)) | {
        "brier": mean_of(rows, brier(chance, happened)),
        "calibration_error": calibration_error(rows, chance, happened),
    }


def rounded(scores: Any, digits: int) -> Any:
    if isinstance(scores, dict):
        return {name: rounded(value, digits) for name, value in scores.items()}
    if isinstance(scores, list | tuple):
        return [rounded(value, digits) for value in scores]
    return round(scores, digits) + 0.0 if isinstance(scores, float) else scores


def _uncertain(chance: pl.Expr) -> pl.Expr:
    return chance.clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
