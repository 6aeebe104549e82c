"""One row a play: what the engine published for it, and what then happened."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from engine.events import MARKER_KINDS
from engine.positions import point_of_view
from engine.rules import REGULATION_PERIODS
from engine.scoring import ScoredStep, distributions_at, score_steps
from engine.signals import signals_of
from engine.state import GameState, Step
from models.bundle import Models
from models.football import MARGIN_CHANGES, NEXT_SCORES
from training.finished_games import FinishedGame
from training.football_examples import Future, next_score_index, states_and_futures

# The kinds of next score in the half, and their points for the side with the ball.
NEXT_SCORE_POINTS = {
    **{"touchdown": 7, "field_goal": 3, "safety": 2},
    **{"touchdown_against": -7, "field_goal_against": -3, "safety_against": -2, "none": 0},
}
NEXT_SCORE_COLUMNS = [f"next_{kind}" for kind in NEXT_SCORE_POINTS]
_KINDS = [name if name in NEXT_SCORE_POINTS else "touchdown" for name in NEXT_SCORES]
_MERGE_KINDS = np.array(_KINDS)[:, None] == np.array(list(NEXT_SCORE_POINTS))
_LATE_S, _CLOSE_POINTS = 300, 8

_AT_THE_SNAP = {
    **dict.fromkeys(("game", "play", "kind", "next_score", "advice"), pl.String),
    **dict.fromkeys(("season", "final_margin", "period", "down"), pl.Int32),
    **dict.fromkeys(("from_scrimmage", "home_attacks", "late_and_close"), pl.Boolean),
    **dict.fromkeys(("home", "away", "tie", "expected_points", "go_edge"), pl.Float64),
    # The forecast's chances that the final margin is below the real one, and no higher than it.
    **dict.fromkeys(("margin_below", "margin_up_to", *NEXT_SCORE_COLUMNS), pl.Float64),
}
_AT_THE_WHISTLE = {
    **dict.fromkeys(("next_down", "next_distance", "next_yards_to_goal"), pl.Int32),
    **dict.fromkeys(("ex_try_set", "momentum_set", "points_added"), pl.Float64),
    "touchdown": pl.Boolean,
}

IN_REGULATION = pl.col("period") <= REGULATION_PERIODS
REGULATION_SNAP = pl.col("down").is_not_null() & IN_REGULATION
NOT_TIED = pl.col("final_margin") != 0


def published(games: Iterable[FinishedGame], models: Models) -> pl.DataFrame:
    return pl.concat([published_for(game, models) for game in games], rechunk=True)


def published_for(game: FinishedGame, models: Models) -> pl.DataFrame:
    # What followed each snap, by its step, and each whistle, by its state.
    futures = {id(snap or state): future for state, future, snap in states_and_futures(game.steps)}
    scored = score_steps([(step, game.setup) for step in game.steps], models)
    rows = [_row(game, each, futures, models) for each in scored]
    snaps = [
        (row, step.before)
        for row, step in zip(rows, game.steps, strict=True)
        if "next_score" in row
    ]
    fourth_downs = [snap for snap in snaps if snap[0]["down"] == 4]
    for chosen, read in ((snaps, _distributions), (fourth_downs, _advice)):
        states = [state for _, state in chosen]
        for (row, _), more in zip(chosen, read(game, states, models), strict=False):
            row |= more
    return pl.DataFrame(rows, schema=_AT_THE_SNAP | _AT_THE_WHISTLE).with_columns(
        home_win=pl.col("home") / (pl.col("home") + pl.col("away")),
        home_won=pl.col("final_margin") > 0,
    )


def _row(
    game: FinishedGame, scored: ScoredStep, futures: dict[int, Future], models: Models
) -> dict[str, Any]:
    play, before, after = scored.step.play, scored.step.before, scored.step.after
    assert play is not None
    row: dict[str, Any] = {
        "game": game.id,
        "play": play.id,
        "kind": play.kind,
        "season": game.season,
        "final_margin": game.home_score - game.away_score,
        "period": before.period,
        "from_scrimmage": False,
    }
    if play.before is None or play.kind in MARKER_KINDS:
        return row
    signals: dict[str, Any] = signals_of(scored, models)
    chances, side = signals["win_probability"].before, point_of_view(before)
    late = before.period == REGULATION_PERIODS and before.clock_s <= _LATE_S
    row |= {
        "from_scrimmage": before.ball.stage == "scrimmage",
        "down": play.before.down,
        "home_attacks": side == "home",
        "late_and_close": late and abs(before.lead("home")) <= _CLOSE_POINTS,
        "home": chances.home,
        "away": chances.away,
        "tie": chances.tie,
        "next_down": signals["state"].down,
        "next_distance": after.ball.distance,
        "next_yards_to_goal": after.ball.yards_to_goal,
        "ex_try_set": signals["ex_try_set"].value,
        "momentum_set": signals["momentum"].set,
        "points_added": signals["ex_try_set"].points_added,
        "touchdown": futures.get(id(after), Future()).on_drive,
    }
    if scored.before and play.before.down:
        row["expected_points"] = scored.before.forecast.expected_points
        row["next_score"] = _KINDS[next_score_index(futures[id(scored.step)], side)]
    return row


def _distributions(
    game: FinishedGame, states: Sequence[GameState], models: Models
) -> Iterator[dict[str, float]]:
    if not states:
        return
    forecast = distributions_at(states, game.setup, models)
    home_margin = game.home_score - game.away_score
    changes = np.array(
        [
            (home_margin - state.lead("home")) * (1 if point_of_view(state) == "home" else -1)
            for state in states
        ]
    )[:, None]
    figures = np.column_stack(
        [
            (forecast.margin_change * (changes > MARGIN_CHANGES)).sum(axis=1),
            (forecast.margin_change * (changes >= MARGIN_CHANGES)).sum(axis=1),
            forecast.next_score @ _MERGE_KINDS,
        ]
    )
    for row in figures.tolist():
        yield dict(zip(("margin_below", "margin_up_to", *NEXT_SCORE_COLUMNS), row, strict=True))


def _advice(
    game: FinishedGame, states: Sequence[GameState], models: Models
) -> Iterator[dict[str, Any]]:
    for scored in score_steps([(Step(None, state, state), game.setup) for state in states], models):
        decision: Any = signals_of(scored, models)["decision"]
        yield {"advice": decision.advice, "go_edge": decision.go_edge}
