"""Fits the table that `momentum.set` subtracts from exTrySet."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.positions import position_of
from models.football import FootballModel
from training.finished_games import FinishedGame

Floats = NDArray[np.float64]

_SEASONS_POOLED = 3
_START_BANDWIDTH_YARDS = 4.0


def fit_set_baseline(games: Sequence[FinishedGame], model: FootballModel) -> dict[str, Floats]:
    """For each season: baseline = table[down, start] * exp(growth[down] * (total - usual))."""
    seasons = model.card.seasons
    fits = []
    for season in range(min(seasons), max(seasons) + 1):
        nearest = sorted(seasons, key=lambda other: abs(other - season))[:_SEASONS_POOLED]
        fits.append(_fit_season([game for game in games if game.season in nearest], season, model))
    table, usual_total, growth = map(np.array, zip(*fits, strict=True))
    return {"set_baseline": table, "usual_total": usual_total, "growth_per_total_point": growth}


def _fit_season(
    games: Sequence[FinishedGame], season: int, model: FootballModel
) -> tuple[Floats, float, Floats]:
    """Every game is scored as one of `season`, or the table would lag the network's trend."""
    sums, counts = np.stack([_ex_try_set_sums(game, season, model) for game in games], axis=1)
    totals = [game.setup.total for game in games]
    usual_total = float(np.mean(list(filter(None, totals)) or 0))
    above = np.array([total - usual_total if total else 0 for total in totals])
    growth = _growth(sums.sum(axis=2), counts.sum(axis=2), above)
    exposure = counts * np.exp(above[:, None] * growth)[:, :, None]
    return _smoothed(sums.sum(axis=0), exposure.sum(axis=0)).round(4), usual_total, growth


def _ex_try_set_sums(game: FinishedGame, season: int, model: FootballModel) -> Floats:
    """The sum of exTrySet, and the number of plays, by down and starting yard line."""
    states = [
        (step.after, start)
        for step in game.steps
        if (start := step.after.possession_start_yards_to_goal)
        and step.after.ball.down
        and step.after.ball.known
    ]
    next_score = model.next_scores([position_of(s, game.setup, season) for s, _ in states])
    cells = [state.ball.down - 1 for state, _ in states], [start - 1 for _, start in states]
    tables = np.zeros((2, 4, 99))
    np.add.at(tables[0], cells, next_score[:, :2].sum(axis=1))
    np.add.at(tables[1], cells, 1)
    return tables


def _growth(sums: Floats, counts: Floats, above: Floats) -> Floats:
    """By down, the least-squares slope of a game's mean on its total, as a share of the mean."""
    centred = above[:, None] - (above @ counts) / counts.sum(axis=0)
    slope = (centred * sums).sum(axis=0) / ((centred**2 * counts).sum(axis=0) + 1)
    growth: Floats = slope * counts.sum(axis=0) / sums.sum(axis=0)
    return growth


def _smoothed(sums: Floats, counts: Floats) -> Floats:
    """A local linear fit over nearby yard lines, which stays unbiased at the goal lines."""
    offset = np.arange(99)[:, None] - np.arange(99)
    near = np.exp(-0.5 * (offset / _START_BANDWIDTH_YARDS) ** 2) + 1e-9
    n0, n1, n2 = (counts @ (near * offset**power) for power in range(3))
    s0, s1 = (sums @ (near * offset**power) for power in range(2))
    # The ridge on the slope keeps a cell with few plays near a plain weighted mean.
    n2 = n2 + 20
    means: Floats = np.clip((n2 * s0 - n1 * s1) / (n2 * n0 - n1**2 + 1e-12), 0, 1)
    return means
