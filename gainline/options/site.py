"""The options of the commands that serve the pages: `serve`, `demo` and `watch`."""

import argparse
import os
from pathlib import Path

from gainline.options.shared import (
    add_alerts,
    add_models,
    add_no_spread,
    add_record,
    add_server,
    parse_speed,
)

USUAL_PORT = 8080


def add_serve(serve: argparse.ArgumentParser) -> None:
    add_server(serve, "redis")
    serve.add_argument(
        "--mqtt",
        metavar="URL",
        default=os.environ.get("GAINLINE_MQTT"),
        help="lets the operator enter events ($GAINLINE_MQTT)",
    )
    add_alerts(serve)
    _add_site(serve, USUAL_PORT)
    serve.add_argument(
        "--journal", type=Path, metavar="FILE", help="use no servers, and keep the games here"
    )
    add_models(serve)
    add_no_spread(serve)
    add_record(serve)


def add_demo(demo: argparse.ArgumentParser) -> None:
    demo.add_argument(
        "--speed", type=parse_speed, default=30.0, help="times real time, or max (30)"
    )
    demo.add_argument("--once", action="store_true", help="exit when the games end")
    demo.add_argument("--embedded", action="store_true", help="use no servers even if installed")
    add_alerts(demo)
    add_own_site(demo)


def add_own_site(parser: argparse.ArgumentParser) -> None:
    """For a command that opens the pages itself, and so can do with any port."""
    _add_site(parser, None).add_argument("--no-browser", action="store_true", help="do not open it")


def _add_site(parser: argparse.ArgumentParser, port: int | None) -> argparse._ArgumentGroup:
    site = parser.add_argument_group("the gateway")
    usual = f"{USUAL_PORT}" if port else f"{USUAL_PORT}, or any that is free"
    site.add_argument("--port", type=int, default=port, metavar="N", help=f"({usual})")
    site.add_argument(
        "--host", default="127.0.0.1", help="0.0.0.0 opens it to the network, behind tokens"
    )
    site.add_argument("--public-url", metavar="URL", help="the address that tablets use")
    site.add_argument("--tls-cert", type=Path, metavar="FILE", help="with --tls-key, serve HTTPS")
    site.add_argument("--tls-key", type=Path, metavar="FILE")
    site.add_argument(
        "--graphics-file",
        action="append",
        default=[],
        metavar="[OUTPUT=]FILE",
        help="keep the game on air in this .json, .xml or .csv",
    )
    return site
