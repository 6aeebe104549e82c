"""The gateway's view of the embedded bus."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from engine.updates import Times
from engine.wire import GameKey
from streams.bus import Heartbeat, StoreError
from streams.embedded import EmbeddedStore, JournalError
from streams.outlet import Reading, most_recent_first
from streams.whole_file import write_whole


class _Head(msgspec.Struct):
    league: str
    game: str
    times: Times


_head = msgspec.json.Decoder(_Head).decode


class EmbeddedOutlet:
    def __init__(self, store: EmbeddedStore, desk_path: Path) -> None:
        self._store, self._desk_path = store, desk_path
        try:
            saved = desk_path.read_bytes() if desk_path.exists() else b"{}"
            fields = msgspec.json.decode(saved, type=dict[str, msgspec.Raw])
        except (OSError, msgspec.DecodeError) as error:
            raise JournalError(f"cannot read {desk_path}: {error}") from error
        self._desk = {name: bytes(value) for name, value in fields.items()}
        self._desk_was_read = False

    async def games_since(self, since_s: float) -> list[GameKey]:
        games = self._store.games.items()
        times_s = {key: _head(g.updates[-1]).times.published_s for key, g in games if g.updates}
        return most_recent_first(times_s, since_s)

    async def age_s(self, key: GameKey) -> float | None:
        return None

    async def read(self, bookmarks: Mapping[GameKey, bytes | None]) -> dict[GameKey, Reading]:
        return {key: self._reading(key, int(mark or 0)) for key, mark in bookmarks.items()}

    def _reading(self, key: GameKey, count: int) -> Reading:
        if (game := self._store.games.get(key)) is None:
            return Reading([], None, from_start=True)
        start = count if count <= len(game.updates) else 0
        return Reading(game.updates[start:], b"%d" % len(game.updates), from_start=not start)

    @asynccontextmanager
    async def changes(self) -> AsyncIterator[AsyncIterator[GameKey]]:
        async def games(updates: AsyncIterator[bytes]) -> AsyncIterator[GameKey]:
            async for update in updates:
                names = _head(update)
                yield GameKey(names.league, names.game)

        async with self._store.subscribe() as updates:
            yield games(updates)

    async def heartbeats(self, keys: Iterable[GameKey]) -> dict[GameKey, Heartbeat]:
        return {key: beat for key in keys if (beat := self._store.heartbeats.get(key))}

    async def read_desk(self) -> dict[str, bytes] | None:
        was_read, self._desk_was_read = self._desk_was_read, True
        return None if was_read else dict(self._desk)

    async def write_desk(self, fields: Mapping[str, bytes | None]) -> None:
        desk = {name: value for name, value in {**self._desk, **fields}.items() if value}
        try:
            saved = {name: msgspec.Raw(value) for name, value in desk.items()}
            write_whole(self._desk_path, msgspec.json.encode(saved))
        except OSError as error:
            raise StoreError(f"{self._desk_path}: {error}") from error
        self._desk = desk
