"""What an open page is sent. No page has a queue: each is told how to get from its cursor to now.

So a page that stalls costs one message's memory, and one that comes back misses nothing.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Literal, NoReturn

import msgspec

from engine.wire import GameKey
from gainline.web import captions
from gainline.web.board import Board
from gainline.web.kept import Kept

View = Literal["everything", "alerts"]

_BESIDE_ALERTS = frozenset({"state", "win_probability", "decision"})


def page_message(board: Board | None, cursor: str, view: View, head: dict[str, Any]) -> bytes:
    if board is None:
        return msgspec.json.encode({**head, "cursor": "", "afresh": True, "updates": []})
    epoch, _, seq = cursor.partition(":")
    afresh = epoch != board.epoch or not (seq.isascii() and seq.isdigit())
    news: Iterable[Kept] = board.since(0 if afresh else int(seq))
    if view == "alerts":
        present = {kept.seq for name, kept in board.present.items() if name in _BESIDE_ALERTS}
        news = (kept for kept in news if kept.signal == "alert" or kept.seq in present)
    return msgspec.json.encode(
        {
            **head,
            "league": board.key.league,
            "game": board.key.game,
            "mode": board.mode,
            "run": board.run,
            "teams": board.state and captions.teams(board.state),
            "cursor": cursor_at(board),
            "afresh": afresh,
            "updates": [msgspec.Raw(kept.for_pages()) for kept in news],
        }
    )


def cursor_at(board: Board | None) -> str:
    return f"{board.epoch}:{board.seq}" if board else ""


class _Room:
    """The pages open on one game. Those at the same cursor share one encoded message."""

    def __init__(self) -> None:
        self.devices: Counter[str] = Counter()
        self.changed = asyncio.Event()
        self.messages: dict[tuple[str, View], tuple[str, str]] = {}
        self.quiet_sweeps = 0


class PageFeed:
    def __init__(self, describe: Callable[[GameKey], tuple[Board | None, dict[str, Any]]]) -> None:
        self._describe = describe
        self._rooms: dict[GameKey, _Room] = defaultdict(_Room)
        self.pages = 0

    @property
    def followed(self) -> list[GameKey]:
        return list(self._rooms)

    def devices(self, key: GameKey) -> list[str]:
        return sorted(filter(None, self._rooms[key].devices)) if key in self._rooms else []

    def ring(self, key: GameKey) -> None:
        if room := self._rooms.get(key):
            room.changed.set()
            room.changed, room.messages, room.quiet_sweeps = asyncio.Event(), {}, 0

    def pulse(self) -> None:
        """A page takes silence for a lost connection, so a quiet game still sends a message."""
        for key, room in self._rooms.items():
            room.quiet_sweeps += 1
            if room.quiet_sweeps >= 2:
                self.ring(key)

    async def serve(
        self,
        key: GameKey,
        cursor: str,
        view: View,
        device: str,
        send: Callable[[str], Awaitable[None]],
    ) -> NoReturn:
        room = self._rooms[key]
        room.devices[device] += 1
        self.pages += 1
        # A first message is not kept: it may be a whole game, and its `now_s` must be fresh.
        message = self._message(key, cursor, view)
        try:
            while True:
                changed, (text, cursor) = room.changed, message
                await send(text)
                del text, message
                await changed.wait()
                if (cursor, view) not in room.messages:
                    room.messages[cursor, view] = self._message(key, cursor, view)
                message = room.messages[cursor, view]
        finally:
            self.pages -= 1
            room.devices -= Counter([device])
            if not room.devices:
                del self._rooms[key]

    def _message(self, key: GameKey, cursor: str, view: View) -> tuple[str, str]:
        board, head = self._describe(key)
        return page_message(board, cursor, view, head).decode(), cursor_at(board)
