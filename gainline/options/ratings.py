"""The options of `ratings`, and of the two rating papers' studies."""

import argparse
import math
from collections.abc import Callable, Sequence
from pathlib import Path

from gainline.options.shared import add_seasons
from models.ratings.statistics import FEATURES, INPUTS, RESPONSES

METHODS = ("keener", "massey", "offense-defense", "markov", "complementary", "live")


def add_ratings(parser: argparse.ArgumentParser) -> None:
    _add_results(parser)
    parser.add_argument("--method", type=_method, choices=METHODS, help="(massey)")
    parser.add_argument("--season", type=int, metavar="N", help="the latest with a result")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write a .csv or .parquet table")
    parser.add_argument_group("keener, massey, offense-defense and markov").add_argument(
        "--stat",
        action="append",
        type=_weighted,
        metavar="NAME[=WEIGHT]",
        help=f"{', '.join(INPUTS)} (score). markov mixes several",
    )
    adjusted = parser.add_argument_group("complementary")
    adjusted.add_argument("--response", type=_one_of(RESPONSES), choices=RESPONSES, help="(points)")
    adjusted.add_argument(
        "--feature",
        action="append",
        type=_one_of(("none", *FEATURES)),
        metavar="NAME",
        help="adjust for these, or none, in place of the paper's choice",
    )
    adjusted.add_argument("--linear", action="store_true", help="straight lines, not splines")
    live = parser.add_argument_group("the engine's own ratings, which --method live shows")
    live.add_argument("--models", type=Path, metavar="DIR", help="from an earlier --refresh")
    live.add_argument("--refresh", type=Path, metavar="DIR", help="add the results, for --models")
    live.add_argument("--from-scratch", action="store_true", help="use only these files")
    live.add_argument(
        "--tune-before", type=int, metavar="SEASON", help="choose settings on the seasons before it"
    )


def add_rush_pass(parser: argparse.ArgumentParser) -> None:
    _add_results(parser)
    add_seasons(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="draw the figures, as PNG")


def add_complementary(parser: argparse.ArgumentParser) -> None:
    add_rush_pass(parser)
    parser.add_argument(
        "--response",
        action="append",
        type=_one_of(("all", *RESPONSES)),
        metavar="NAME",
        help=f"{', '.join(RESPONSES)} or all (points)",
    )
    parser.add_argument(
        "--repeats", type=int, choices=range(11), default=5, metavar="N", help="of 20-fold CV (5)"
    )


def _add_results(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="schedules, box scores or play-by-play"
    )
    parser.add_argument(
        "--league", type=str.lower, choices=("nfl", "cfb", "nrl"), help="if the teams do not tell"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _method(text: str) -> str:
    return text.lower().replace("_", "-").replace("ence", "ense")


def _one_of(names: Sequence[str]) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if (name := text.lower().replace("-", "_")) not in names:
            raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(names)}")
        return name

    return parse


def _weighted(text: str) -> tuple[str, float]:
    name, _, written = text.partition("=")
    try:
        weight = float(written or 1)
    except ValueError:
        weight = math.nan
    if not 0 < weight < 1e9:
        raise argparse.ArgumentTypeError(f"the weight in {text!r} is not a positive number")
    return _one_of(INPUTS)(name), weight
