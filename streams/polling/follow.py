"""Follows many games of one vendor at once, each to its end."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from engine.wire import RefusedError, game_key
from models.errors import UserError
from streams.documents import Send
from streams.heartbeats import Vouch
from streams.polling.listed import ListedGame
from streams.polling.poller import GamePoller
from streams.polling.site import PolledSite

_RELIST_EVERY_POLLS = 60
_LONGEST_POLL_S = 3600


def check_polling(
    league: str, base_url: str, poll_s: float, games: Sequence[str], game_as: str | None
) -> None:
    if not base_url.lower().startswith(("http://", "https://")):
        raise UserError("the base URL must start with http:// or https://")
    if not 0 < poll_s <= _LONGEST_POLL_S:
        raise UserError(f"--poll-s must be above 0 and at most {_LONGEST_POLL_S}")
    if game_as is not None:
        if len(games) != 1:
            raise UserError("--game-as renames one game: name exactly one")
        try:
            game_key(league, game_as)
        except RefusedError as error:
            raise UserError(f"--game-as: {error}") from error


async def follow_games(
    site: PolledSite,
    games: list[ListedGame],
    relist: Callable[[], Awaitable[list[ListedGame]]] | None,
    game_as: str | None,
    send: Send,
    on_listed: Callable[[list[ListedGame]], None],
    vouch: Vouch,
) -> None:
    """With `relist`, games that are listed later are followed too."""
    on_listed(games)
    pollers: dict[str, GamePoller] = {}
    tasks: set[asyncio.Task[None]] = set()

    def start(games: list[ListedGame]) -> None:
        for index, game in enumerate(games):
            pollers[game.id] = GamePoller(site, game, send, game_as, vouch)
            tasks.add(asyncio.create_task(pollers[game.id].follow(index / len(games))))

    try:
        start(games)
        while tasks:
            done, _ = await asyncio.wait(tasks, timeout=_RELIST_EVERY_POLLS * site.poll_s)
            tasks -= done
            for task in done:
                task.result()
            if tasks and relist:
                listed = await relist()
                for game in listed:
                    if game.id in pollers:
                        pollers[game.id].relist(game)
                if added := [game for game in listed if game.id not in pollers]:
                    on_listed(added)
                    start(added)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
