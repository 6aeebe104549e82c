"""Finds a day's games on ESPN, or the games that were named, and follows them all to their end."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from models.errors import UserError
from streams.documents import DocumentError, Send
from streams.espn.scoreboard import eastern_day, games_of_day, read_header
from streams.espn.site import LEAGUE_PATHS, EspnSite
from streams.heartbeats import Vouch, no_heartbeats
from streams.http import FetchError, new_session
from streams.polling.follow import check_polling, follow_games
from streams.polling.listed import ListedGame
from streams.polling.site import NOT_FOUND, REFUSALS_TO_BELIEVE, backoff_polls

__all__ = ["DEFAULT_BASE_URL", "EspnSettings", "ListedGame", "follow_espn"]

DEFAULT_BASE_URL = "https://site.api.espn.com/apis/site/v2/sports/football"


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
        check_polling(self.league, self.base_url, self.poll_s, self.games, self.game_as)
        if self.date is not None:
            _day_in(self.date)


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
        relist = None if settings.games else schedule.again
        await follow_games(site, games, relist, settings.game_as, send, on_listed, vouch)


@dataclass(frozen=True)
class _Schedule:
    site: EspnSite
    day: date
    is_today: bool

    async def first(self) -> list[ListedGame]:
        return await self.site.until_read("scoreboard", self._read)

    async def again(self) -> list[ListedGame]:
        return await self.site.if_read("scoreboard", self._read)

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
        for failures in range(REFUSALS_TO_BELIEVE):
            await self.site.wait(backoff_polls(failures) if failures else 0)
            try:
                if (listed := read_header(await self.site.summary(game))).id == game:
                    return listed
            except (FetchError, DocumentError) as error:
                not_found += isinstance(error, FetchError) and error.status in NOT_FOUND
        if not_found == REFUSALS_TO_BELIEVE:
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


def _day_in(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise UserError(f"--date is written as 20250907, not {text!r}") from None
