"""Opens Redis from a URL: one server or a Cluster, with TLS and credentials."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisClusterException, RedisError

from models.errors import UserError
from streams.bus import StoreError
from streams.tasks import cancellable
from streams.urls import check_url

TIMEOUT_S = 5
REDIS_ERRORS = (RedisError, RedisClusterException, OSError)


async def connect(url: str) -> Any:
    """A `Redis`, or a `RedisCluster` if the server is a node of one. Close it with `aclose()`.

    Raises `StoreError` if the server does not answer. The client never retries a command: only
    the caller knows whether it is safe to repeat.
    """
    client = _client(Redis, url)
    try:
        with cancellable():
            greeting = await client.execute_command("HELLO")
            if b"cluster" in (greeting.values() if isinstance(greeting, dict) else greeting):
                await client.aclose()
                client = _client(RedisCluster, url)
                await client.initialize()
    except BaseException as error:
        await client.aclose()
        if not isinstance(error, REDIS_ERRORS):
            raise
        # A server that does not know a command repeats its arguments, the password among them.
        password = unquote(urlsplit(url).password or "")
        cause = str(error).replace(password, "***") if password else error
        raise StoreError(f"Redis: {cause}") from None
    return client


class LazyRedis:
    """Connects at its first use, so that a program can start while Redis is away."""

    def __init__(self, url: str) -> None:
        self._url, self._connecting = url, asyncio.Lock()
        self._client: Any = None

    async def client(self) -> Any:
        if self._client is None:
            async with self._connecting:
                self._client = self._client or await connect(self._url)
        return self._client

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()


@contextmanager
def as_store_error() -> Iterator[None]:
    try:
        with cancellable():
            yield
    except REDIS_ERRORS as error:
        raise StoreError(f"Redis: {error}") from error


def _client(kind: Any, url: str) -> Any:
    malformed = "a Redis URL looks like redis://HOST:PORT or rediss://HOST:PORT"
    check_url(url, malformed)
    try:
        client = kind.from_url(
            url,
            socket_timeout=TIMEOUT_S,
            socket_connect_timeout=TIMEOUT_S,
            retry=Retry(NoBackoff(), 0),
        )
        if kind is Redis:
            # An unknown option shows only once a connection is built.
            client.connection_pool.make_connection()
    except (ValueError, TypeError, RedisError, RedisClusterException):
        raise UserError(malformed) from None
    return client
