"""Heartbeats tell a quiet game, as at half-time, from a dead feed. The engine never sees them."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from engine.wire import GameKey, RefusedError, encode, game_key
from streams.bus import Heartbeat, Message, Publisher

HEARTBEAT_PREFIX = "gainline/heartbeat/"
INTERVAL_S = 3
_MAX_BYTES = 1024

# The source has answered for this game, which counts for so many seconds. 0 takes that back.
Vouch = Callable[[GameKey, float], None]


class _Beat(Struct, forbid_unknown_fields=True):
    interval_s: Annotated[float, Meta(gt=0, le=3600)]


def no_heartbeats(key: GameKey, for_s: float) -> None:
    pass


@asynccontextmanager
async def heartbeats(publisher: Publisher) -> AsyncIterator[Vouch]:
    """Beats for each game for as long as it is vouched for."""
    until_s: dict[GameKey, float] = {}
    newcomer = asyncio.Event()

    def vouch(key: GameKey, for_s: float) -> None:
        if for_s and not until_s:
            newcomer.set()
        until_s[key] = time.monotonic() + for_s

    async def beat() -> None:
        payload = encode(_Beat(INTERVAL_S))
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(INTERVAL_S):
                    await newcomer.wait()
            newcomer.clear()
            for key in list(until_s):
                if until_s[key] <= time.monotonic():
                    del until_s[key]
                else:
                    # QoS 0: a beat that waited for an absent worker would be a lie.
                    await publisher.publish(HEARTBEAT_PREFIX + "/".join(key), payload, qos=0)

    task = asyncio.create_task(beat())
    try:
        yield vouch
    finally:
        task.cancel()


def decode_heartbeat(message: Message) -> tuple[GameKey, Heartbeat]:
    league, _, game = message.topic.removeprefix(HEARTBEAT_PREFIX).partition("/")
    key = game_key(league, game)
    if len(message.payload) > _MAX_BYTES:
        raise RefusedError(f"the heartbeat is over the limit of {_MAX_BYTES} bytes")
    try:
        beat = msgspec.json.decode(message.payload, type=_Beat)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise RefusedError(str(error)[:500]) from error
    return key, Heartbeat(round(message.received_s, 3), beat.interval_s)
