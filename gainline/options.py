"""Every command's options. It imports nothing heavy, so `--help` stays quick."""

import argparse
import math
import os
from pathlib import Path


def command_line() -> argparse.ArgumentParser:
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
    _add_server(worker, "mqtt")
    _add_server(worker, "redis")
    worker.add_argument("--client-id", default="gainline-worker", help="of its MQTT session")
    worker.add_argument("--ready-file", type=Path, metavar="FILE", help="made once it is ready")
    _add_models(worker)

    _add_record(worker)

    watch = command("watch", "List today's games on ESPN and follow them in the terminal.")
    _add_games(watch)
    _add_espn(watch)
    watch.add_argument("--mqtt", metavar="URL", help="with --redis, use these servers")
    watch.add_argument("--redis", metavar="URL")
    _add_models(watch)

    sources = command("feed", "Bridge a vendor's live feed to an MQTT broker.").add_subparsers(
        dest="source", required=True, metavar="SOURCE"
    )
    espn = sources.add_parser("espn", help="unofficial, polled")
    sportradar = sources.add_parser("sportradar", help="pushed; the key is in $SPORTRADAR_API_KEY")
    for source in (espn, sportradar):
        _add_games(source)
        source.add_argument("--game-as", metavar="ID", help="take over the game with this id")
        _add_server(source, "mqtt")
    _add_espn(espn)
    sportradar.add_argument("--access", choices=("trial", "production"), default="production")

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
    _add_analyze(command("analyze", "Draw the fourth-down chart."))
    _add_train(command("train", "Fit models. Needs the train extra."))
    _add_evaluate(command("evaluate", "Score the models on finished games, and against peers."))

    schema = command("schema", "Print the JSON Schema of events, frames or updates.")
    schema.add_argument("name", choices=("event", "frame", "update"))
    return parser


def _add_server(parser: argparse.ArgumentParser, name: str) -> None:
    variable = f"GAINLINE_{name.upper()}"
    fallback = f"{name}://127.0.0.1:{1883 if name == 'mqtt' else 6379}"
    default = os.environ.get(variable, fallback)
    parser.add_argument(
        f"--{name}", metavar="URL", default=default, help=f"${variable}, else {fallback}"
    )


def _add_record(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--record", type=Path, metavar="FILE", help="append what arrives, for replay"
    )


def _add_games(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("league", nargs="?", choices=("nfl", "cfb"), default="nfl")
    parser.add_argument("games", nargs="*", metavar="GAME", help="the vendor's id (every game)")
    parser.add_argument("--base-url", metavar="URL", help="in place of the vendor's own")
    _add_record(parser)


def _add_espn(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--date", metavar="YYYYMMDD", help="(today, in US Eastern time)")
    parser.add_argument("--poll-s", type=float, default=5.0, metavar="S", help="between polls (5)")


def _add_sources(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="a file, folder or archive; nfl:GAME to download; or the word samples",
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


def _add_predict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target", nargs="?", metavar="run|FILE", help="the whole run forecast, or a table to score"
    )
    ball = {
        "phase": "scrimmage, kickoff, try or toss (scrimmage)",
        "down": "1 to 4",
        "distance": "yards to a first down",
        "yards-to-goal": "1 to 99",
    }
    _add_situation(parser, ball)
    parser.add_argument("--json", action="store_true", help="print JSON, one line a situation")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write .parquet or .csv")
    _add_models(parser)


def _add_analyze(parser: argparse.ArgumentParser) -> None:
    studies = parser.add_subparsers(dest="study", required=True, metavar="STUDY")
    chart = studies.add_parser("fourth-down", help="go, punt or kick, at every spot and distance")
    _add_situation(chart, {})
    chart.add_argument("--json", action="store_true", help="print every cell as JSON")
    chart.add_argument("--out", type=Path, metavar="FILE", help="draw a .pdf, .png or .svg page")
    _add_models(chart)


def _add_situation(parser: argparse.ArgumentParser, ball: dict[str, str]) -> None:
    situation = parser.add_argument_group("one situation")
    for name, summary in {
        **ball,
        "league": "nfl or cfb (nfl)",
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


def _add_train(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", choices=("football", "college", "runs", "punts", "all"))
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="play-by-play")
    parser.add_argument("--data", type=Path, metavar="DIR", help="holds nfl/pbp/ and punts/")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for --models")
    parser.add_argument(
        "--test-from", type=int, metavar="SEASON", help="first score a fit on the seasons before it"
    )
    parser.add_argument("--no-refit", action="store_true", help="keep that fit, not one on all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--effort", type=_effort, default=1.0, metavar="X", help="scales the simulated play (1)"
    )
    parser.add_argument("--json", action="store_true", help="print the cards as JSON")


def _add_evaluate(parser: argparse.ArgumentParser) -> None:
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
    _add_models(parser)


def _add_models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--models", type=Path, metavar="DIR", help="models from `gainline train`")


def _effort(text: str) -> float:
    if not 0 < (effort := float(text)) <= 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not above 0 and at most 100")
    return effort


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
