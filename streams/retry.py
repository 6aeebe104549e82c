"""Waiting out a server that is away."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

log = logging.getLogger(__name__)

_FIRST_DELAY_S = 0.05
_LONGEST_DELAY_S = 2.0

Result = TypeVar("Result")


class Backoff:
    """Doubling, jittered delays. An outage is logged once, and again only if its cause changes."""

    def __init__(self, server: str) -> None:
        self._server = server
        self._delay_s = _FIRST_DELAY_S
        self.cause: str | None = None

    async def until_done(
        self, call: Callable[[], Awaitable[Result]], errors: tuple[type[Exception], ...]
    ) -> Result:
        while True:
            try:
                result = await call()
            except errors as error:
                await self.wait(error)
            else:
                self.succeeded()
                return result

    async def wait(self, error: Exception) -> None:
        if str(error) != self.cause:
            self.cause = str(error)
            log.warning(
                "%s is unavailable (%s); trying again until it is back", self._server, error
            )
        await asyncio.sleep(self._delay_s * random.uniform(0.5, 1))
        self._delay_s = min(self._delay_s * 2, _LONGEST_DELAY_S)

    def succeeded(self) -> None:
        if self.cause is not None:
            log.info("%s is back", self._server)
            self._delay_s, self.cause = _FIRST_DELAY_S, None
