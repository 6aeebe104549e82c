"""The options of `watch` and `feed`."""

import argparse

from gainline.options.shared import add_alerts, add_models, add_no_spread, add_record, add_server


def add_watch(watch: argparse.ArgumentParser) -> None:
    _add_games(watch)
    _add_espn(watch)
    watch.add_argument("--mqtt", metavar="URL", help="with --redis, use these servers")
    watch.add_argument("--redis", metavar="URL")
    add_models(watch)
    add_alerts(watch)
    add_no_spread(watch)


def add_feed(feed: argparse.ArgumentParser) -> None:
    sources = feed.add_subparsers(dest="source", required=True, metavar="SOURCE")
    espn = sources.add_parser("espn", help="unofficial, polled")
    sportradar = sources.add_parser("sportradar", help="pushed; the key is in $SPORTRADAR_API_KEY")
    for source in (espn, sportradar):
        _add_games(source)
        source.add_argument("--game-as", metavar="ID", help="take over the game with this id")
        add_server(source, "mqtt")
    _add_espn(espn)
    sportradar.add_argument("--access", choices=("trial", "production"), default="production")


def _add_games(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("league", nargs="?", choices=("nfl", "cfb"), default="nfl")
    parser.add_argument("games", nargs="*", metavar="GAME", help="the vendor's id (every game)")
    parser.add_argument("--base-url", metavar="URL", help="in place of the vendor's own")
    add_record(parser)


def _add_espn(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--date", metavar="YYYYMMDD", help="(today, in US Eastern time)")
    parser.add_argument("--poll-s", type=float, default=5.0, metavar="S", help="between polls (5)")
