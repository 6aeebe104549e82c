"""The options of `evaluate`."""

import argparse
from pathlib import Path

from gainline.options.shared import add_models, add_seasons


def add_evaluate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="as for replay")
    add_seasons(parser)
    parser.add_argument("--game", action="append", default=[], metavar="ID", help="only this game")
    parser.add_argument(
        "--peer", action="append", default=[], type=Path, metavar="FILE", help="its predictions"
    )
    parser.add_argument(
        "--shared-snaps", action="store_true", help="pair win chances only where all peers have one"
    )
    parser.add_argument(
        "--schedule", type=Path, metavar="FILE", help="nflverse's: links ESPN's ids, and adds lines"
    )
    parser.add_argument("--no-spread", action="store_true", help="hide the spread and the total")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    parser.add_argument("--plots", type=Path, metavar="DIR", help="draw calibration, as PNG")
    add_models(parser)
