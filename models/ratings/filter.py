"""Fits dated ratings: offence, defence and home effects that drift, by a Kalman filter.

    home - away = strength[home] - strength[away] + home advantage + noise
    home + away = scoring[home] + scoring[away] + mean total + noise

Offence is (strength + scoring) / 2, and defence (strength - scoring) / 2. Each week's row depends
only on the results up to its own day.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.ratings.dated import UNITS_PER_POINT, usual_level
from models.ratings.days import week_of
from models.ratings.pairings import Floats

Tables = dict[str, NDArray[Any]]

_NEVER = np.iinfo(np.int32).max
_OFF_SEASON_DAYS = 90
_GAMES_TO_BE_ESTABLISHED = 6
# Teams that first play this soon after the first result were there all along.
_FOUNDING_DAYS = 60
# The standard deviation of the shared figure at the start, and of its drift in a year, in points.
_HOME_ADVANTAGE_SD, _MEAN_TOTAL_SD = (1.5, 0.3), (5.0, 1.5)
# Of one game about its expectation. Only the ratios of the other deviations to it matter.
_GAME_SD = 14.0
_FIRST_HOME_ADVANTAGE, _FIRST_MEAN_TOTAL = 3.0, 44.0


class Settings(NamedTuple):
    half_life_days: float
    # Standard deviations between teams, in points.
    strength_sd: float
    scoring_sd: float
    newcomer_points: float


class Fitted(NamedTuple):
    tables: Tables
    # A row a result, in order of day: how far its margin and its total fell from their forecasts.
    misses: Floats


class Result(NamedTuple):
    day: int
    season: int
    # 0 where it is unknown, and in the play-offs.
    week: int
    home: str
    away: str
    home_score: int
    away_score: int
    neutral_site: bool


class _Belief:
    """A mean and a covariance over each team's figure, and then the one that they share."""

    def __init__(self, mean: Floats, variance: Floats, team_sd: float, drift_sd: float) -> None:
        self.mean, self.covariance = mean, np.diag(variance)
        self._team_sd, self._drift_sd = team_sd, drift_sd

    def age(self, days: int, half_life_days: float, usual: Floats | float) -> None:
        if days > _OFF_SEASON_DAYS:
            # So a stored mean and variance are all that is needed to carry on in a new season.
            self.covariance = np.diag(self.covariance.diagonal())
        kept = np.append(np.full(len(self.mean) - 1, 0.5 ** (days / half_life_days)), 1)
        self.mean[:-1] = usual + kept[:-1] * (self.mean[:-1] - usual)
        self.covariance *= np.outer(kept, kept)
        growth = self._team_sd**2 * (1 - kept**2)
        growth[-1] = self._drift_sd**2 * days / 365
        self.covariance[np.diag_indices(len(kept))] += growth

    def observe(self, design: Floats, outcomes: Floats) -> Floats:
        misses = outcomes - design @ self.mean
        shared = design @ self.covariance
        surprise = shared @ design.T + _GAME_SD**2 * np.eye(len(design))
        gain = np.linalg.solve(surprise, shared).T
        self.mean += gain @ misses
        self.covariance -= gain @ shared
        return misses


