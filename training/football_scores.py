"""Scores the football model on games that it has not seen, from what the engine publishes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from msgspec.structs import replace
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine.rules import REGULATION_PERIODS
from engine.scoring import score_steps
from engine.signals import signals_of
from engine.state import GameState
from models.bundle import Models
from training.finished_games import FinishedGame
from training.football_examples import states_and_futures

_CALIBRATION_BINS = 20
Floats = NDArray[np.float64]


def football_scores(
    train: Sequence[FinishedGame], test: Sequence[FinishedGame], models: Models
) -> dict[str, Any]:
    plays = published(test, models)
    snaps = plays.filter("counts_for_win_probability")
    blind = [game._replace(setup=replace(game.setup, spread=None, total=None)) for game in test]
    no_spread = published(blind, models).filter("counts_for_win_probability")
    return {
        "trained_to": max(game.season for game in train),
        "tested_on": sorted({game.season for game in test}),
        "win_probability": _binary_scores(snaps["home_chance"], snaps["home_won"]),
        "win_probability_late_and_close": _binary_scores(
            *snaps.filter("late_and_close").select("home_chance", "home_won")
        ),
        "win_probability_without_spread": _binary_scores(
            no_spread["home_chance"], no_spread["home_won"]
        ),
        "margin_interval_covers": round(float(plays["margin_covered"].to_numpy().mean()), 4),
        "ex_try_set": _ex_try_set_scores(train, plays.drop_nulls("down")),
    }


def published(games: Sequence[FinishedGame], models: Models) -> pl.DataFrame:
    """One row a play: its win probability at the snap, its other signals at the whistle."""
    return pl.concat(pl.DataFrame(_plays(game, models), infer_schema_length=None) for game in games)


def _plays(game: FinishedGame, models: Models) -> Iterator[dict[str, Any]]:
    touchdown_follows = {id(s): future.on_drive for s, future, _ in states_and_futures(game.steps)}
    margin = game.home_score - game.away_score
    for scored in score_steps([(step, game.setup) for step in game.steps], models):
        before, after, play = scored.step.before, scored.step.after, scored.step.play
        if play is None or play.before is None:
            continue
        signals: dict[str, Any] = signals_of(scored, models)
        chances, scoreline = signals["win_probability"].before, signals["scoreline"]
        from_scrimmage = play.before.down is not None and before.period <= REGULATION_PERIODS
        yield {
            "game": game.id,
            "play": play.id,
            "counts_for_win_probability": from_scrimmage and margin != 0,
            "late_and_close": _late_and_close(before),
            "home_chance": chances.home / (chances.home + chances.away),
            "home_won": margin > 0,
            "margin_covered": scoreline.q10 <= margin <= scoreline.q90,
            "down": signals["state"].down,
            "distance": after.ball.distance,
            "yards_to_goal": after.ball.yards_to_goal,
            "ex_try_set": signals["ex_try_set"].value,
            "touchdown": touchdown_follows.get(id(after), False),
            "momentum_set": signals["momentum"].set,
        }


def _late_and_close(state: GameState) -> bool:
    return state.period == 4 and state.clock_s <= 300 and abs(state.lead("home")) <= 8


def _ex_try_set_scores(train: Sequence[FinishedGame], plays: pl.DataFrame) -> dict[str, Any]:
    examples = np.array(
        [
            (state.ball.down, state.ball.distance, state.ball.yards_to_goal, future.on_drive)
            for game in train
            for state, future, snap in states_and_futures(game.steps)
            if state.ball.down and state.ball.known and not snap
        ]
    )
    logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))
    logistic.fit(_logistic_inputs(examples[:, :3]), examples[:, 3])
    inputs = _logistic_inputs(plays.select("down", "distance", "yards_to_goal").to_numpy())
    plays = plays.with_columns(logistic=pl.Series(logistic.predict_proba(inputs)[:, 1]))
    groups = {"all": plays} | {f"down_{d}": plays.filter(pl.col("down") == d) for d in range(1, 5)}
    return {
        name: _binary_scores(rows["ex_try_set"], rows["touchdown"])
        | {
            "logistic_log_loss": _binary_scores(rows["logistic"], rows["touchdown"])["log_loss"],
            "mean_momentum_set": round(
                float(rows["momentum_set"].drop_nulls().to_numpy().mean()), 4
            ),
        }
        for name, rows in groups.items()
    }


def _logistic_inputs(situations: NDArray[Any]) -> Floats:
    """A fair rival: each down has its own level, and yards enter plain and as logarithms."""
    downs, yards = situations[:, :1] == np.arange(1, 5), situations[:, 1:].astype(float)
    return np.hstack([downs, yards, np.log(yards)])


def _binary_scores(chance: pl.Series, happened: pl.Series) -> dict[str, Any]:
    """Calibration error is the mean gap between forecast and outcome over equal-width bins."""
    p, y = np.clip(chance.to_numpy(), 1e-4, 1 - 1e-4), happened.to_numpy()
    if not len(p):
        return {"rows": 0}
    gaps = np.bincount((p * _CALIBRATION_BINS).astype(int), weights=p - y)
    return {
        "rows": len(p),
        "log_loss": round(float(-np.log(np.where(y, p, 1 - p)).mean()), 4),
        "calibration_error": round(float(np.abs(gaps).sum() / len(p)), 4),
    }
