"""What the two rating papers' studies share: reading seasons, and giving out what they find."""

from argparse import Namespace
from collections.abc import Callable
from importlib import import_module
from typing import Any

import msgspec

from gainline.console import Problems, note, progress
from gainline.table_files import writing_to
from models.errors import UserError
from replay.releases import Releases
from replay.results.sources import Detail, read_results
from training.evaluation.estimates import rounded
from training.evaluation.text import season_spans
from training.ratings.seasons import Season, played_seasons

Findings = dict[str, Any]
_DIGITS = 6


def read_seasons(options: Namespace, detail: Detail) -> list[Season]:
    if options.plots:
        with writing_to(options.plots):
            options.plots.mkdir(parents=True, exist_ok=True)
    paths, _ = Releases(note, progress=progress).resolve(options.files)
    games = read_results(
        paths, Problems(), league=options.league, seasons=options.season, detail=detail
    )
    if not (seasons := list(played_seasons(games))):
        raise UserError("the files hold no finished game")
    return seasons


def heading(found: Findings) -> str:
    years = season_spans(filter(None, found["seasons"]))
    return f"{(found['league'] or '').upper()} {years}, {found['games']:,} games".lstrip(" ,")


def give(found: Findings, print_text: Callable[[Findings], None], options: Namespace) -> None:
    """A study's plots are the `figures` of the module named for it, which loads only if needed."""
    if options.json:
        print(msgspec.json.encode(rounded(found, _DIGITS)).decode())
    else:
        print_text(found)
    if options.plots:
        plots = import_module(f"gainline.studies.{options.study.replace('-', '_')}_plots")
        names = []
        for name, figure in plots.figures(found):
            names.append(f"{name}.png")
            with writing_to(options.plots):
                figure.savefig(options.plots / names[-1], dpi=100)
        note(f"drew {', '.join(names)} in {options.plots}")
