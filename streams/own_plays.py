"""How a restarted bridge knows which of a game's plays it sent before."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import msgspec
from msgspec import Struct

from engine.wire import GameKey
from streams.mqtt_publisher import NOTE_PREFIX, MqttPublisher


class OwnPlays(Protocol):
    def inherit(self, key: GameKey) -> frozenset[str]:
        """The ids that an earlier process sent. Each is given once."""

    async def note(self, key: GameKey, plays: frozenset[str]) -> None:
        """Called ahead of the plays themselves."""


class _Note(Struct):
    format: int
    plays: frozenset[str]


def notes_of(source: str, league: str) -> str:
    return f"{NOTE_PREFIX}{source}/{league}/+"


class NotedAtBroker:
    """`publisher` must have been opened with `notes_of` this source."""

    def __init__(self, publisher: MqttPublisher, source: str) -> None:
        self._publisher, self._source = publisher, source

    def inherit(self, key: GameKey) -> frozenset[str]:
        try:
            note = self._publisher.notes.pop(self._topic(key))
            return msgspec.json.decode(note, type=_Note).plays
        except (KeyError, msgspec.DecodeError):
            return frozenset()

    async def note(self, key: GameKey, plays: frozenset[str]) -> None:
        await self._publisher.publish(self._topic(key), msgspec.json.encode(_Note(1, plays)))

    def _topic(self, key: GameKey) -> str:
        return f"{NOTE_PREFIX}{self._source}/{key.league}/{key.game}"


class _Line(_Note):
    league: str
    game: str


def notes_path(journal: Path) -> Path:
    return journal.with_name(f"{journal.name}.sent")


class NotedInFile:
    """Beside a journal, which also holds plays that an operator entered. A line for each news."""

    def __init__(self, journal: Path) -> None:
        self._path = notes_path(journal)
        self._noted: defaultdict[GameKey, frozenset[str]] = defaultdict(frozenset)
        for text in self._path.read_bytes().splitlines() if self._path.exists() else ():
            # A crash may have cut a line short.
            with suppress(msgspec.DecodeError):
                line = msgspec.json.decode(text, type=_Line)
                self._noted[GameKey(line.league, line.game)] |= line.plays
        self._inherited = dict(self._noted)

    def inherit(self, key: GameKey) -> frozenset[str]:
        return self._inherited.pop(key, frozenset())

    async def note(self, key: GameKey, plays: frozenset[str]) -> None:
        if news := plays - self._noted[key]:
            # A full disk must not hold up the plays. The next resend notes them again.
            with suppress(OSError), self._path.open("ab", buffering=0) as file:
                file.write(b"\n" + msgspec.json.encode(_Line(1, news, *key)))
                self._noted[key] |= news
