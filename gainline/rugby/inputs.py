"""The matches in a user's files that have ended or have tackles, for `train` and `analyze`."""

from collections.abc import Collection, Sequence
from pathlib import Path

from gainline.console import Problems, note, progress
from models.errors import UserError
from replay.sources import read_scripts
from training.evaluation import text
from training.evaluation.games import Selection
from training.rugby.matches import Match


def read_matches(paths: Sequence[Path], seasons: Collection[int] = ()) -> list[Match]:
    scripts, others = read_scripts(paths, [], [], Problems()), 0
    selection = Selection(seasons, wants_any_tackles=True)
    with progress("reading", sum(script.length for script in scripts)) as advance:
        for script in scripts:
            others += sum(1 for _ in selection.games_in(script))
            advance(script.length)
    if others:
        note(f"{others:,} games of football are left out")
    if selection.left_out:
        note(text.left_out(selection.left_out))
    if not selection.matches:
        raise UserError("the files hold no finished match of rugby league")
    return selection.matches
