"""Builds the football artifact from finished games."""

from collections.abc import Callable, Sequence

from models.artifacts import Artifact, Card, pack_arrays
from models.football import NAME_OF_LEAGUE, FootballModel
from models.football_features import WIDTH
from models.play_time import PlayTime
from training.export import export_onnx
from training.finished_games import FinishedGame
from training.football_examples import training_examples
from training.football_fit import fit_weights
from training.football_network import network
from training.football_tables import fit_play_time_s, fit_try_points
from training.set_baseline import fit_set_baseline

# About five passes over the states of each game. More would learn a small set of games by heart.
STEPS_PER_GAME = 1.6
FEWEST_STEPS = 100


def training_steps(game_count: int) -> int:
    return max(round(STEPS_PER_GAME * game_count), FEWEST_STEPS)


def train_football(
    games: Sequence[FinishedGame], seed: int = 0, on_step: Callable[[], None] = lambda: None
) -> Artifact:
    play_time_s = fit_play_time_s(games)
    examples = training_examples(games, PlayTime(play_time_s.tolist()), seed)
    steps = training_steps(len(games))
    weights = fit_weights(examples, steps, seed, on_step)
    onnx_bytes = export_onnx(lambda xp, rows: network(xp, weights, rows), WIDTH)
    league = games[0].setup.league
    name, kind = NAME_OF_LEAGUE[league], "NFL" if league == "nfl" else "college"
    card = Card(
        name=name,
        trained_on=f"{len(games):,} {kind} games, as {len(examples.labels):,} states",
        seasons=sorted({game.season for game in games}),
        rebuild=f"gainline train {name} --data DIR",
        settings={"seed": seed, "steps": steps},
    )
    tables = {"play_time_s": play_time_s, "try_points": fit_try_points(games)}

    def artifact(**baseline: object) -> Artifact:
        packed = pack_arrays(**tables, **baseline)
        return Artifact(card, {f"{name}.onnx": onnx_bytes, f"{name}.npz": packed})

    # The baseline averages the network's own forecasts, so it is fitted last.
    return artifact(**fit_set_baseline(games, FootballModel(artifact())))
