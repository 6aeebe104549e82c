"""The options of `analyze runs`."""

import argparse
from pathlib import Path

from gainline.options.shared import add_models, add_seasons


def add_runs_study(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="nflverse play-by-play, or nfl:SEASON"
    )
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="holds nfl/pbp/; takes 2017-2018 unless --season"
    )
    add_seasons(parser)
    parser.add_argument(
        "--team", action="append", default=[], help="one of the teams to plot (the NFC West)"
    )
    parser.add_argument("--json", action="store_true", help="print every table as JSON")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write CSV tables and PNG plots")
    add_models(parser)
