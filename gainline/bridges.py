"""What `feed` and `watch` share: a bridge's settings from the command line."""

import math
from argparse import Namespace
from datetime import date
from typing import Any

from gainline.console import printable
from models.errors import UserError
from streams.espn.bridge import EspnSettings
from streams.espn.scoreboard import ListedGame

# Against ESPN itself, whose own cache lasts about as long.
_SHORTEST_POLL_S = 2


def common_settings(options: Namespace) -> dict[str, Any]:
    game_as = getattr(options, "game_as", None)
    if game_as and len(options.games) != 1:
        raise UserError("--game-as needs exactly one GAME")
    settings = {"league": options.league, "games": tuple(options.games), "game_as": game_as}
    return settings | ({"base_url": options.base_url} if options.base_url else {})


def espn_settings(options: Namespace) -> EspnSettings:
    shortest_s = 0.001 if options.base_url else _SHORTEST_POLL_S
    if not shortest_s <= options.poll_s < math.inf:
        raise UserError(f"--poll-s must be at least {shortest_s}")
    try:
        day = options.date and date.fromisoformat(options.date).strftime("%Y%m%d")
    except ValueError as error:
        raise UserError(f"--date is written as 20250907, not {options.date!r}") from error
    return EspnSettings(**common_settings(options), date=day, poll_s=options.poll_s)


def print_games(games: list[ListedGame]) -> None:
    if not games:
        print("There are no games that day. --date YYYYMMDD names another.", flush=True)
    for game in games:
        starts = f"{game.starts_at.astimezone():%a %H:%M}" if game.starts_at else ""
        sides = f"{game.away} at {game.home}"
        print(printable(f"{game.id}  {starts:<9}  {sides:<20}  {game.status}"), flush=True)