def fit_tables(
    results: Sequence[Result], settings: Settings, base: Mapping[str, NDArray[Any]] | None = None
) -> Fitted:
    """Carries on from `base`, which an earlier call made from earlier results."""
    results = sorted(results)
    old = base or _nothing_yet()
    teams = list(dict.fromkeys([*old["teams"].tolist(), *(t for r in results for t in r[3:5])]))
    column, known = {team: i for i, team in enumerate(teams)}, len(old["teams"])
    first_days, established_days = (
        np.append(old[name], np.full(len(teams) - known, _NEVER)).astype(np.int32)
        for name in ("first_days", "established_days")
    )

    def widened(rows: NDArray[Any], value: float) -> NDArray[Any]:
        return np.insert(rows, [known] * (len(teams) - known), value, axis=-1)

    newcomer = settings.newcomer_points
    margin_rows = list(widened(old["margins"], round(newcomer * UNITS_PER_POINT)))
    total_rows, days = list(widened(old["totals"], 0)), old["days"].tolist()
    margins = _Belief(
        margin_rows[-1] / UNITS_PER_POINT
        if base
        else widened(np.r_[_FIRST_HOME_ADVANTAGE], newcomer),
        widened(old["variances"][0], settings.strength_sd**2),
        *(settings.strength_sd, _HOME_ADVANTAGE_SD[1]),
    )
    totals = _Belief(
        total_rows[-1] / UNITS_PER_POINT if base else widened(np.r_[_FIRST_MEAN_TOTAL], 0),
        widened(old["variances"][1], settings.scoring_sd**2),
        *(settings.scoring_sd, _MEAN_TOTAL_SD[1]),
    )
    played, misses = Counter[tuple[int, int]](), []
    for _, games in groupby(results, lambda game: week_of(game.day)):
        week = list(games)
        day, each = week[-1].day, np.arange(len(week))
        age_days = day - days[-1] if days else 0
        margins.age(
            age_days, settings.half_life_days, usual_level(established_days < day, newcomer)
        )
        totals.age(age_days, settings.half_life_days, 0.0)
        home, away = (np.array([column[game[side]] for game in week]) for side in (3, 4))
        for game, *sides in zip(week, home.tolist(), away.tolist(), strict=True):
            for team in sides:
                if first_days[team] == _NEVER:
                    first_days[team] = day
                    if day - first_days.min() <= _FOUNDING_DAYS:
                        margins.mean[team] = 0
                played[game.season, team] += 1
                if played[game.season, team] == _GAMES_TO_BE_ESTABLISHED:
                    established_days[team] = min(established_days[team], day)
        scores = np.array([(game.home_score, game.away_score) for game in week], float)
        design = np.zeros((len(week), len(teams) + 1))
        design[each, home], design[each, away] = 1, -1
        design[:, -1] = [not game.neutral_site for game in week]
        of_margins = margins.observe(design, scores[:, 0] - scores[:, 1])
        design[each, away], design[:, -1] = 1, 1
        misses.append(np.column_stack([of_margins, totals.observe(design, scores.sum(axis=1))]))
        days.append(day)
        margin_rows.append(np.rint(margins.mean * UNITS_PER_POINT))
        total_rows.append(np.rint(totals.mean * UNITS_PER_POINT))
    tables = {
        "teams": np.array(teams),
        "days": np.array(days, np.int32),
        "margins": np.array(margin_rows, np.int16),
        "totals": np.array(total_rows, np.int16),
        "variances": np.array([margins.covariance.diagonal(), totals.covariance.diagonal()]),
        "first_days": first_days,
        "established_days": established_days,
        "weeks": _first_days_of_weeks(results, old["weeks"]),
        "half_life_days": np.array(settings.half_life_days),
        "newcomer_points": np.array(newcomer),
    }
    return Fitted(tables, np.vstack(misses))


def _nothing_yet() -> Tables:
    return {
        **dict.fromkeys(("teams", "days", "first_days", "established_days"), np.empty(0, int)),
        **dict.fromkeys(("margins", "totals"), np.empty((0, 1), int)),
        "variances": np.array([[_HOME_ADVANTAGE_SD[0]], [_MEAN_TOTAL_SD[0]]]) ** 2,
        "weeks": np.empty((0, 3), int),
    }


def _first_days_of_weeks(results: Sequence[Result], old: NDArray[Any]) -> NDArray[np.int32]:
    """Rows of season, week, and a day that no game of that week or a later one comes before."""
    first: dict[tuple[int, int], int] = {}
    for season, week, day in [*old.tolist(), *((r.season, r.week or 1, r.day) for r in results)]:
        first[season, week] = min(day, first.get((season, week), day))
    rows, soonest = [], _NEVER
    for key in sorted(first, reverse=True):
        soonest = min(soonest, first[key])
        rows.append((*key, soonest))
    return np.array(rows[::-1], np.int32).reshape(-1, 3)
