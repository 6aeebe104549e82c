"""Requests to Sportradar. The key and the stream's address, which holds a token, stay in here."""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncIterable, AsyncIterator

import aiohttp
from yarl import URL

from models.errors import UserError
from streams.documents import Report
from streams.http import FetchError, failure, fetch, refusal
from streams.sportradar.settings import SportradarSettings

KEY_VARIABLE = "SPORTRADAR_API_KEY"
# A play with all its statistics is under 20 KiB.
LONGEST_LINE_BYTES = 1 << 20
_PRODUCT_OF_LEAGUE = {"nfl": "nfl/official", "cfb": "ncaafb"}
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 4
_CONNECT_TIMEOUT_S = 10


class Client:
    def __init__(self, settings: SportradarSettings, session: aiohttp.ClientSession) -> None:
        self._settings, self._session = settings, session
        self._headers = {"x-api-key": _key()}
        product = _PRODUCT_OF_LEAGUE[settings.league]
        self._root = f"{settings.base_url.rstrip('/')}/{product}/{settings.access}"
        self._turn = asyncio.Lock()
        self._next_request_s = 0.0

    async def play_by_play(self, game_id: str) -> bytes:
        await self._wait_for_turn()
        url = f"{self._root}/v7/en/games/{game_id}/pbp.json"
        try:
            return await fetch(self._session, url, headers=self._headers)
        except FetchError as error:
            self._hold_off(error)
            raise

    @contextlib.asynccontextmanager
    async def stream(self, report: Report) -> AsyncIterator[AsyncIterator[bytes]]:
        """The lines of every game's events. Silence and every other failure is a FetchError."""
        await self._wait_for_turn()
        try:
            response = await self._subscribe()
        except (aiohttp.ClientError, OSError, ValueError) as error:
            # The library's own message and traceback quote the whole URL.
            raise failure(error) from None
        try:
            yield lines_of(_pieces(response), report)
        finally:
            response.close()

    async def _subscribe(self) -> aiohttp.ClientResponse:
        # No game filter: the vendor's pages disagree on its name, and a wrong one could be silent.
        url = first = URL(f"{self._root}/stream/en/events/subscribe")
        timeout = aiohttp.ClientTimeout(
            connect=_CONNECT_TIMEOUT_S, sock_read=self._settings.silence_s
        )
        for _ in range(_MOST_REDIRECTS):
            at_home = url.origin() == first.origin()
            response = await self._session.get(
                url,
                headers=self._headers if at_home else None,
                allow_redirects=False,
                timeout=timeout,
            )
            if response.status == 200:
                return response
            response.close()
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                error = refusal(response)
                self._hold_off(error)
                # The other host never saw the key, so its refusal says nothing of it.
                raise error if at_home else FetchError(f"{error} from the stream's host")
            # As it came: encoding it afresh could break the token's signature.
            url = url.join(URL(response.headers["Location"], encoded=True))
            if url.scheme not in ("https", first.scheme):
                raise FetchError("the stream was redirected to an insecure address")
        raise FetchError("the stream was redirected too many times")

    async def _wait_for_turn(self) -> None:
        async with self._turn:
            while (wait_s := self._next_request_s - time.monotonic()) > 0:
                await asyncio.sleep(wait_s)
            self._next_request_s = time.monotonic() + self._settings.request_spacing_s

    def _hold_off(self, error: FetchError) -> None:
        """The limit is the key's, so it holds back every game and the stream."""
        if error.retry_after_s:
            self._next_request_s = max(self._next_request_s, time.monotonic() + error.retry_after_s)


async def lines_of(pieces: AsyncIterable[bytes], report: Report) -> AsyncIterator[bytes]:
    """Whole lines only: what is left when the stream ends was cut off."""
    line, too_long = bytearray(), False
    async for piece in pieces:
        for index, part in enumerate(piece.split(b"\n")):
            if index:
                if not too_long and line.strip():
                    yield bytes(line)
                line, too_long = bytearray(), False
            if too_long:
                continue
            line += part
            if too_long := len(line) > LONGEST_LINE_BYTES:
                report(f"a line over {LONGEST_LINE_BYTES >> 20} MiB is left out")


async def _pieces(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    try:
        async for piece in response.content.iter_any():
            yield piece
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
        raise failure(error) from None


def _key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not key:
        raise UserError(f"set the environment variable {KEY_VARIABLE} to your Sportradar key")
    if not (key.isascii() and key.isprintable()):
        raise UserError(f"{KEY_VARIABLE} holds characters that no Sportradar key has")
    return key
