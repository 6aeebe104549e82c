"""What the gateway needs of a bus: each game's updates, and a place for the operator's settings."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol

from engine.wire import GameKey
from streams.bus import Heartbeat


class Reading(NamedTuple):
    """Whole commits only, so that no reader sees a new score beside an old chance."""

    updates: list[bytes]
    # Where to read on from. None if the store has no such game.
    bookmark: bytes | None
    # These are all that the store has, and replace whatever was read before.
    from_start: bool


def most_recent_first(times_s: Mapping[GameKey, float], since_s: float) -> list[GameKey]:
    recent = (key for key, time_s in times_s.items() if time_s >= since_s)
    return sorted(recent, key=times_s.__getitem__, reverse=True)


class Outlet(Protocol):
    """Every method may raise `StoreError`."""

    async def games_since(self, since_s: float) -> list[GameKey]:
        """Those with an update since then, the most recent first."""

    async def read(self, bookmarks: Mapping[GameKey, bytes | None]) -> dict[GameKey, Reading]: ...

    async def age_s(self, key: GameKey) -> float | None:
        """Of the game's last update, by the store's own clock, if it has one."""

    def changes(self) -> AbstractAsyncContextManager[AsyncIterator[GameKey]]:
        """Names games that have something new. It is a hint: nothing is lost by missing one."""

    async def heartbeats(self, keys: Iterable[GameKey]) -> dict[GameKey, Heartbeat]: ...

    async def read_desk(self) -> dict[str, bytes] | None:
        """None if nobody else has written since the last call."""

    async def write_desk(self, fields: Mapping[str, bytes | None]) -> None:
        """None removes a field."""
