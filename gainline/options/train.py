"""The options of `train`."""

import argparse
from pathlib import Path


def add_train(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", choices=("football", "college", "runs", "punts", "nrl", "all"))
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="play-by-play")
    parser.add_argument("--data", type=Path, metavar="DIR", help="holds nfl/pbp/ and punts/")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for --models")
    parser.add_argument(
        "--test-from", type=int, metavar="SEASON", help="first score a fit on the seasons before it"
    )
    parser.add_argument("--no-refit", action="store_true", help="keep that fit, not one on all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--effort", type=_effort, default=1.0, metavar="X", help="scales simulation or MCMC (1)"
    )
    parser.add_argument("--json", action="store_true", help="print the cards as JSON")


def _effort(text: str) -> float:
    if not 0 < (effort := float(text)) <= 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not above 0 and at most 100")
    return effort
