"""What the two rating papers' studies share: reading seasons, and giving out what they find."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any

import msgspec

from gainline.console import Problems, note, progress
from gainline.output_paths import make_folder
from gainline.studies.output import draw
from models.errors import UserError
from replay.releases import Releases
from replay.results.sources import Detail, read_results
from training.evaluation.estimates import rounded
from training.evaluation.text import season_spans
from training.ratings.seasons import Season, played_seasons

Findings = dict[str, Any]
_DIGITS = 6


def read_seasons(options: Namespace, detail: Detail) -> list[Season]:
    make_folder(options.out)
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
    draw(options, found)
    if options.json:
        print(msgspec.json.encode(rounded(found, _DIGITS)).decode())
    else:
        print_text(found)
