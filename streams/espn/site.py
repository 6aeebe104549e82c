"""Requests to one league's part of ESPN's site API, and the manners that all games share."""

import asyncio
import logging
import random
import time
from datetime import date

import aiohttp

from streams.espn.scoreboard import ListedGame, read_scoreboard, scoreboard_query
from streams.http import FetchError, fetch

log = logging.getLogger(__name__)

LEAGUE_PATHS = {"nfl": "nfl", "cfb": "college-football"}
# Intervals are counted in polls: multiples of `poll_s`.
_LONGEST_BACKOFF_POLLS = 12
_HOLD_AFTER_429_POLLS = 6
_MOST_PROBLEMS = 10_000


class EspnSite:
    def __init__(
        self, session: aiohttp.ClientSession, base_url: str, league: str, poll_s: float
    ) -> None:
        self.league, self.poll_s = league, poll_s
        self._session = session
        self._root = f"{base_url.rstrip('/')}/{LEAGUE_PATHS[league]}"
        self._held_until_s = 0.0
        self._problems: set[str] = set()

    async def scoreboard(self, day: date) -> list[ListedGame]:
        body = await self._get("scoreboard", scoreboard_query(self.league, day))
        return read_scoreboard(body, self.report)

    async def summary(self, game: str) -> bytes:
        return await self._get("summary", {"event": game})

    async def wait(self, polls: float) -> None:
        """With jitter, so that games never fall into step."""
        await asyncio.sleep(polls * self.poll_s * random.uniform(0.9, 1.1))

    def report(self, problem: str, fault: Exception | None = None) -> None:
        if problem not in self._problems and len(self._problems) < _MOST_PROBLEMS:
            self._problems.add(problem)
            log.warning("ESPN: %s", problem, exc_info=fault)

    async def _get(self, page: str, query: dict[str, str]) -> bytes:
        while (held_s := self._held_until_s - time.monotonic()) > 0:
            await asyncio.sleep(held_s + random.uniform(0, self.poll_s))
        try:
            return await fetch(self._session, f"{self._root}/{page}", params=query)
        except FetchError as error:
            hold_s = error.retry_after_s or 0.0
            if error.retry_after_s is None and error.status == 429:
                hold_s = _HOLD_AFTER_429_POLLS * self.poll_s
            self._held_until_s = max(self._held_until_s, time.monotonic() + hold_s)
            raise


def backoff_polls(failures: int) -> float:
    longest = min(2 ** min(failures, 10), _LONGEST_BACKOFF_POLLS)
    return random.uniform(longest / 2, longest)
