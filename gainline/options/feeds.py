"""The options of `watch` and `feed`."""

import argparse
from pathlib import Path

from gainline.options.shared import (
    add_alerts,
    add_models,
    add_no_spread,
    add_optional_server,
    add_record,
    add_server,
)
from gainline.options.site import add_own_site


def add_watch(watch: argparse.ArgumentParser) -> None:
    _add_league(watch, "nfl", "cfb", "nrl")
    _add_games(watch)
    _add_espn(watch)
    _add_round(watch, season=True)
    add_optional_server(watch, "mqtt", "with --redis, use this broker")
    add_optional_server(watch, "redis", "with --mqtt, use this Redis")
    add_models(watch)
    add_alerts(watch)
    add_no_spread(watch)
    watch.add_argument(
        "--journal", type=Path, metavar="FILE", help="with no servers, keep the games in this file"
    )
    add_own_site(watch)


def add_feed(feed: argparse.ArgumentParser) -> None:
    sources = feed.add_subparsers(dest="source", required=True, metavar="SOURCE")
    espn = sources.add_parser("espn", help="unofficial, polled")
    sportradar = sources.add_parser("sportradar", help="pushed; the key is in $SPORTRADAR_API_KEY")
    nrl = sources.add_parser("nrl", help="nrl.com's match centre: unofficial, polled")
    champion = sources.add_parser("champion-data", help="the NRL from Champion Data, polled")
    for source in (espn, sportradar):
        _add_league(source, "nfl", "cfb")
    for source in (nrl, champion):
        source.set_defaults(league="nrl")
        _add_round(source, season=source is nrl)
        _add_poll(source)
    champion.add_argument("--competition", type=int, metavar="ID", help="needed without a GAME")
    for source in (espn, sportradar, nrl, champion):
        _add_games(source)
        source.add_argument("--game-as", metavar="ID", help="take over the game with this id")
        add_server(source, "mqtt")
    _add_espn(espn)
    sportradar.add_argument("--access", choices=("trial", "production"), default="production")


def _add_league(parser: argparse.ArgumentParser, *leagues: str) -> None:
    parser.add_argument("league", nargs="?", choices=leagues, default="nfl")


def _add_round(parser: argparse.ArgumentParser, season: bool) -> None:
    parser.add_argument("--round", type=int, metavar="N", help="of the NRL (the present one)")
    if season:
        parser.add_argument("--season", type=int, metavar="YEAR", help="of that round (this one)")


def _add_games(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="*", metavar="GAME", help="the vendor's id (every game)")
    parser.add_argument("--base-url", metavar="URL", help="in place of the vendor's own")
    add_record(parser)


def _add_espn(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--date", metavar="YYYYMMDD", help="(today, in US Eastern time)")
    _add_poll(parser)


def _add_poll(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--poll-s", type=float, default=5.0, metavar="S", help="between polls (5)")
