"""`gainline train`: fits models into a folder that `--models` can name."""

import gc
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from gainline.console import Problems, note, progress
from gainline.output_paths import make_folder
from gainline.training_input import IN_DATA_FOLDER, play_by_play, require_train_extra
from models.artifacts import Artifact
from models.bundle import load_models
from models.errors import UserError

if TYPE_CHECKING:
    from training.finished_games import FinishedGame


def run(options: Namespace) -> None:
    require_train_extra("training")
    if options.no_refit and not options.test_from:
        raise UserError("--no-refit goes with --test-from")
    trainers: dict[str, Callable[[Namespace], Artifact]] = {
        "football": partial(_football, "nfl"),
        "college": partial(_football, "cfb"),
        "runs": _runs,
        "punts": _punts,
        "nrl": _rugby,
    }
    has_rugby = options.data and not options.files and any(options.data.glob(IN_DATA_FOLDER["nrl"]))
    if options.model == "all" and not has_rugby:
        del trainers["nrl"]
    make_folder(options.out)
    for name in trainers if options.model == "all" else [options.model]:
        artifact = trainers[name](options)
        artifact.save(options.out)
        if options.json:
            print(msgspec.json.encode(artifact.card).decode())
        else:
            print(f"{name}: trained on {artifact.card.trained_on}; saved in {options.out}")
            if artifact.card.scores:
                print(msgspec.json.format(msgspec.json.encode(artifact.card.scores)).decode())


def _football(league: str, options: Namespace) -> Artifact:
    from training.finished_games import finished_games
    from training.football_scores import football_scores

    paths, games, problems = play_by_play(options, league), list["FinishedGame"](), Problems()
    with progress("reading", len(paths), always=True) as advance:
        for path in paths:
            games += finished_games([path], problems, league)
            gc.freeze()
            advance(1)
    if not games:
        raise UserError(f"the files hold no finished {league} game")
    if options.test_from is None:
        return _fit_football(games, options)
    train = [game for game in games if game.season < options.test_from]
    test = [game for game in games if game.season >= options.test_from]
    if not train or not test:
        raise UserError(f"--test-from needs games both before {options.test_from} and from it on")
    held_out = _fit_football(train, options)
    scores = football_scores(train, test, load_models(None, held_out))
    artifact = held_out if options.no_refit else _fit_football(games, options)
    artifact.card.scores = scores
    artifact.card.rebuild += f" --test-from {options.test_from}" + " --no-refit" * options.no_refit
    return artifact


def _fit_football(games: list["FinishedGame"], options: Namespace) -> Artifact:
    from training.football import train_football

    with progress(f"fitting {len(games):,} games", 1, always=True) as advance:
        return train_football(games, options.seed, options.effort, advance)


def _runs(options: Namespace) -> Artifact:
    from training.runs.fit import train_runs
    from training.runs.plays import ordinary_runs

    runs = ordinary_runs(play_by_play(options, "nfl"), Problems())
    with progress(f"fitting {runs.height:,} runs", 1, always=True):
        return train_runs(
            runs,
            note,
            test_from=options.test_from,
            refit=not options.no_refit,
            seed=options.seed,
            effort=options.effort,
        )


def _punts(options: Namespace) -> Artifact:
    from training.punts.model import train_punts

    if options.data is None:
        raise UserError("the punt model needs --data DIR, with the Big Data Bowl's files in punts/")
    return train_punts(options.data, Problems())


def _rugby(options: Namespace) -> Artifact:
    from gainline.rugby.train import train

    return train(play_by_play(options, "nrl"), options)
