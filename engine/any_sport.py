"""The parts of a step's signals that are built the same way in every sport."""

from collections.abc import Sequence
from typing import Protocol, TypedDict

from engine.events import Side
from engine.updates import Chances
from models.rounding import rounded

DECIDED_CHANCE = 0.99


class Moment(TypedDict):
    play: str | None
    period: int | None
    clock_s: float | None


class MarginForecast(Protocol):
    @property
    def points_to_come(self) -> float: ...
    @property
    def margin_mean(self) -> float: ...
    @property
    def margin_quantiles(self) -> Sequence[int]: ...


class ScorelineFields(TypedDict):
    mean: float
    q10: int
    q50: int
    q90: int
    home_expected: float
    away_expected: float


def settled_chances(home_lead: int) -> Chances:
    return Chances(float(home_lead > 0), float(home_lead < 0), float(home_lead == 0))


def scoreline_fields(
    home_score: int, away_score: int, forecast: MarginForecast | None, seen_from: Side = "home"
) -> ScorelineFields:
    """With no forecast the game is over, and the score stands."""
    total: float = home_score + away_score
    q10 = q50 = q90 = home_score - away_score
    mean = float(q50)
    if forecast:
        total += forecast.points_to_come
        mean, (q10, _, q50, _, q90) = forecast.margin_mean, forecast.margin_quantiles
        if seen_from == "away":
            mean, q10, q50, q90 = -mean, -q90, -q50, -q10
    return {
        "mean": rounded(mean, 2),
        "q10": q10,
        "q50": q50,
        "q90": q90,
        "home_expected": rounded((total + mean) / 2, 2),
        "away_expected": rounded((total - mean) / 2, 2),
    }
