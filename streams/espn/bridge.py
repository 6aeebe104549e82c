"""Finds a day's games on ESPN, or the games that were named, and follows them all to their end."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from engine.wire import RefusedError, game_key
from models.errors import UserError
from streams.documents import DocumentError, Send
from streams.espn.poller import GamePoller
from streams.espn.scoreboard import ListedGame, eastern_day, games_of_day, read_header
from streams.espn.site import LEAGUE_PATHS, EspnSite, backoff_polls
from streams.heartbeats import Vouch, no_heartbeats
from streams.http import FetchError, new_session

__all__ = ["DEFAULT_BASE_URL", "EspnSettings", "ListedGame", "follow_espn"]

DEFAULT_BASE_URL = "https://site.api.espn.com/apis/site/v2/sports/football"
_RELIST_EVERY_POLLS = 60
# One refusal may be a cache's hiccup.
_REFUSALS_TO_BELIEVE = 3
_NOT_FOUND = (400, 404)
_LONGEST_POLL_S = 3600


@dataclass(frozen=True)
class EspnSettings:
    league: str
    base_url: str = DEFAULT_BASE_URL
    # ESPN's ids, or the codes of teams that play that day. Empty for all of the day's games.
    games: tuple[str, ...] = ()
    date: str | None = None
    game_as: str | None = None
    poll_s: float = 5

    def __post_init__(self) -> None:
        if self.league not in LEAGUE_PATHS:
            raise UserError(f"ESPN's leagues are nfl and cfb, not {self.league!r}")
        if not self.base_url.lower().startswith(("http://", "https://")):
            raise UserError("the base URL must start with http:// or https://")
        if not 0 < self.poll_s <= _LONGEST_POLL_S:
            raise UserError(f"--poll-s must be above 0 and at most {_LONGEST_POLL_S}")
        if self.date is not None:
            _day_in(self.date)
        if self.game_as is not None:
            if len(self.games) != 1:
                raise UserError("--game-as renames one game: name exactly one")
            try:
                game_key(self.league, self.game_as)
            except RefusedError as error:
                raise UserError(f"--game-as: {error}") from error


async def follow_espn(
    settings: EspnSettings,
    send: Send,
    on_listed: Callable[[list[ListedGame]], None] = lambda games: None,
    vouch: Vouch = no_heartbeats,
) -> None:
    """Calls `on_listed` before it sends anything, and again with any games that are added later."""
    day = _day_in(settings.date) if settings.date else eastern_day(datetime.now(UTC))
    async with new_session() as session:
        site = EspnSite(session, settings.base_url, settings.league, settings.poll_s)
        schedule = _Schedule(site, day, is_today=settings.date is None)
        games = await (schedule.named(settings.games) if settings.games else schedule.first())
        on_listed(games)
        pollers: dict[str, GamePoller] = {}
        tasks: set[asyncio.Task[None]] = set()

        def start(games: list[ListedGame]) -> None:
            for index, game in enumerate(games):
                pollers[game.id] = GamePoller(site, game, send, settings.game_as, vouch)
                tasks.add(asyncio.create_task(pollers[game.id].follow(index / len(games))))

        try:
            start(games)
            while tasks:
                done, _ = await asyncio.wait(tasks, timeout=_RELIST_EVERY_POLLS * site.poll_s)
                tasks -= done
                for task in done:
                    task.result()
                if tasks and not settings.games:
                    listed = await schedule.again()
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


@dataclass(frozen=True)
class _Schedule:
    site: EspnSite
    day: date
    is_today: bool

    async def first(self) -> list[ListedGame]:
        """Waits out an outage, but not a server that keeps turning us away."""
        refusals = failures = 0
        while True:
            try:
                return await self._read()
            except (FetchError, DocumentError) as error:
                refusals = refusals + 1 if _is_refusal(error) else 0
                if refusals == _REFUSALS_TO_BELIEVE:
                    raise UserError(f"ESPN's scoreboard cannot be read: {error}") from error
                self._report(error)
            failures += 1
            await self.site.wait(backoff_polls(failures))

    async def again(self) -> list[ListedGame]:
        try:
            return await self._read()
        except (FetchError, DocumentError) as error:
            self._report(error)
            return []

    async def named(self, names: tuple[str, ...]) -> list[ListedGame]:
        listed = [] if all(name.isdigit() for name in names) else await self.first()
        games = [
            await self._by_id(name) if name.isdigit() else self._by_team(name, listed)
            for name in names
        ]
        return list({game.id: game for game in games}.values())

    async def _read(self) -> list[ListedGame]:
        days = [self.day - timedelta(days=1), self.day] if self.is_today else [self.day]
        games = [game for day in days for game in await self.site.scoreboard(day)]
        return games_of_day(games, self.day, datetime.now(UTC) if self.is_today else None)

    async def _by_id(self, game: str) -> ListedGame:
        """A game that is merely out of reach is followed all the same, so it holds up no other."""
        not_found = 0
        for failures in range(_REFUSALS_TO_BELIEVE):
            await self.site.wait(backoff_polls(failures) if failures else 0)
            try:
                if (listed := read_header(await self.site.summary(game))).id == game:
                    return listed
            except (FetchError, DocumentError) as error:
                not_found += isinstance(error, FetchError) and error.status in _NOT_FOUND
        if not_found == _REFUSALS_TO_BELIEVE:
            raise UserError(f"ESPN has no {self.site.league} game {game}")
        return ListedGame(game, "?", "?", None, "not answering")

    def _by_team(self, team: str, listed: list[ListedGame]) -> ListedGame:
        games = [game for game in listed if team.upper() in (game.home.upper(), game.away.upper())]
        if len(games) != 1:
            choices = ", ".join(f"{game.id} ({game.away} at {game.home})" for game in listed)
            raise UserError(
                f"ESPN has {len(games) or 'no'} {self.site.league} games for {team!r} on"
                f" {self.day}; that day's games: {choices or 'none'}"
            )
        return games[0]

    def _report(self, error: Exception) -> None:
        self.site.report(f"the scoreboard is unavailable ({error}); trying again")


def _is_refusal(error: FetchError | DocumentError) -> bool:
    return isinstance(error, FetchError) and error.status in (*_NOT_FOUND, 401, 403)


def _day_in(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise UserError(f"the date {text!r} is not a day written as YYYYMMDD") from None
