"""Requests to one vendor, and the manners that all its games share."""

import asyncio
import logging
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from typing import ClassVar, TypeVar

import aiohttp

from models.errors import UserError
from streams.documents import AnyDocument, DocumentError, Report
from streams.http import FetchError, fetch
from streams.polling.listed import ListedGame

log = logging.getLogger(__name__)

Result = TypeVar("Result")

# Intervals are counted in polls: multiples of `poll_s`.
_LONGEST_BACKOFF_POLLS = 12
_HOLD_AFTER_429_POLLS = 6
_MOST_PROBLEMS = 10_000
# One refusal may be a cache's hiccup.
REFUSALS_TO_BELIEVE = 3
NOT_FOUND = (400, 404)


class PolledSite(ABC):
    NAME: ClassVar[str]
    # Of a game that this vendor takes over from another.
    RUN: ClassVar[str]

    def __init__(
        self, session: aiohttp.ClientSession, base_url: str, league: str, poll_s: float
    ) -> None:
        self.league, self.poll_s = league, poll_s
        self._session, self._root = session, base_url.rstrip("/")
        self._held_until_s = 0.0
        self._problems: set[str] = set()

    @abstractmethod
    async def summary(self, game: str) -> bytes:
        """The whole game, as the vendor has it now."""

    @abstractmethod
    def read(self, game: str, body: bytes) -> tuple[AnyDocument, ListedGame]: ...

    async def wait(self, polls: float) -> None:
        """With jitter, so that games never fall into step."""
        await asyncio.sleep(polls * self.poll_s * random.uniform(0.9, 1.1))

    async def until_read(self, what: str, read: Callable[[], Awaitable[Result]]) -> Result:
        """Waits out an outage, but not a server that keeps turning us away."""
        refusals = failures = 0
        while True:
            try:
                return await read()
            except (FetchError, DocumentError) as error:
                refusals = refusals + 1 if _is_refusal(error) else 0
                if refusals == REFUSALS_TO_BELIEVE:
                    raise UserError(f"{self.NAME}'s {what} cannot be read: {error}") from error
                self._report_unavailable(what, error)
            failures += 1
            await self.wait(backoff_polls(failures))

    async def if_read(
        self, what: str, read: Callable[[], Awaitable[list[ListedGame]]]
    ) -> list[ListedGame]:
        try:
            return await read()
        except (FetchError, DocumentError) as error:
            self._report_unavailable(what, error)
            return []

    def _report_unavailable(self, what: str, error: Exception) -> None:
        self.report(f"the {what} is unavailable ({error}); trying again")

    def reporter(self, game: str) -> Report:
        return lambda problem: self.report(f"game {game}: {problem}")

    def report(self, problem: str, fault: Exception | None = None) -> None:
        if problem not in self._problems and len(self._problems) < _MOST_PROBLEMS:
            self._problems.add(problem)
            log.warning("%s: %s", self.NAME, problem, exc_info=fault)

    async def _get(
        self,
        page: str,
        query: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> bytes:
        while (held_s := self._held_until_s - time.monotonic()) > 0:
            await asyncio.sleep(held_s + random.uniform(0, self.poll_s))
        try:
            return await fetch(self._session, f"{self._root}/{page}", params=query, headers=headers)
        except FetchError as error:
            hold_s = error.retry_after_s or 0.0
            if error.retry_after_s is None and error.status == 429:
                hold_s = _HOLD_AFTER_429_POLLS * self.poll_s
            self._held_until_s = max(self._held_until_s, time.monotonic() + hold_s)
            raise


def _is_refusal(error: Exception) -> bool:
    return isinstance(error, FetchError) and error.status in (*NOT_FOUND, 302, 401, 403)


def backoff_polls(failures: int) -> float:
    longest = min(2 ** min(failures, 10), _LONGEST_BACKOFF_POLLS)
    return random.uniform(longest / 2, longest)
