"""Ties the boards, the desk and the open pages together, and keeps them all up to date."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from typing import Any

from msgspec.structs import replace

from engine.alerts.rules import AlertRules
from engine.wire import GameKey
from gainline.web.board import Board
from gainline.web.boards import SWEEP_S, Boards
from gainline.web.desk import Desk, Output
from gainline.web.graphics import Row, Shown, shown_as_of
from gainline.web.page_feed import PageFeed
from streams.bus import StoreError
from streams.outlet import Outlet

ON_AIR = "on-air"

# Takes a topic, a payload and its run. Returns once the worker has it. After a `UserError` it
# may be tried again, and after a `RefusedError` it may not.
Enter = Callable[[str, bytes, str], Awaitable[None]]


class Gateway:
    def __init__(self, outlet: Outlet, rules: AlertRules, enter: Enter | None) -> None:
        self.enter = enter
        self.outlet, self.desk = outlet, Desk(outlet)
        self.pages = PageFeed(self._describe)
        self.boards = Boards(outlet, rules, self.pages.ring)
        self.ready = asyncio.Event()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self.boards.listen())
            group.create_task(self.boards.read_news())
            group.create_task(self._pulse())
            await self.boards.listening.wait()
            for number in count():
                with suppress(StoreError):
                    await self.desk.refresh()
                    await self.boards.want(filter(None, [self.desk.on_air, *self.pages.followed]))
                    await self.boards.sweep(number)
                    self.ready.set()
                await asyncio.sleep(SWEEP_S)

    def feed_of(self, board: Board) -> dict[str, Any]:
        age_s = self.boards.feed_age_s(board)
        return {"feed": self.boards.feed(board), "feed_age_s": round(age_s, 1)}

    def row(self, key: GameKey | None, output: Output) -> Row:
        """Of that game, or else of the one on air."""
        if output.blank:
            shown = Shown(Row())
        elif output.held is not None:
            shown = output.held.get("/".join(key) if key else ON_AIR, Shown(Row()))
        else:
            shown = self._shown(key or self.desk.on_air, output)
        row, published_s = shown
        board = self.boards.by_key.get(GameKey(row.league, row.game))
        age_s = "" if published_s is None else max(int(self.boards.clock.now_s() - published_s), 0)
        return replace(
            row,
            feed=self.boards.feed(board) if board else "",
            data_age_s=age_s,
            delay_s=output.delay_s,
            held=int(output.held is not None),
        )

    def to_hold(self, output: Output) -> dict[str, Shown]:
        games = {"/".join(key): self._shown(key, output) for key in self.boards.by_key}
        return games | {ON_AIR: self._shown(self.desk.on_air, output)}

    def _shown(self, key: GameKey | None, output: Output) -> Shown:
        if key is None or (board := self.boards.by_key.get(key)) is None:
            return Shown(Row())
        now_s = self.boards.clock.now_s()
        # With no delay, an update stamped a little ahead of this clock is not held back.
        at_s = now_s - output.delay_s if output.delay_s else max(now_s, board.updated_s)
        return shown_as_of(board, at_s, output.delay_s)

    def _describe(self, key: GameKey) -> tuple[Board | None, dict[str, Any]]:
        board = self.boards.by_key.get(key)
        return board, {"now_s": self.boards.clock.now_s(), **(self.feed_of(board) if board else {})}

    async def _pulse(self) -> None:
        """Apart from the sweep, so that pages hear of a store that has stalled."""
        while True:
            await asyncio.sleep(SWEEP_S)
            self.pages.pulse()
