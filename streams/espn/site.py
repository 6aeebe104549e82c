"""One league's part of ESPN's site API."""

from datetime import date

from streams.documents import GameDocument
from streams.espn.scoreboard import read_header, read_scoreboard, scoreboard_query
from streams.espn.summary import read_summary
from streams.polling.listed import ListedGame
from streams.polling.site import PolledSite

LEAGUE_PATHS = {"nfl": "nfl", "cfb": "college-football"}


class EspnSite(PolledSite):
    NAME, RUN = "ESPN", "espn"

    async def scoreboard(self, day: date) -> list[ListedGame]:
        page, query = f"{LEAGUE_PATHS[self.league]}/scoreboard", scoreboard_query(self.league, day)
        return read_scoreboard(await self._get(page, query), self.report)

    async def summary(self, game: str) -> bytes:
        return await self._get(f"{LEAGUE_PATHS[self.league]}/summary", {"event": game})

    def read(self, game: str, body: bytes) -> tuple[GameDocument, ListedGame]:
        listed = read_header(body)
        return read_summary(body, self.reporter(listed.id), self.league), listed
