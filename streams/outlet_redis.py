"""The gateway's view of Redis. Channels only say that a game has news; its stream says what."""

import re
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import msgspec

from engine.wire import GameKey, RefusedError, game_key
from streams.bus import Heartbeat, StoreError
from streams.outlet import Reading, most_recent_first
from streams.redis_client import TIMEOUT_S, LazyRedis, as_store_error
from streams.redis_store import game_prefix

DESK_KEY = "gainline:{desk}:settings"
# Every change to a game's present begins with one of these.
_CHANNELS = tuple(f"gainline:*:{signal}" for signal in ("state", "return_risk", "alert"))
_STREAM_KEY = re.compile(r"gainline:\{([^:]+):([^:]+)\}:updates")
_VERSION = "version"
# A script, so that on a Cluster the time is that of the stream's own node.
_AGE_MS = """
local last, now = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1], redis.call('TIME')
return last and now[1] * 1000 + now[2] / 1000 - last[1]:match('%d+')
"""
_WRITE_DESK = """
for at = 2, #ARGV, 2 do
  if ARGV[at + 1] == '' then redis.call('HDEL', KEYS[1], ARGV[at])
  else redis.call('HSET', KEYS[1], ARGV[at], ARGV[at + 1]) end
end
return redis.call('HINCRBY', KEYS[1], ARGV[1], 1)
"""


class RedisOutlet(LazyRedis):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._desk_version: int | None = None

    async def games_since(self, since_s: float) -> list[GameKey]:
        with as_store_error():
            names = (await self.client()).scan_iter("gainline:{*}:updates", 2000)
            found = [_STREAM_KEY.fullmatch(name.decode(errors="replace")) async for name in names]
        keys = list({key for each in found if each and (key := _key(*each.groups()))})
        newest = await self._each(("XREVRANGE", _stream(key), "+", "-", "COUNT", 1) for key in keys)
        # An entry's id begins with its time in milliseconds.
        times_s = {
            key: int(entries[0][0].partition(b"-")[0]) / 1000
            for key, entries in zip(keys, newest, strict=True)
            if entries
        }
        return most_recent_first(times_s, since_s)

    async def age_s(self, key: GameKey) -> float | None:
        with as_store_error():
            age_ms = await (await self.client()).eval(_AGE_MS, 1, _stream(key))
        return None if age_ms is None else float(age_ms) / 1000

    async def read(self, bookmarks: Mapping[GameKey, bytes | None]) -> dict[GameKey, Reading]:
        replies = await self._each(
            ("XRANGE", _stream(key), bookmark or "-", "+") for key, bookmark in bookmarks.items()
        )
        readings, lost = {}, []
        for (key, bookmark), entries in zip(bookmarks.items(), replies, strict=True):
            entries = entries or []
            if bookmark and not (entries and entries[0][0] == bookmark):
                lost.append(key)
                continue
            updates = [fields.get(b"json", b"") for _, fields in entries[bool(bookmark) :]]
            readings[key] = Reading(updates, entries[-1][0] if entries else None, not bookmark)
        # Redis no longer has the last entry read, so what came before it cannot be trusted either.
        return readings | await self.read(dict.fromkeys(lost)) if lost else readings

    @asynccontextmanager
    async def changes(self) -> AsyncIterator[AsyncIterator[GameKey]]:
        with as_store_error():
            async with (await self.client()).pubsub() as subscription:
                await subscription.psubscribe(*_CHANNELS)
                for _ in _CHANNELS:
                    await subscription.get_message(timeout=TIMEOUT_S)
                yield _games_named(subscription)

    async def heartbeats(self, keys: Iterable[GameKey]) -> dict[GameKey, Heartbeat]:
        keys, beats = list(keys), {}
        replies = await self._each(("GET", f"{game_prefix(key)}:heartbeat") for key in keys)
        for key, reply in zip(keys, replies, strict=True):
            with suppress(msgspec.DecodeError):
                beats[key] = msgspec.json.decode(reply or b"", type=Heartbeat)
        return beats

    async def read_desk(self) -> dict[str, bytes] | None:
        with as_store_error():
            redis = await self.client()
            if int(await redis.hget(DESK_KEY, _VERSION) or 0) == self._desk_version:
                return None
            fields = {
                name.decode(): value for name, value in (await redis.hgetall(DESK_KEY)).items()
            }
        self._desk_version = int(fields.pop(_VERSION, 0))
        return fields

    async def write_desk(self, fields: Mapping[str, bytes | None]) -> None:
        pairs = (part for name, value in fields.items() for part in (name, value or b""))
        with as_store_error():
            version = await (await self.client()).eval(_WRITE_DESK, 1, DESK_KEY, _VERSION, *pairs)
        self._desk_version = version if version - 1 == self._desk_version else None

    async def _each(self, commands: Iterable[tuple[Any, ...]]) -> list[Any]:
        """A key of the wrong type gives None, and costs no other game its answer."""
        with as_store_error():
            pipeline = (await self.client()).pipeline(transaction=False)
            for command in commands:
                pipeline.execute_command(*command)
            replies = await pipeline.execute(raise_on_error=False)
        for reply in replies:
            if isinstance(reply, Exception) and "WRONGTYPE" not in str(reply):
                raise StoreError(f"Redis: {reply}")
        return [None if isinstance(reply, Exception) else reply for reply in replies]


async def _games_named(subscription: Any) -> AsyncIterator[GameKey]:
    unanswered = False
    while True:
        with as_store_error():
            message = await subscription.get_message(timeout=TIMEOUT_S / 2)
        if message is None:
            # A connection that has died in silence looks just like a quiet day.
            if unanswered:
                raise StoreError("Redis: no answer to a ping")
            await subscription.ping()
        elif message["type"] == "psubscribe":
            raise StoreError("Redis: the subscription was interrupted")
        elif message["type"] == "pmessage":
            parts = message["channel"].decode(errors="replace").split(":")
            if len(parts) == 4 and (key := _key(*parts[1:3])):
                yield key
        unanswered = message is None


def _stream(key: GameKey) -> str:
    return f"{game_prefix(key)}:updates"


def _key(league: str, game: str) -> GameKey | None:
    with suppress(RefusedError):
        return game_key(league, game)
    return None
