"""The options of `predict`."""

import argparse
from pathlib import Path

from gainline.options.rugby import add_rugby_situation
from gainline.options.shared import add_models, add_situation


def add_predict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target", nargs="?", metavar="run|FILE", help="the whole run forecast, or a table to score"
    )
    ball = {
        "phase": "scrimmage, kickoff, try or toss (scrimmage)",
        "down": "1 to 4",
        "distance": "yards to a first down",
        "yards-to-goal": "1 to 99",
    }
    add_situation(parser, ball)
    add_rugby_situation(parser)
    run = parser.add_argument_group("predict run")
    run.add_argument("--team", help="the NFL team with the ball, as of --season (the league)")
    run.add_argument(
        "--coefficients", type=str.lower, choices=("fitted", "paper"), help="whose values (fitted)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, one line a situation")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write .parquet or .csv")
    add_models(parser)
