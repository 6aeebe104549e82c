"""Finds a round's NRL matches, or the ones that were named, and follows them to their end."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from models.errors import UserError
from models.rugby.clubs import club
from streams.documents import Send
from streams.heartbeats import Vouch, no_heartbeats
from streams.http import new_session
from streams.polling.follow import check_polling, follow_games
from streams.polling.listed import ListedGame
from streams.rugby.sites import ChampionDataSite, MatchCentreSite, Round, RugbySite

_SITES: dict[str, type[RugbySite]] = {"nrl": MatchCentreSite, "champion-data": ChampionDataSite}


@dataclass(frozen=True)
class RugbySettings:
    source: str
    league: str = "nrl"
    base_url: str | None = None
    # The vendor's ids, or clubs that play in the round. Empty for all of its matches.
    games: tuple[str, ...] = ()
    season: int | None = None
    round: int | None = None
    competition: int | None = None
    game_as: str | None = None
    poll_s: float = 5

    def __post_init__(self) -> None:
        base_url = self.base_url or _SITES[self.source].BASE_URL
        check_polling(self.league, base_url, self.poll_s, self.games, self.game_as)
        if self.source == "champion-data" and not (self.competition or self.needs_no_listing):
            raise UserError("give each match's matchId, or --competition to list its round")

    @property
    def needs_no_listing(self) -> bool:
        by_id = bool(self.games) and all(name.isdecimal() for name in self.games)
        return by_id and self.source == "champion-data"


async def follow_rugby(
    settings: RugbySettings,
    send: Send,
    on_listed: Callable[[list[ListedGame]], None] = lambda games: None,
    vouch: Vouch = no_heartbeats,
) -> None:
    async with new_session(keeps_cookies=True) as session:
        site = _SITES[settings.source](session, settings.base_url, settings.poll_s)
        listing = partial(
            site.matches, Round(settings.round, settings.season, settings.competition)
        )
        if settings.needs_no_listing:
            games = [await _by_id(site, game) for game in dict.fromkeys(settings.games)]
        elif not (games := await site.until_read("draw", listing)):
            raise UserError(f"{site.NAME} lists no match in that round")
        elif settings.games:
            games = list(dict.fromkeys(_named(name, games) for name in settings.games))
        relist = None if settings.games else partial(site.if_read, "draw", listing)
        await follow_games(site, games, relist, settings.game_as, send, on_listed, vouch)


async def _by_id(site: RugbySite, game: str) -> ListedGame:
    async def read() -> ListedGame:
        return site.read(game, await site.summary(game))[1]

    return await site.until_read(f"match {game}", read)


def _named(name: str, listed: list[ListedGame]) -> ListedGame:
    for game in listed:
        if name == game.id or club(name) in (club(game.home), club(game.away)):
            return game
    choices = ", ".join(f"{game.id} ({game.home} v {game.away})" for game in listed)
    raise UserError(f"no match of the round is {name!r}: give --round, or one of {choices}")
