"""The options of `analyze punts`."""

import argparse
import re
from pathlib import Path


def add_punts_study(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="holds punts/")
    parser.add_argument(
        "--play",
        type=_play,
        action="append",
        default=[],
        metavar="GAME:PLAY",
        help="a punt to map, by gameId and playId (the paper's, and one with frames)",
    )
    parser.add_argument("--json", action="store_true", help="print every table as JSON")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write CSV tables and PNG plots")


def _play(text: str) -> tuple[int, int]:
    if not (ids := re.fullmatch(r"(\d{1,15}):(\d{1,15})", text.strip())):
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not written like 2019100606:3010")
    return int(ids[1]), int(ids[2])
