"""What `feed` and `watch` share: a bridge's settings from the command line."""

import math
from argparse import Namespace
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from gainline.console import printable
from models.errors import UserError
from streams.espn.bridge import EspnSettings, follow_espn
from streams.polling.listed import ListedGame
from streams.rugby.bridge import RugbySettings, follow_rugby

# Against a vendor itself. ESPN's own cache lasts about as long.
_SHORTEST_POLL_S = 2


def common_settings(options: Namespace) -> dict[str, Any]:
    game_as = getattr(options, "game_as", None)
    if game_as and len(options.games) != 1:
        raise UserError("--game-as needs exactly one GAME")
    settings = {"league": options.league, "games": tuple(options.games), "game_as": game_as}
    return settings | ({"base_url": options.base_url} if options.base_url else {})


def polled_bridge(options: Namespace) -> Callable[..., Awaitable[None]]:
    """The league's bridge, still to be given `send` and `vouch`."""
    shortest_s = 0.001 if options.base_url else _SHORTEST_POLL_S
    if not shortest_s <= options.poll_s < math.inf:
        raise UserError(f"--poll-s must be at least {shortest_s}")
    if options.league != "nrl":
        return partial(follow_espn, _espn_settings(options), on_listed=print_games)
    if getattr(options, "date", None):
        raise UserError("rugby league is listed by round: give --round, not --date")
    listing: dict[str, Any] = {
        name: getattr(options, name, None) for name in ("season", "round", "competition")
    }
    source = getattr(options, "source", "nrl")
    settings = RugbySettings(source, poll_s=options.poll_s, **common_settings(options), **listing)
    return partial(follow_rugby, settings, on_listed=print_games)


def _espn_settings(options: Namespace) -> EspnSettings:
    if getattr(options, "round", None) or getattr(options, "season", None):
        raise UserError("--season and --round are for nrl: football is listed by --date")
    return EspnSettings(**common_settings(options), date=options.date, poll_s=options.poll_s)


def print_games(games: list[ListedGame]) -> None:
    if not games:
        print("There are no games that day. --date YYYYMMDD names another.", flush=True)
    for game in games:
        starts = f"{game.starts_at.astimezone():%a %H:%M}" if game.starts_at else ""
        sides = f"{game.away} at {game.home}"
        print(printable(f"{game.id}  {starts:<9}  {sides:<20}  {game.status}"), flush=True)
