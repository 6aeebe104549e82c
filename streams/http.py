"""HTTP for vendor bridges: one pool, bounded time and size, and errors that hold no secret."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import aiohttp

USER_AGENT = "Gainline (live sports analytics)"
# A long college game's summary is about 1 MiB.
LARGEST_BODY_BYTES = 16 << 20
LONGEST_RETRY_AFTER_S = 3600.0
_TIMEOUT = aiohttp.ClientTimeout(total=30, sock_connect=5, sock_read=10)


class FetchError(Exception):
    """A request gave no whole body. `status` is None unless the server answered with an error."""

    def __init__(
        self, message: str, status: int | None = None, retry_after_s: float | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after_s = retry_after_s


def new_session(
    timeout: aiohttp.ClientTimeout = _TIMEOUT, *, keeps_cookies: bool = False
) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        timeout=timeout,
        headers={"User-Agent": USER_AGENT},
        cookie_jar=aiohttp.CookieJar(unsafe=True) if keeps_cookies else aiohttp.DummyCookieJar(),
        trust_env=True,
    )


async def fetch(
    session: aiohttp.ClientSession,
    url: str,
    *,
    params: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
) -> bytes:
    """The whole body. With `headers`, which may hold a key, no redirect is followed."""
    try:
        async with session.get(
            url, params=params, headers=headers, allow_redirects=not headers
        ) as response:
            if response.status != 200:
                raise refusal(response)
            body = bytearray()
            async for piece in response.content.iter_any():
                body += piece
                if len(body) > LARGEST_BODY_BYTES:
                    raise FetchError(f"the response is over {LARGEST_BODY_BYTES >> 20} MiB")
            return bytes(body)
    except (aiohttp.ClientError, OSError) as error:
        # The library's own message and traceback quote the whole URL.
        raise failure(error) from None


def refusal(response: aiohttp.ClientResponse) -> FetchError:
    retry_after_s = _seconds_to_wait(response.headers.get("Retry-After", ""))
    return FetchError(f"HTTP {response.status}", response.status, retry_after_s)


def failure(error: Exception) -> FetchError:
    """Names the cause in our own words, so that nothing of the request shows."""
    match error:
        case TimeoutError():
            return FetchError("timed out")
        case aiohttp.ClientSSLError():
            return FetchError("the secure connection failed; check the certificate")
        case aiohttp.ClientConnectorDNSError():
            return FetchError("the host was not found")
        case aiohttp.ClientConnectorError(errno=int(number)):
            return FetchError(f"cannot connect: {os.strerror(number)}")
        case aiohttp.ClientPayloadError():
            return FetchError("the response was cut off")
        case aiohttp.InvalidURL() | aiohttp.NonHttpUrlClientError():
            return FetchError("the address is not an http or https URL")
        case aiohttp.ClientConnectionError() | OSError():
            return FetchError("the connection was lost")
    return FetchError(f"the request failed ({type(error).__name__})")


def _seconds_to_wait(retry_after: str) -> float | None:
    try:
        if retry_after[:1].isdigit():
            wait_s = float(retry_after)
        else:
            until = parsedate_to_datetime(retry_after)
            wait_s = (until.replace(tzinfo=until.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return None
    return min(max(wait_s, 0.0), LONGEST_RETRY_AFTER_S)
