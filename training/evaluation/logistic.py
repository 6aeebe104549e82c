"""exTrySet's rival: a logistic regression on the down, the distance and the yard line."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from training.finished_games import FinishedGame
from training.football_examples import states_and_futures

_FOLDS = 5
_FEWEST_GAMES = 20
_NEWTON_STEPS = 10
# Keeps the weights finite where a down never saw a touchdown.
_RIDGE = 0.01
_SITUATION = ("next_down", "next_distance", "next_yards_to_goal")

Floats = NDArray[np.float64]


def with_rival_fitted_on(games: Iterable[FinishedGame], plays: pl.DataFrame) -> pl.DataFrame:
    examples = np.array(
        [
            (state.ball.down, state.ball.distance, state.ball.yards_to_goal, future.on_drive)
            for game in games
            for state, future, snap in states_and_futures(game.steps)
            if state.ball.down and state.ball.known and not snap
        ]
    )
    rows = plays.drop_nulls("next_down")
    weights = fit_logistic(_inputs(examples[:, :3]), examples[:, 3])
    return rows.with_columns(
        logistic=chances_of(_inputs(rows.select(_SITUATION).to_numpy()), weights)
    )


def with_rival_fitted_on_other_games(plays: pl.DataFrame) -> pl.DataFrame:
    """Where the model's training games are not at hand. Too few games give it no chances."""
    rows = plays.drop_nulls("next_down")
    if rows["game"].n_unique() < _FEWEST_GAMES:
        return rows.with_columns(logistic=pl.lit(None, pl.Float64))
    inputs, touchdowns = _inputs(rows.select(_SITUATION).to_numpy()), rows["touchdown"].to_numpy()
    folds, chances = rows["game"].rank("dense").to_numpy() % _FOLDS, np.empty(rows.height)
    for fold in range(_FOLDS):
        held = folds == fold
        chances[held] = chances_of(inputs[held], fit_logistic(inputs[~held], touchdowns[~held]))
    return rows.with_columns(logistic=chances)


def _inputs(situations: NDArray[Any]) -> Floats:
    """A fair rival: each down has its own level, and yards enter plain and as logarithms."""
    downs, yards = situations[:, :1] == np.arange(1, 5), situations[:, 1:].astype(float)
    return np.hstack([downs, yards, np.log(yards)])


def fit_logistic(inputs: Floats, happened: NDArray[Any]) -> Floats:
    """By Newton's method, so that scoring needs no training library."""
    weights, ridge = np.zeros(inputs.shape[1]), _RIDGE * np.eye(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = chances_of(inputs, weights)
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + ridge
        weights += np.linalg.solve(curvature, inputs.T @ (happened - chances) - ridge @ weights)
    return weights


def chances_of(inputs: Floats, weights: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-inputs @ weights))
    return chances
