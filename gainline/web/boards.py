"""Keeps a board for each recent game up to date with the store, and judges each game's feed."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal, NoReturn

from engine.alerts.rules import AlertRules
from engine.wire import GameKey
from gainline.web.board import Board
from gainline.web.worker_clock import WorkerClock
from streams.bus import Heartbeat, StoreError
from streams.outlet import Outlet
from streams.retry import Backoff

Feed = Literal["ok", "stale", "no_heartbeat", "by_hand", "ended", "store_down"]

MAX_BOARDS = 512
LISTED_FOR_S = 24 * 3600
SWEEP_S = 1.0
_SWEEPS_BETWEEN_FINALS = 15
_WANTED_FOR_S = 60
# A store that has stalled raises nothing until its socket times out.
_STORE_SILENT_S = 4.0


class Boards:
    def __init__(
        self, outlet: Outlet, rules: AlertRules, on_change: Callable[[GameKey], None]
    ) -> None:
        self.by_key: dict[GameKey, Board] = {}
        self.clock = WorkerClock()
        self.updates_read = 0
        self.listening = asyncio.Event()
        self._outlet, self._rules, self._on_change = outlet, rules, on_change
        self._heartbeats: dict[GameKey, Heartbeat] = {}
        self._announced: set[GameKey] = set()
        self._unread: list[GameKey] = []
        self._wake, self._turn = asyncio.Event(), asyncio.Lock()
        self._answered_s = -_STORE_SILENT_S

    @property
    def store_is_up(self) -> bool:
        return time.monotonic() - self._answered_s < _STORE_SILENT_S

    async def find(self, key: GameKey) -> Board | None:
        await self.want([key])
        return self.by_key.get(key)

    async def want(self, keys: Iterable[GameKey]) -> None:
        """An old game is read when somebody asks for it, and kept while anybody does."""
        keys = set(keys)
        if unknown := keys - self.by_key.keys():
            await self._read(unknown)
        for key in keys & self.by_key.keys():
            self.by_key[key].wanted_s = time.monotonic()

    def is_recent(self, board: Board) -> bool:
        age_s = self.clock.now_s() - board.updated_s
        return min(age_s, self.feed_age_s(board)) < LISTED_FOR_S

    def feed_age_s(self, board: Board) -> float:
        """Taps are the feed only of a game that has no heartbeats."""
        beat = self._heartbeats.get(board.key)
        return max(self.clock.now_s() - max(board.fed_s, beat.at_s if beat else board.tapped_s), 0)

    def feed(self, board: Board) -> Feed:
        if board.is_final:
            return "ended"
        if not self.store_is_up:
            return "store_down"
        if board.state and "situation" in board.state.fixed:
            return "by_hand"
        age_s, rule = self.feed_age_s(board), self._rules[board.key.league].stale_feed
        if beat := self._heartbeats.get(board.key):
            allowed_s = max(rule.missed_heartbeats * beat.interval_s, rule.least_s)
            return "ok" if age_s <= allowed_s else "stale"
        playing = board.state and board.state.status == "in_progress"
        return "stale" if playing and age_s > rule.silent_s else "no_heartbeat"

    async def listen(self) -> NoReturn:
        backoff = Backoff("the subscription to the store")
        while True:
            try:
                async with self._outlet.changes() as changes:
                    recent = await self._outlet.games_since(time.time() - LISTED_FOR_S)
                    self._unread = [key for key in recent[:MAX_BOARDS] if key not in self.by_key]
                    backoff.succeeded()
                    self.listening.set()
                    self._wake.set()
                    async for key in changes:
                        self._announced.add(key)
                        self._wake.set()
            except StoreError as error:
                await backoff.wait(error)

    async def read_news(self) -> NoReturn:
        while True:
            await self._wake.wait()
            self._wake.clear()
            announced, self._announced = self._announced, set()
            # One old game at a time, so that those on air never wait long.
            keys = [*announced, *self._unread[:1]]
            try:
                await self._read(keys)
            except StoreError:
                self._announced |= announced
                await asyncio.sleep(SWEEP_S / 4)
            else:
                self._unread = [key for key in self._unread if key not in keys]
                if stamps := [b.updated_s for key in announced if (b := self.by_key.get(key))]:
                    self.clock.saw_fresh(max(stamps))
            if self._unread or self._announced:
                self._wake.set()

    async def sweep(self, number: int) -> None:
        """Reads what no channel announced, and the heartbeats."""
        under_way = [key for key, board in self.by_key.items() if not board.is_final]
        with suppress(StoreError):
            await self._read(under_way if number % _SWEEPS_BETWEEN_FINALS else list(self.by_key))
            beats = await self._outlet.heartbeats(under_way)
            if self.store_is_up:
                for key in beats.keys() & self._heartbeats:
                    if beats[key].at_s != self._heartbeats[key].at_s:
                        self.clock.saw_fresh(beats[key].at_s)
            self._heartbeats, self._answered_s = beats, time.monotonic()
        self._let_go()

    async def _read(self, keys: Iterable[GameKey]) -> None:
        async with self._turn:
            boards = {key: self.by_key.get(key) or Board(key) for key in keys}
            readings = await self._outlet.read({key: b.bookmark for key, b in boards.items()})
            for key, (updates, bookmark, from_start) in readings.items():
                board = boards[key]
                if from_start:
                    board.start_afresh()
                board.bookmark = bookmark
                board.take(updates)
                self.updates_read += len(updates)
                if from_start and board.updated_s and not self.clock.is_set:
                    await self._guess_clock(board)
                if bookmark is None:
                    self.by_key.pop(key, None)
                else:
                    self.by_key[key] = board
                if updates or from_start:
                    self._on_change(key)

    async def _guess_clock(self, board: Board) -> None:
        """After a restart the worker may stamp nothing for minutes, but delays must hold now."""
        with suppress(StoreError):
            if (age_s := await self._outlet.age_s(board.key)) is not None:
                self.clock.guess(board.updated_s + age_s, age_s)

    def _let_go(self) -> None:
        def is_idle(board: Board) -> bool:
            return time.monotonic() - board.wanted_s > _WANTED_FOR_S

        boards = [b for b in self.by_key.values() if self.is_recent(b) or not is_idle(b)]
        if len(boards) > MAX_BOARDS:
            boards.sort(key=lambda b: (is_idle(b), b.is_final, -b.updated_s))
        self.by_key = {board.key: board for board in boards[:MAX_BOARDS]}
