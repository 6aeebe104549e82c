"""The bus for one process with no servers: a queue in, and a journal file for the store."""

import asyncio
import os
import time
from collections import deque
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Raw, Struct

from engine.wire import GameKey
from models.errors import UserError
from streams.bus import (
    DEAD_LETTERS_KEPT,
    MAX_BATCH_MESSAGES,
    STORE_FORMAT,
    Commit,
    DeadLetter,
    GameCommit,
    Heartbeat,
    Message,
    StoredGame,
    StoreError,
)


class JournalError(UserError):
    """The journal cannot be opened. The message says why."""


def journal_lock(path: Path) -> FileLock:
    return FileLock(f"{path}.lock", timeout=0)


class EmbeddedInbox:
    """A publisher waits while the queue is full, so nothing is ever dropped."""

    def __init__(self) -> None:
        self._queue: asyncio.Queue[Message] = asyncio.Queue(4 * MAX_BATCH_MESSAGES)
        self._unacknowledged = 0

    async def publish(self, topic: str, payload: bytes, qos: int = 1) -> None:
        await self._queue.put(Message(topic, payload, time.time()))

    async def flush(self) -> None:
        """Waits until everything published is committed."""
        await self._queue.join()

    async def receive(self) -> Sequence[Message]:
        batch = [await self._queue.get()]
        while len(batch) < MAX_BATCH_MESSAGES and not self._queue.empty():
            batch.append(self._queue.get_nowait())
        self._unacknowledged += len(batch)
        return batch

    def acknowledge(self) -> None:
        for _ in range(self._unacknowledged):
            self._queue.task_done()
        self._unacknowledged = 0


class _GameLine(Struct):
    league: str
    game: str
    seq: int
    header: Raw
    restart: bool
    facts: dict[str, Raw]
    updates: list[Raw]
    latest: dict[str, int | None]


class _Line(Struct):
    """One commit, as one line of JSON."""

    format: int
    id: str
    games: list[_GameLine]
    dead_letters: list[DeadLetter]


class EmbeddedGame(Struct):
    seq: int = 0
    header: bytes = b""
    facts: dict[str, bytes] = {}
    updates: list[bytes] = []
    latest: dict[str, bytes] = {}


class EmbeddedStore:
    """Appends each commit to a file, and reads the file back at the start."""

    def __init__(self, path: Path) -> None:
        self.games: dict[GameKey, EmbeddedGame] = {}
        self.dead_letters: deque[DeadLetter] = deque(maxlen=DEAD_LETTERS_KEPT)
        self.heartbeats: dict[GameKey, Heartbeat] = {}
        self._subscribers: list[asyncio.Queue[bytes]] = []
        self._last_commit_id = ""
        self.failed_at_s = 0.0
        self._lock = journal_lock(path)
        try:
            self._lock.acquire()
        except Timeout as error:
            raise JournalError(f"another Gainline is using {path}") from error
        try:
            self._whole_bytes = self._read_back(path) if path.exists() else 0
            self._file = path.open("ab", buffering=0)
        except BaseException:
            self._lock.release()
            raise

    async def close(self) -> None:
        self._file.close()
        self._lock.release()

    async def load(self, key: GameKey) -> StoredGame | None:
        game = self.games.get(key)
        return StoredGame(STORE_FORMAT, game.header, list(game.facts.values())) if game else None

    async def commit(self, commit: Commit) -> Mapping[GameKey, int | None]:
        if commit.id == self._last_commit_id:
            return {}
        seqs = {each.key: self.games.get(each.key, EmbeddedGame()).seq for each in commit.games}
        games = [each for each in commit.games if each.seq_before == seqs[each.key]]
        line = _Line(STORE_FORMAT, commit.id, list(map(_game_line, games)), commit.dead_letters)
        self._append(msgspec.json.encode(line) + b"\n")
        self._apply(line)
        for game in games:
            del seqs[game.key]
            for subscriber in self._subscribers:
                for _, update in game.updates:
                    subscriber.put_nowait(update)
        return seqs

    async def keep_heartbeats(self, heartbeats: Mapping[GameKey, Heartbeat]) -> None:
        self.heartbeats.update(heartbeats)

    @asynccontextmanager
    async def subscribe(self) -> AsyncIterator[AsyncIterator[bytes]]:
        """Every update from now on."""
        queue: asyncio.Queue[bytes] = asyncio.Queue()

        async def updates() -> AsyncIterator[bytes]:
            while True:
                yield await queue.get()

        self._subscribers.append(queue)
        try:
            yield updates()
        finally:
            self._subscribers.remove(queue)

    def _append(self, line: bytes) -> None:
        try:
            # Whatever a crash or a full disk left of an earlier line was never acknowledged.
            self._file.truncate(self._whole_bytes)
            if self._file.write(line) != len(line):
                raise OSError("the disk is full")
            os.fsync(self._file.fileno())
        except OSError as error:
            raise StoreError(f"the journal: {error}") from error
        self._whole_bytes += len(line)

    def _read_back(self, path: Path) -> int:
        whole_bytes = 0
        with path.open("rb") as file:
            for number, text in enumerate(file, 1):
                if not text.endswith(b"\n") and _LINE_START.startswith(text[: len(_LINE_START)]):
                    break
                try:
                    line = msgspec.json.decode(text, type=_Line)
                except msgspec.DecodeError as error:
                    raise JournalError(f"{path}, line {number} is damaged: {error}") from error
                if line.format != STORE_FORMAT:
                    raise JournalError(
                        f"{path} has format {line.format}; this release reads {STORE_FORMAT}"
                    )
                self._apply(line)
                whole_bytes += len(text)
        return whole_bytes

    def _apply(self, line: _Line) -> None:
        self._last_commit_id = line.id
        self.dead_letters += line.dead_letters
        for change in line.games:
            game = self.games.setdefault(GameKey(change.league, change.game), EmbeddedGame())
            if change.restart:
                game.facts, game.latest = {}, {}
            game.seq, game.header = change.seq, bytes(change.header)
            game.facts.update((slot, bytes(fact)) for slot, fact in change.facts.items())
            updates = list(map(bytes, change.updates))
            game.updates += updates
            for signal, position in change.latest.items():
                if position is None:
                    game.latest.pop(signal, None)
                else:
                    game.latest[signal] = updates[position]


# Only a file that starts as a journal does is ever cut short.
_LINE_START = b'{"format":'


def _game_line(game: GameCommit) -> _GameLine:
    return _GameLine(
        *game.key,
        seq=game.seq,
        header=Raw(game.header),
        restart=game.restart,
        facts={slot: Raw(fact) for slot, fact in game.facts.items()},
        updates=[*map(Raw, game.lost), *(Raw(update) for _, update in game.updates)],
        latest={s: None if at is None else at + len(game.lost) for s, at in game.latest.items()},
    )
