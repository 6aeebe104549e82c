"""The options of `run` and `doctor`."""

import argparse
import math
from pathlib import Path

from gainline.options.shared import add_alerts, add_models, add_no_spread, add_record, add_server


def add_run(worker: argparse.ArgumentParser) -> None:
    add_server(worker, "mqtt")
    add_server(worker, "redis")
    worker.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="LEAGUE[/GAME]",
        help="take these games alone; repeat it, or use commas (every game)",
    )
    worker.add_argument("--client-id", default="gainline-worker", help="of its MQTT session")
    worker.add_argument(
        "--keep-days",
        type=_days,
        default=7.0,
        metavar="N",
        help="in Redis, after a finished game's last event; or forever (7)",
    )
    worker.add_argument(
        "--max-games", type=_count, default=1000, metavar="N", help="live at once (1000)"
    )
    worker.add_argument("--port", type=int, metavar="N", help="serve /healthz and /metrics")
    worker.add_argument("--host", default="127.0.0.1", help="for --port (127.0.0.1)")
    worker.add_argument("--ready-file", type=Path, metavar="FILE", help="there while it is at work")
    add_models(worker)
    add_alerts(worker)
    add_no_spread(worker)
    add_record(worker)


def add_doctor(doctor: argparse.ArgumentParser) -> None:
    add_server(doctor, "mqtt")
    add_server(doctor, "redis")
    doctor.add_argument("--gateway", metavar="URL", help="check `gainline serve` there too")
    doctor.add_argument("--json", action="store_true", help="print the findings as JSON")
    add_models(doctor)


def _days(text: str) -> float:
    try:
        days = math.inf if text.lower() == "forever" else float(text)
    except ValueError:
        days = math.nan
    if not (0 < days <= 36_500 or days == math.inf):
        raise argparse.ArgumentTypeError(f"{text!r} is neither 0 < days <= 36500 nor forever")
    return days


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
