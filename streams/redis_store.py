"""Games in Redis, and updates out through its channels, streams and hashes."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from engine.updates import SIGNALS
from engine.wire import GameKey, RefusedError
from models.errors import UserError
from streams.bus import (
    DEAD_LETTERS_KEPT,
    STORE_FORMAT,
    Commit,
    GameCommit,
    StoredGame,
    StoreError,
)

DEAD_LETTERS_KEY = "gainline:{dead}:letters"
_DEAD_LETTERS_COMMIT_KEY = "gainline:{dead}:commit"
_COMMIT_SCRIPT = (Path(__file__).parent / "commit.lua").read_bytes()
_TIMEOUT_S = 5


def game_prefix(key: GameKey) -> str:
    return f"gainline:{{{key.league}:{key.game}}}"


class RedisStore:
    def __init__(self, url: str) -> None:
        # The worker does the retrying, because it alone knows that a commit is safe to repeat.
        try:
            self._redis: Any = Redis.from_url(
                url,
                socket_timeout=_TIMEOUT_S,
                socket_connect_timeout=_TIMEOUT_S,
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError:
            raise UserError(
                "a Redis URL looks like redis://HOST:PORT or rediss://HOST:PORT"
            ) from None
        self._commit = self._redis.register_script(_COMMIT_SCRIPT)

    async def close(self) -> None:
        await self._redis.aclose()

    async def ping(self) -> None:
        with _as_store_error():
            await self._redis.ping()

    async def load(self, key: GameKey) -> StoredGame | None:
        prefix = game_prefix(key)
        with _as_store_error():
            reads = self._redis.pipeline(transaction=True)
            reads.hmget(f"{prefix}:header", "format", "json").hvals(f"{prefix}:events")
            fields, facts = await reads.execute(raise_on_error=False)
        if isinstance(fields, Exception) or isinstance(facts, Exception):
            raise RefusedError(f"{prefix}:header or :events is not a hash")
        store_format, header = fields
        if header and not (store_format or b"").isdigit():
            raise RefusedError(f"{prefix}:header has no format")
        return StoredGame(int(store_format), header, facts) if header else None

    async def latest(self, key: GameKey) -> list[bytes]:
        with _as_store_error():
            return list(
                filter(None, await self._redis.hmget(f"{game_prefix(key)}:latest", SIGNALS))
            )

    async def commit(self, commit: Commit) -> Mapping[GameKey, int | None]:
        keys = [DEAD_LETTERS_KEY, _DEAD_LETTERS_COMMIT_KEY]
        arguments: list[Any] = [
            commit.id,
            STORE_FORMAT,
            DEAD_LETTERS_KEPT,
            len(commit.dead_letters),
        ]
        for letter in commit.dead_letters:
            arguments += letter.topic, letter.reason, letter.payload
        for game in commit.games:
            prefix = game_prefix(game.key)
            keys += (f"{prefix}:{name}" for name in ("header", "events", "updates", "latest"))
            fields = _game_arguments(game)
            arguments += len(fields), *fields
        with _as_store_error():
            conflicts = await self._commit(keys, arguments)
        return {commit.games[position].key: None if seq < 0 else seq for position, seq in conflicts}

    @asynccontextmanager
    async def subscribe(self) -> AsyncIterator[AsyncIterator[bytes]]:
        """Every update from now on."""
        async with self._redis.pubsub() as subscription:
            with _as_store_error():
                await subscription.psubscribe("gainline:*")
                await subscription.get_message(timeout=_TIMEOUT_S)

            async def updates() -> AsyncIterator[bytes]:
                while True:
                    with _as_store_error():
                        message = await subscription.get_message(timeout=1)
                    if message and message["type"] == "pmessage":
                        yield message["data"]

            yield updates()


def _game_arguments(game: GameCommit) -> list[Any]:
    latest = [(signal, -1 if at is None else at) for signal, at in game.latest.items()]
    return [
        *(game.seq_before, game.seq, game.header, int(game.restart)),
        len(game.facts),
        *chain.from_iterable(game.facts.items()),
        f"gainline:{game.key.league}:{game.key.game}:",
        len(game.updates),
        *chain.from_iterable(game.updates),
        len(latest),
        *chain.from_iterable(latest),
    ]


@contextmanager
def _as_store_error() -> Iterator[None]:
    try:
        yield
    except (RedisError, OSError) as error:
        raise StoreError(f"Redis: {error}") from error
