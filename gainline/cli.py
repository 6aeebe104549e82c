"""Parses the command line and hands over to one module of `gainline.commands`."""

import argparse
import math
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from gainline.console import note, start_logging
from models.errors import UserError

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    start_logging()
    try:
        import_module(f"gainline.commands.{options.command}").run(options)
        sys.stdout.flush()
    except UserError as error:
        note(str(error))
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # The reader has what it wanted, as with `| head`. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gainline", description="Live in-game analytics: MQTT in, Redis out."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    demo = command("demo", "Play the sample games live in the terminal.")
    demo.add_argument("--speed", type=_speed, default=30.0, help="times real time, or max (30)")
    demo.add_argument("--once", action="store_true", help="exit when the games end")
    demo.add_argument("--embedded", action="store_true", help="use no servers even if installed")

    worker = command("run", "Run the worker: events in from MQTT, updates out on Redis.")
    for name, port in (("mqtt", 1883), ("redis", 6379)):
        variable, fallback = f"GAINLINE_{name.upper()}", f"{name}://127.0.0.1:{port}"
        default = os.environ.get(variable, fallback)
        worker.add_argument(
            f"--{name}", metavar="URL", default=default, help=f"${variable}, else {fallback}"
        )
    worker.add_argument("--client-id", default="gainline-worker", help="of its MQTT session")
    worker.add_argument("--ready-file", type=Path, metavar="FILE", help="made once it is ready")
    _add_models(worker)

    replay = command("replay", "Replay past games, in process or to an MQTT broker.")
    _add_sources(replay)
    replay.add_argument(
        "--speed",
        type=_speed,
        default=argparse.SUPPRESS,
        help="times real time, or max (1 with --mqtt, else max)",
    )
    replay.add_argument("--mqtt", metavar="URL", help="publish the events to this broker")
    replay.add_argument("--json", action="store_true", help="print every update, one a line")
    replay.add_argument("--out", type=Path, metavar="FILE", help="write .parquet or .csv")
    replay.add_argument("--game-as", metavar="ID", help="give the game this id instead")
    replay.add_argument("--run", metavar="ID", help="the run's id (a new one each time)")
    _add_models(replay)

    convert = command("convert", "Print past games as MQTT messages, one a line.")
    _add_sources(convert)
    convert.add_argument("--run", metavar="ID", default="converted", help="the run's id")

    _add_predict(command("predict", "Score one situation, or a file of them."))
    _add_train(command("train", "Fit models. Needs the train extra."))

    schema = command("schema", "Print the JSON Schema of events, frames or updates.")
    schema.add_argument("name", choices=("event", "frame", "update"))
    return parser


def _add_sources(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="play-by-play, tracking or messages; or the word samples",
    )
    parser.add_argument("--game", action="append", default=[], metavar="ID", help="only this game")
    parser.add_argument(
        "--tracking", action="append", default=[], type=Path, metavar="FILE", help="its frames"
    )


def _add_predict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target", nargs="?", metavar="run|FILE", help="the whole run forecast, or a table to score"
    )
    situation = parser.add_argument_group("one situation")
    for name, summary in {
        "down": "1 to 4",
        "distance": "yards to a first down",
        "yards-to-goal": "1 to 99",
        "period": "1 to 4, 5 for overtime (1)",
        "clock": "left in the period, as M:SS or seconds (15:00)",
        "possession": "home or away (home)",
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
    parser.add_argument("--json", action="store_true", help="print JSON, one line a situation")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write .parquet or .csv")
    _add_models(parser)


def _add_train(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", choices=("football", "runs", "punts", "all"))
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="play-by-play")
    parser.add_argument("--data", type=Path, metavar="DIR", help="holds nfl/pbp/ and punts/")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for --models")
    parser.add_argument(
        "--test-from", type=int, metavar="SEASON", help="first score a fit on the seasons before it"
    )
    parser.add_argument("--no-refit", action="store_true", help="keep that fit, not one on all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print the cards as JSON")


def _add_models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--models", type=Path, metavar="DIR", help="models from `gainline train`")


def _speed(text: str) -> float | None:
    if text.lower() == "max":
        return None
    try:
        speed = float(text.lower().removesuffix("x"))
    except ValueError:
        speed = math.nan
    if not 0 < speed < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a positive number nor max")
    return speed
