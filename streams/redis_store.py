"""Games in Redis, and updates out through its channels, streams and hashes."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from engine.updates import SIGNALS
from engine.wire import GameKey, RefusedError, encode
from streams.bus import (
    DEAD_LETTERS_KEPT,
    STORE_FORMAT,
    Commit,
    GameCommit,
    Heartbeat,
    StoredGame,
)
from streams.redis_client import TIMEOUT_S, as_store_error, connect

DEAD_LETTERS_KEY = "gainline:{dead}:letters"
_DEAD_LETTERS_COMMIT_KEY = "gainline:{dead}:commit"
_COMMIT_SCRIPT = (Path(__file__).parent / "commit.lua").read_bytes()
_HEARTBEAT_KEPT_S = 24 * 3600


def game_prefix(key: GameKey) -> str:
    return f"gainline:{{{key.league}:{key.game}}}"


class RedisStore:
    """Connects at its first use, and again after any outage."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._client: Any = None
        self._connecting = asyncio.Lock()

    async def client(self) -> Any:
        if self._client is None:
            async with self._connecting:
                self._client = self._client or await connect(self._url)
        return self._client

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()

    async def ping(self) -> None:
        with as_store_error():
            await (await self.client()).ping()

    async def load(self, key: GameKey) -> StoredGame | None:
        prefix = game_prefix(key)
        with as_store_error():
            reads = (await self.client()).pipeline(transaction=True)
            reads.hmget(f"{prefix}:header", "format", "json").hvals(f"{prefix}:events")
            fields, facts = await reads.execute(raise_on_error=False)
        if isinstance(fields, Exception) or isinstance(facts, Exception):
            raise RefusedError(f"{prefix}:header or :events is not a hash")
        store_format, header = fields
        if header and not (store_format or b"").isdigit():
            raise RefusedError(f"{prefix}:header has no format")
        return StoredGame(int(store_format), header, facts) if header else None

    async def latest(self, key: GameKey) -> list[bytes]:
        with as_store_error():
            return list(
                filter(
                    None, await (await self.client()).hmget(f"{game_prefix(key)}:latest", SIGNALS)
                )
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
        with as_store_error():
            conflicts = await (await self.client()).register_script(_COMMIT_SCRIPT)(keys, arguments)
        return {commit.games[position].key: None if seq < 0 else seq for position, seq in conflicts}

    async def keep_heartbeats(self, heartbeats: Mapping[GameKey, Heartbeat]) -> None:
        with as_store_error():
            writes = (await self.client()).pipeline(transaction=False)
            for key, heartbeat in heartbeats.items():
                writes.set(f"{game_prefix(key)}:heartbeat", encode(heartbeat), ex=_HEARTBEAT_KEPT_S)
            await writes.execute()

    @asynccontextmanager
    async def subscribe(self) -> AsyncIterator[AsyncIterator[bytes]]:
        """Every update from now on."""
        async with (await self.client()).pubsub() as subscription:
            with as_store_error():
                await subscription.psubscribe("gainline:*")
                await subscription.get_message(timeout=TIMEOUT_S)

            async def updates() -> AsyncIterator[bytes]:
                while True:
                    with as_store_error():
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
