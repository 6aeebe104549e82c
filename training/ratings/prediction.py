"""The complementary paper's check: do ratings through week 9 forecast the games after it?"""

from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import stdev
from typing import Any

import numpy as np

from models.ratings.complementary import Rows, fit
from models.ratings.pairings import Floats
from training.evaluation.logistic import chances_of, fit_logistic
from training.ratings.seasons import Season

LAST_RATED_WEEK = 9
_BASELINE = "schedule and home"
_FEWEST_GAMES = 20


def compare(
    seasons: Sequence[Season], response: str, adjustments: Mapping[str, Sequence[str]]
) -> list[dict[str, Any]]:
    """Means over the seasons. The change in RMSE is from the schedule and home adjustment alone."""
    kinds: dict[str, Sequence[str] | None] = {"plain averages": None, _BASELINE: (), **adjustments}
    by_season = [found for season in seasons if (found := _season(season, response, kinds))]
    table = []
    for kind in kinds if by_season else ():
        scores = [season[kind] for season in by_season]
        changes = [each[kind]["margin_rmse"] - each[_BASELINE]["margin_rmse"] for each in by_season]
        error = stdev(changes) / sqrt(len(changes)) if len(changes) > 1 else None
        table.append(
            {"ratings": kind}
            | {name: float(np.mean([each[name] for each in scores])) for name in scores[0]}
            | {"games": sum(int(each["games"]) for each in scores)}
            | {"rmse_change": float(np.mean(changes)), "standard_error": error}
        )
    return table


def _season(
    season: Season, response: str, kinds: Mapping[str, Sequence[str] | None]
) -> dict[str, dict[str, float]] | None:
    margins = season.values("score") @ np.array([1.0, -1.0])
    early = season.weeks() <= LAST_RATED_WEEK
    fitted, tested = early & np.isfinite(margins), ~early & np.isfinite(margins)
    if min(fitted.sum(), tested.sum()) < _FEWEST_GAMES:
        return None
    found = {}
    for kind, features in kinds.items():
        rows = season.rows(response, features or ())
        if not len((rows := rows.only(early[rows.game])).game):
            return None
        sides = _averages(rows) if features is None else np.array(fit(rows, linear=True)[:2]).T
        ratings = (sides - sides.mean(axis=0))[season.games.sides].reshape(-1, 4)
        inputs = np.column_stack([ratings, ~season.games.neutral])
        expected = inputs[tested] @ np.linalg.lstsq(inputs[fitted], margins[fitted])[0]
        decided = fitted & (margins != 0)
        chances = chances_of(inputs[tested], fit_logistic(inputs[decided], margins[decided] > 0))
        found[kind] = _scores(margins[tested], expected, chances)
    return found


def _averages(rows: Rows) -> Floats:
    """What each team made and allowed a game."""
    units, size, mean = rows.units.ravel(), 2 * rows.team_count, rows.response.mean()
    totals = np.bincount(units, (rows.response - mean).repeat(2), size)
    averages: Floats = mean + totals / np.bincount(units, minlength=size).clip(1)
    return averages.reshape(2, -1).T


def _scores(margins: Floats, expected: Floats, chances: Floats) -> dict[str, float]:
    won, chances = margins[margins != 0] > 0, chances[margins != 0].clip(1e-4, 1 - 1e-4)
    return {
        "games": len(margins),
        "margin_rmse": float(np.sqrt(np.mean((expected - margins) ** 2))),
        "accuracy": float(np.mean((chances >= 0.5) == won)),
        "auc": float(np.mean(1 + np.sign(chances[won, None] - chances[~won])) / 2),
        "log_loss": float(-np.mean(np.log(np.where(won, chances, 1 - chances)))),
    }
