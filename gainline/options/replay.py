"""The options of `replay` and `convert`."""

import argparse
import os
from pathlib import Path

from gainline.options.shared import (
    add_alerts,
    add_models,
    add_no_spread,
    add_optional_server,
    parse_speed,
)


def add_replay(replay: argparse.ArgumentParser) -> None:
    _add_sources(replay)
    replay.add_argument(
        "--speed",
        type=parse_speed,
        default=argparse.SUPPRESS,
        help="times real time, or max (1 with --mqtt, else max)",
    )
    add_optional_server(replay, "mqtt", "publish the events to this broker")
    replay.add_argument("--json", action="store_true", help="print every update, one a line")
    replay.add_argument("--out", type=Path, metavar="FILE", help="write .parquet or .csv")
    replay.add_argument("--report", type=Path, metavar="FILE", help="write the dashboard as .html")
    replay.add_argument("--game-as", metavar="ID", help="give the game this id instead")
    replay.add_argument("--run", metavar="ID", help="the run's id (a new one each time)")
    add_models(replay)
    add_alerts(replay)
    add_no_spread(replay)


def add_convert(convert: argparse.ArgumentParser) -> None:
    _add_sources(convert)
    convert.add_argument("--run", metavar="ID", default="converted", help="the run's id")


def _add_sources(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="a file, folder or archive; nfl:GAME to download; samples, nrl-sample, nrl-season",
    )
    parser.add_argument(
        "--from", dest="seek", metavar="TIME", help='start the pace at a time such as "Q3 7:30"'
    )
    parser.add_argument(
        "--faults",
        nargs="?",
        const="all",
        metavar="KINDS",
        help="rehearse with some of repeats,reordering,gaps,edits,stalls (all)",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the faults")
    parser.add_argument(
        "--base-url",
        metavar="URL",
        default=os.environ.get("GAINLINE_NFLVERSE_URL"),
        help="where nfl:GAME is downloaded from, in place of nflverse's releases",
    )
    parser.add_argument("--game", action="append", default=[], metavar="ID", help="only this game")
    parser.add_argument(
        "--tracking", action="append", default=[], type=Path, metavar="FILE", help="its frames"
    )
