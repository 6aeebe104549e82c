"""The options of `evaluate`."""

import argparse
from pathlib import Path

from gainline.options.shared import add_models


def add_evaluate(parser: argparse.ArgumentParser) -> None:
    def seasons(text: str) -> range:
        first, dash, last = text.partition("-")
        last = first[: -len(last)] + last if dash else first
        if not all(len(year) == 4 and year.isdecimal() for year in (first, last)) or last < first:
            raise argparse.ArgumentTypeError(f"{text!r} is not like 2024 or 2021-2024")
        return range(int(first), int(last) + 1)

    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="as for replay")
    parser.add_argument(
        "--season", action="extend", default=[], type=seasons, metavar="N[-M]", help="only these"
    )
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
