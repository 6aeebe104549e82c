"""Builds a football artifact from finished games."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from math import sqrt

import numpy as np

from models.artifacts import NEWEST_FORMAT, Artifact, Card, pack_arrays
from models.football import NAME_OF_LEAGUE, FootballModel
from models.football_features import WIDTH
from models.play_time import PlayTime
from models.position import FIELDS, KICKOFF, Position
from training.calibration import fit_calibration
from training.export import export_onnx
from training.finished_games import FinishedGame
from training.football_examples import (
    SIMULATED,
    Examples,
    Labelled,
    real_examples,
    training_examples,
)
from training.football_fit import fit_weights
from training.football_network import network
from training.football_tables import fit_play_time_s, fit_run_weight, fit_try_points
from training.result_fit import Results, fit_result, results_of
from training.result_network import CORRECTIONS, result_chances
from training.set_baseline import fit_set_baseline
from training.simulation.examples import simulated_examples
from training.simulation.observed import observe
from training.simulation.play_fit import fit_plays
from training.simulation.simulator import Simulator
from training.simulation.starts import Starts
from training.simulation.tables import fit_tables
from training.stored_weights import WEIGHTS_FILE, packed_weights, shipped_nfl_weights

# About five passes over the states of each game. More would learn a small set of games by heart.
_STEPS_PER_GAME = 1.6
_FEWEST_STEPS = 100
# Simulated play cannot be learnt by heart, so even a few games are worth many rounds of it.
_ROUNDS_PER_ROOT_GAME = 7
_SIMULATED_OVERTIMES_PER_GAME, _SIMULATED_KICKOFFS_PER_GAME = 12, 4

Progress = Callable[[float], None]


def train_football(
    games: Sequence[FinishedGame],
    seed: int = 0,
    effort: float = 1.0,
    advance: Progress = lambda share: None,
) -> Artifact:
    """`advance` is told of each share of the work that is done."""
    league, seasons = games[0].setup.league, sorted({game.season for game in games})
    name, kind = NAME_OF_LEAGUE[league], "NFL" if league == "nfl" else "college"
    steps = max(round(_STEPS_PER_GAME * len(games)), _FEWEST_STEPS)
    rounds = max(round(_ROUNDS_PER_ROOT_GAME * sqrt(len(games)) * effort), 1)
    # Few college feeds have a true clock, so college starts from how the NFL plays a finish.
    parent = shipped_nfl_weights() if league == "cfb" else {}

    observed = observe(games)
    tables = fit_tables(observed, np.arange(seasons[0], seasons[-1] + 1))
    plays = fit_plays(observed, steps, seed, parent.get("plays"))

    def simulation() -> tuple[Simulator, Starts]:
        return Simulator(plays, tables, seed), Starts(observed.rows, league, seasons, seed)

    advance(0.1)

    play_time_s = fit_play_time_s(games)
    parts = chain(map(real_examples, games), _unplayed(*simulation(), games))
    examples = training_examples(parts, PlayTime(play_time_s.tolist()), seed)
    shapes = fit_weights(examples, steps, seed, lambda: advance(0.2 / steps))
    real = _real_results(examples)
    result = fit_result(
        *simulation(), real, rounds, seed, lambda: advance(0.7 / rounds), parent.get("result")
    )
    spread_scale, corrections = fit_calibration(result, real, len(games), seed)

    files = {
        f"{name}.onnx": export_onnx(lambda xp, rows: network(xp, shapes, rows), WIDTH),
        f"{name}_result.onnx": export_onnx(
            lambda xp, rows: {"result": result_chances(xp, result, rows, corrections)}, len(FIELDS)
        ),
    }
    if league == "nfl":
        files[WEIGHTS_FILE] = packed_weights(plays=plays, result=result)
    tables |= {
        "spread_scale": spread_scale,
        "play_time_s": play_time_s,
        "try_points": fit_try_points(games),
        "run_weight": fit_run_weight(games),
    }
    card = Card(
        format=NEWEST_FORMAT,
        name=name,
        trained_on=f"{len(games):,} {kind} games, and play simulated from them",
        seasons=seasons,
        rebuild=f"gainline train {name} --data DIR" + f" --effort {effort:g}" * (effort != 1),
        settings={"seed": seed, "steps": steps, "rounds": rounds, "spread_scale": spread_scale}
        | {
            each.name: round(value, 4)
            for each, value in zip(CORRECTIONS, corrections.tolist(), strict=True)
        },
    )

    def artifact(**baseline: object) -> Artifact:
        return Artifact(card, files | {f"{name}.npz": pack_arrays(**tables, **baseline)})

    # The baseline averages the network's own forecasts, so it is fitted last.
    return artifact(**fit_set_baseline(games, FootballModel(artifact())))


def _unplayed(
    simulator: Simulator, starts: Starts, games: Sequence[FinishedGame]
) -> Iterator[Labelled]:
    overtimes = starts.overtime(_SIMULATED_OVERTIMES_PER_GAME * len(games))
    yield simulated_examples(simulator, overtimes, warm_up=True)
    seen = {game.setup.rules.touchback_yards_to_goal for game in games}
    kickoffs = starts.kickoffs_under_new_rules(_SIMULATED_KICKOFFS_PER_GAME * len(games), seen)
    if len(kickoffs):
        yield simulated_examples(simulator, kickoffs, warm_up=False)


def _real_results(examples: Examples) -> Results:
    now, (change, _, yards, _) = Position(*examples.positions.T), examples.labels.T
    real = (now.stage <= KICKOFF) & (yards != SIMULATED)
    return Results(examples.positions[real], results_of(now.lead + change)[real])
