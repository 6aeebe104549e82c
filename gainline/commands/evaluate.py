"""`gainline evaluate`: scores the models on finished games, and pairs them with peers."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from gainline.console import Problems, note, printable, progress
from gainline.output_paths import make_folder
from models.bundle import Models, load_models
from models.errors import UserError
from replay.releases import Releases
from replay.script import Script
from replay.sources import read_scripts
from training.evaluation import text
from training.evaluation.estimates import rounded
from training.evaluation.games import Selection
from training.evaluation.league import Evaluation, League
from training.evaluation.peers import read_peers
from training.evaluation.schedule import Schedule
from training.rugby.scores import evaluate_matches

_DIGITS = 6


def run(options: Namespace) -> None:
    make_folder(options.plots)
    models, problems = load_models(options.models), Problems()
    releases = Releases(note, progress=progress)
    paths, games_of = releases.resolve(options.files, options.game)
    peers = read_peers(releases.resolve(options.peer)[0], paths, problems)
    schedule = Schedule(options.schedule, problems) if options.schedule else None
    if schedule:
        peers = {name: schedule.under_both_ids(peer) for name, peer in peers.items()}
    selection = Selection(options.season, schedule, options.no_spread)
    leagues = _scored(read_scripts(paths, [], options.game, problems, games_of), selection, models)
    evaluations = {name: leagues[name].evaluate(peers, options.shared_snaps) for name in leagues}
    if selection.matches:
        evaluations["nrl"] = evaluate_matches(
            selection.matches, models.without_lines() if options.no_spread else models
        )
    for name, peer in peers.items():
        if not any(name in each.scores["peers"] for each in evaluations.values()):
            example = f": its ids are like {peer['game'][0]}" if peer.height else ""
            note(f"{name} has none of these games{example}. --schedule links ESPN's to nflverse's")
    result = {
        "models": models.id,
        "shared_snaps": options.shared_snaps,
        "left_out": dict(selection.left_out),
        "leagues": {name: each.scores for name, each in evaluations.items()},
    }
    if options.json:
        print(msgspec.json.encode(rounded(result, _DIGITS)).decode())
        for each in evaluations.values():
            if each.scores["games_in_sample"]:
                note(text.in_sample(each.scores))
    else:
        print(*map(printable, text.lines(result)), sep="\n")
    if options.plots:
        _plot(evaluations, options.plots)


def _scored(scripts: Sequence[Script], selection: Selection, models: Models) -> dict[str, League]:
    leagues: dict[str, League] = {}
    with progress("scoring", sum(script.length for script in scripts)) as advance:
        for script in scripts:
            for game in selection.games_in(script):
                name = game.setup.league
                if name not in leagues:
                    leagues[name] = League(name, models)
                leagues[name].add(game)
            advance(script.length)
    if not (leagues or selection.matches):
        raise UserError(f"there is no game to score. {text.left_out(selection.left_out)}")
    return leagues


def _plot(evaluations: Mapping[str, Evaluation], folder: Path) -> None:
    from gainline.figures import save_figures
    from training.evaluation.plots import figures

    save_figures((f for name, each in evaluations.items() for f in figures(name, each)), folder)
