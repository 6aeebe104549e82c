"""Recordings: every message that arrived, with its arrival time, one JSON object a line."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Literal, Self

import msgspec
from msgspec import Raw, Struct

from models.errors import UserError
from streams.bus import Inbox, Message
from streams.heartbeats import HEARTBEAT_PREFIX

log = logging.getLogger(__name__)

_LINE_START = b'{"topic"'
_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")


class Line(Struct, omit_defaults=True):
    """Without the last two fields, this is what `gainline convert` prints."""

    topic: str
    payload: Raw
    arrived_s: float | None = None
    format: Literal[1] | None = None


class Recorder:
    """Appends, so a restarted run carries on in the same file. It never stops a game."""

    def __init__(self, path: Path) -> None:
        self._path, self._failing = path, False
        try:
            self._file = path.open("a+b", buffering=0)
            self._file.seek(0)
            start = self._file.read(len(_LINE_START) + 1)
        except OSError as error:
            raise UserError(f"cannot record to {path}: {error.strerror}") from error
        if not _LINE_START.startswith(start.lstrip(b"\n")[: len(_LINE_START)]):
            self._file.close()
            raise UserError(f"{path} holds something other than a recording")
        # A crash may have cut the last line short, and the next must not be joined to it.
        self._after_a_break = bool(start)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def record(self, messages: Iterable[Message]) -> None:
        lines = b"\n" * self._after_a_break + b"".join(map(_line, messages))
        try:
            if self._file.write(lines) != len(lines):
                raise OSError("the disk is full")
            self._failing = self._after_a_break = False
        except OSError as error:
            if not self._failing:
                log.error("the recording %s is missing messages: %s", self._path, error)
            self._failing = self._after_a_break = True


class RecordedInbox:
    def __init__(self, inbox: Inbox, recorder: Recorder) -> None:
        self._inbox, self._recorder = inbox, recorder

    async def receive(self) -> Sequence[Message]:
        messages = await self._inbox.receive()
        self._recorder.record(m for m in messages if not m.topic.startswith(HEARTBEAT_PREFIX))
        return messages

    def acknowledge(self) -> None:
        self._inbox.acknowledge()


def recording(path: Path | None) -> AbstractContextManager[Recorder | None]:
    return Recorder(path) if path else nullcontext()


def _line(message: Message) -> bytes:
    try:
        msgspec.json.decode(message.payload, type=Raw)
        payload = message.payload.translate(_ONE_LINE)
    except (msgspec.DecodeError, RecursionError):
        # What is not JSON is kept as text. A replay refuses it, as the worker did.
        payload = msgspec.json.encode(message.payload.decode(errors="replace"))
    line = Line(message.topic, Raw(payload), round(message.received_s, 3), format=1)
    return msgspec.json.encode(line) + b"\n"
