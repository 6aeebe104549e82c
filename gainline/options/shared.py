"""Options that several commands take."""

import argparse
import math
import os
from pathlib import Path

_LOCAL_URLS = {"mqtt": "mqtt://127.0.0.1:1883", "redis": "redis://127.0.0.1:6379"}


def add_server(parser: argparse.ArgumentParser, name: str) -> None:
    summary = f"$GAINLINE_{name.upper()}, else {_LOCAL_URLS[name]}"
    parser.add_argument(f"--{name}", metavar="URL", default=_default_url(name), help=summary)


def add_optional_server(parser: argparse.ArgumentParser, name: str, summary: str) -> None:
    """With no URL after it, the variable gives one, which keeps its password out of `ps`."""
    variable = f"GAINLINE_{name.upper()}"
    parser.add_argument(
        f"--{name}",
        metavar="URL",
        nargs="?",
        const=_default_url(name),
        help=f"{summary} (with no URL, ${variable})",
    )


def _default_url(name: str) -> str:
    return os.environ.get(f"GAINLINE_{name.upper()}", _LOCAL_URLS[name])


def add_record(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--record", type=Path, metavar="FILE", help="append what arrives, for replay"
    )


def add_situation(parser: argparse.ArgumentParser, ball: dict[str, str]) -> None:
    situation = parser.add_argument_group("one situation")
    for name, summary in {
        **ball,
        "league": "nfl, cfb or nrl (nfl)",
        "period": "1 to 4, 5 for overtime (1)",
        "clock": "left in the period, as M:SS or seconds (15:00)",
        "possession": "home or away: the side that snaps or kicks (home)",
        "home-score": "(0)",
        "away-score": "(0)",
        "home-timeouts": "(unknown)",
        "away-timeouts": "(unknown)",
        "spread": "positive when home is favoured (none)",
        "total": "the expected total of points (none)",
        "season": "whose rules apply (the latest)",
        "opening-receiver": "home or away (unknown)",
        "overtime-possession": "1 for the first of overtime, and so on",
    }.items():
        situation.add_argument(f"--{name}", metavar="X", help=summary)
    for name in ("postseason", "neutral-site"):
        situation.add_argument(f"--{name}", action="store_true", default=None)


def add_models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--models", type=Path, metavar="DIR", help="models from `gainline train`")


def add_alerts(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--alerts", type=Path, metavar="FILE", help="TOML that changes the rules of alerts"
    )


def add_no_spread(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-spread", action="store_true", help="ignore betting lines, and start from ratings"
    )


def add_seasons(parser: argparse.ArgumentParser) -> None:
    def seasons(text: str) -> range:
        first, dash, last = text.partition("-")
        last = first[: -len(last)] + last if dash else first
        if not all(len(year) == 4 and year.isdecimal() for year in (first, last)) or last < first:
            raise argparse.ArgumentTypeError(f"{text!r} is not like 2024 or 2021-2024")
        return range(int(first), int(last) + 1)

    parser.add_argument(
        "--season", action="extend", default=[], type=seasons, metavar="N[-M]", help="only these"
    )


def parse_speed(text: str) -> float | None:
    if text.lower() == "max":
        return None
    try:
        speed = float(text.lower().removesuffix("x"))
    except ValueError:
        speed = math.nan
    if not 0 < speed < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a positive number nor max")
    return speed
