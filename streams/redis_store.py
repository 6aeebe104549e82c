"""Games in Redis, and updates out through its channels, streams and hashes."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from redis.asyncio import RedisCluster

from engine.wire import GameKey, RefusedError, encode
from streams.bus import (
    DEAD_LETTERS_KEPT,
    STORE_FORMAT,
    Commit,
    DeadLetter,
    GameCommit,
    Heartbeat,
    OustedError,
    StoredGame,
    StoreError,
)
from streams.redis_client import LazyRedis, as_store_error

DEAD_LETTERS_KEY = "gainline:{dead}:letters"
# A game has about 2,000.
UPDATES_KEPT = 250_000
_DEAD_LETTERS_COMMIT_KEY = "gainline:{dead}:commit"
_HEARTBEAT_KEPT_S = 24 * 3600
_COMMIT_SCRIPT = (Path(__file__).parent / "commit.lua").read_bytes()
# A script, because a Redis that is full refuses even the reads of a transaction.
_LOAD_SCRIPT = b"""
local header = redis.pcall('HMGET', KEYS[1], 'format', 'json')
local facts = redis.pcall('HVALS', KEYS[2])
local problem = header.err or facts.err
if not problem then return {header[1] or '', header[2] or '', facts} end
return problem:find('WRONGTYPE') and {} or redis.error_reply(problem)
"""


def game_prefix(key: GameKey) -> str:
    return f"gainline:{{{key.league}:{key.game}}}"


class RedisStore(LazyRedis):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._scripts: dict[bytes, Any] = {}
        self.failed_at_s = 0.0

    async def call(self, method: str, *arguments: Any) -> Any:
        with as_store_error():
            return await getattr(await self.client(), method)(*arguments)

    async def run_script(self, script: bytes, keys: list[str], arguments: list[Any]) -> Any:
        try:
            with as_store_error():
                if script not in self._scripts:
                    self._scripts[script] = (await self.client()).register_script(script)
                return await self._scripts[script](keys, arguments)
        except StoreError:
            self.failed_at_s = time.monotonic()
            raise

    async def load(self, key: GameKey) -> StoredGame | None:
        prefix = game_prefix(key)
        found = await self.run_script(_LOAD_SCRIPT, [f"{prefix}:header", f"{prefix}:events"], [])
        if not found:
            raise RefusedError(f"{prefix}:header or :events is not a hash")
        store_format, header, facts = found
        if header and not store_format.isdigit():
            raise RefusedError(f"{prefix}:header has no format")
        return StoredGame(int(store_format), header, facts) if header else None

    async def commit(self, commit: Commit) -> Mapping[GameKey, int | None]:
        if not isinstance(await self.client(), RedisCluster):
            return await self._commit(commit, commit.games, commit.dead_letters)
        # There, one script reaches the keys of one hash tag.
        calls = [self._commit(commit, [game], []) for game in commit.games]
        calls += [self._commit(commit, [], commit.dead_letters)] if commit.dead_letters else []
        unwritten: dict[GameKey, int | None] = {}
        for result in await asyncio.gather(*calls, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            unwritten |= result
        return unwritten

    async def keep_heartbeats(self, heartbeats: Mapping[GameKey, Heartbeat]) -> None:
        with as_store_error():
            writes = (await self.client()).pipeline(transaction=False)
            for key, heartbeat in heartbeats.items():
                writes.set(f"{game_prefix(key)}:heartbeat", encode(heartbeat), ex=_HEARTBEAT_KEPT_S)
            await writes.execute()

    async def _commit(
        self, commit: Commit, games: Sequence[GameCommit], letters: Sequence[DeadLetter]
    ) -> dict[GameKey, int | None]:
        keys: list[str] = []
        arguments: list[Any] = [commit.id, commit.fence, STORE_FORMAT, UPDATES_KEPT, len(games)]
        for game in games:
            prefix = game_prefix(game.key)
            keys += (f"{prefix}:{name}" for name in ("header", "events", "updates", "latest"))
            fields = _game_arguments(game)
            arguments += len(fields), *fields
        keys += [DEAD_LETTERS_KEY, _DEAD_LETTERS_COMMIT_KEY] if letters else []
        arguments += DEAD_LETTERS_KEPT, len(letters)
        for letter in letters:
            arguments += letter.topic, letter.reason, letter.payload
        unwritten = {}
        for position, why, number in await self.run_script(_COMMIT_SCRIPT, keys, arguments):
            key = games[position].key
            if why == b"fenced":
                raise OustedError(f"a later worker has written {'/'.join(key)}", fence=number)
            unwritten[key] = number if why == b"seq" else None
        return unwritten


def _game_arguments(game: GameCommit) -> list[Any]:
    latest = [(signal, -1 if at is None else at) for signal, at in game.latest.items()]
    return [
        *(game.seq_before, game.seq, game.header, game.keep_ms, int(game.restart)),
        len(game.facts),
        *chain.from_iterable(game.facts.items()),
        len(game.lost),
        *game.lost,
        f"gainline:{game.key.league}:{game.key.game}:",
        len(game.updates),
        *chain.from_iterable(game.updates),
        len(latest),
        *chain.from_iterable(latest),
    ]
