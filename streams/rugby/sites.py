"""The two sites that serve whole NRL matches: how each lists a round, and where a match is."""

from abc import abstractmethod
from collections.abc import Callable
from datetime import datetime
from typing import Any, ClassVar, NamedTuple, TypeVar
from urllib.parse import urlsplit

import aiohttp
import msgspec

from streams.documents import UNREADABLE, DocumentError, MatchDocument, Report
from streams.http import FetchError
from streams.polling.listed import ListedGame, Stage
from streams.polling.site import PolledSite
from streams.rugby.champion_data import read_champion_data
from streams.rugby.match_centre import PREMIERSHIP, read_match_centre
from streams.rugby.shapes import CamelCase, usable_items
from streams.timestamps import zoned

Shape = TypeVar("Shape")

_REDIRECTS = range(301, 309)
# A match's id is its competition's, then two digits each for the round and the match.
_MATCH_DIGITS = 4
_MOST_MATCHES_A_ROUND = 32
_STAGES: dict[str, Stage] = {"scheduled": "before", "final": "over"}


class Round(NamedTuple):
    """None stands for the present one."""

    number: int | None = None
    season: int | None = None
    competition: int | None = None


class _Clock(CamelCase):
    kick_off_time_long: datetime | None = None


class _Fixture(CamelCase):
    match_centre_url: str | None = None
    clock: _Clock | None = None

    def __post_init__(self) -> None:
        # Its path alone, so that the draw cannot send us to another host.
        self.match_centre_url = urlsplit(self.match_centre_url or "").path.strip("/")


class _Draw(CamelCase):
    fixtures: list[Any]


class _Listed(CamelCase):
    match_id: int
    round_number: int
    match_status: str = ""
    utc_start_time: datetime | None = None
    home_squad_nickname: str = "?"
    away_squad_nickname: str = "?"


class _Matches(CamelCase):
    match: list[Any]


class _Competition(CamelCase):
    fixture: _Matches


class RugbySite(PolledSite):
    BASE_URL: ClassVar[str]
    _read_match: Callable[[bytes, Report], MatchDocument]

    def __init__(self, session: aiohttp.ClientSession, base_url: str | None, poll_s: float) -> None:
        super().__init__(session, base_url or self.BASE_URL, "nrl", poll_s)
        self._kickoffs: dict[str, datetime | None] = {}

    @abstractmethod
    async def matches(self, which: Round) -> list[ListedGame]: ...

    def read(self, game: str, body: bytes) -> tuple[MatchDocument, ListedGame]:
        match = self._read_match(body, self.reporter(game))
        status = match.status.status if match.status else "in_progress"
        info, stage = match.info, _STAGES.get(status, "playing")
        kickoff, words = self._kickoffs.get(game), status.replace("_", " ")
        return match, ListedGame(
            match.key.game, info.away_team, info.home_team, kickoff, words, stage
        )


class MatchCentreSite(RugbySite):
    NAME, RUN, BASE_URL = "nrl.com", "nrl", "https://www.nrl.com"
    _read_match = staticmethod(read_match_centre)

    def __init__(self, session: aiohttp.ClientSession, base_url: str | None, poll_s: float) -> None:
        super().__init__(session, base_url, poll_s)
        self._pages: dict[str, str] = {}

    async def matches(self, which: Round) -> list[ListedGame]:
        """Those that it has not listed before. Only a match's own page tells its id."""
        asked = {"competition": PREMIERSHIP, "season": which.season, "round": which.number}
        query = {name: str(value) for name, value in asked.items() if value}
        draw = _decoded(await self._json("draw/data", query), _Draw, "an nrl.com draw")
        games, failure = list[ListedGame](), None
        for fixture in usable_items(draw.fixtures, _Fixture, "a fixture", self.report):
            path = fixture.match_centre_url
            if not path or path in self._pages.values() or len(games) == _MOST_MATCHES_A_ROUND:
                continue
            try:
                body = await self._json(f"{path}/data")
                game = read_match_centre(body, lambda problem: None).key.game
            except (FetchError, DocumentError) as error:
                self.report(f"{path[:100]} is unavailable ({error}); trying again")
                failure = error
                continue
            self._pages[game] = path
            kickoff = fixture.clock.kick_off_time_long if fixture.clock else None
            self._kickoffs[game] = kickoff and zoned(kickoff)
            games.append(self.read(game, body)[1])
        if failure and not games:
            raise failure
        return games

    async def summary(self, game: str) -> bytes:
        return await self._json(f"{self._pages[game]}/data")

    async def _json(self, page: str, query: dict[str, str] | None = None) -> bytes:
        """A new visitor is redirected, with a cookie. One who has the cookie is answered."""
        headers = {"Accept": "application/json"}
        try:
            return await self._get(page, query, headers)
        except FetchError as error:
            if error.status not in _REDIRECTS:
                raise
        return await self._get(page, query, headers)


class ChampionDataSite(RugbySite):
    NAME, RUN, BASE_URL = "Champion Data", "champion-data", "https://mc.championdata.com/data"
    _read_match = staticmethod(read_champion_data)

    async def matches(self, which: Round) -> list[ListedGame]:
        body = await self._get(f"{which.competition}/fixture.json")
        fixture = _decoded(body, _Competition, "a Champion Data fixture").fixture
        listed = usable_items(fixture.match, _Listed, "a fixture", self.report)
        open_rounds = [each.round_number for each in listed if each.match_status != "complete"]
        last = max((each.round_number for each in listed), default=0)
        number = which.number or min(open_rounds, default=last)
        games = [
            ListedGame(
                str(each.match_id),
                each.away_squad_nickname,
                each.home_squad_nickname,
                each.utc_start_time and zoned(each.utc_start_time),
                each.match_status,
                "over" if each.match_status == "complete" else "before",
            )
            for each in listed
            if each.round_number == number
        ][:_MOST_MATCHES_A_ROUND]
        self._kickoffs |= {game.id: game.starts_at for game in games}
        return games

    async def summary(self, game: str) -> bytes:
        return await self._get(f"{game[:-_MATCH_DIGITS]}/{game}.json")


def _decoded(body: bytes, shape: type[Shape], what: str) -> Shape:
    try:
        return msgspec.json.decode(body, type=shape)
    except UNREADABLE as error:
        raise DocumentError(f"it is not {what}: {error}") from error
