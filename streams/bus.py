"""What the worker needs of a bus. MQTT with Redis is one bus; the embedded one is the other."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from engine.wire import GameKey

# Of a stored game. Raise it, with a migration, when the meaning of anything stored changes.
STORE_FORMAT = 1
DEAD_LETTERS_KEPT = 1000
DEAD_LETTER_PAYLOAD_BYTES = 4096
MAX_BATCH_MESSAGES = 512


class StoreError(Exception):
    """The store cannot be reached or cannot write just now. The same call may be tried again."""


class Message(NamedTuple):
    topic: str
    payload: bytes
    received_s: float = 0


class DeadLetter(Struct):
    topic: str
    reason: str
    payload: str


class Heartbeat(Struct):
    """A game's source was answering at `at_s`, by the worker's clock, and beats this often."""

    at_s: float
    interval_s: float


class StoredGame(Struct):
    format: int
    header: bytes
    facts: list[bytes]


class GameCommit(Struct):
    key: GameKey
    seq_before: int
    seq: int
    header: bytes
    # Drop the stored facts and latest values first.
    restart: bool
    facts: dict[str, bytes]
    # Each update's signal and JSON, in order.
    updates: list[tuple[str, bytes]]
    # By signal, the position in `updates` of its new value, or None to remove it.
    latest: dict[str, int | None]


class Commit(Struct):
    # Tells a retry of this commit from a new one.
    id: str
    games: list[GameCommit]
    dead_letters: list[DeadLetter]


class Publisher(Protocol):
    async def publish(self, topic: str, payload: bytes, qos: int = 1) -> None: ...

    async def flush(self) -> None:
        """Waits until the bus has everything published so far."""


class Inbox(Protocol):
    async def receive(self) -> Sequence[Message]:
        """Waits for a message, then takes whatever else is waiting, up to the batch limit."""

    def acknowledge(self) -> None:
        """Everything received so far is committed."""


class Store(Protocol):
    async def load(self, key: GameKey) -> StoredGame | None:
        """Raises `RefusedError` if what is stored there is not a game."""

    async def commit(self, commit: Commit) -> Mapping[GameKey, int | None]:
        """Stores and publishes atomically, and at most once for one `commit.id`.

        A game whose stored `seq` is not its `seq_before` is left as it is, and returned with the
        stored `seq`. One that cannot be written is returned with None.
        """

    async def keep_heartbeats(self, heartbeats: Mapping[GameKey, Heartbeat]) -> None: ...


def dead_letter(message: Message, reason: str) -> DeadLetter:
    payload = message.payload[:DEAD_LETTER_PAYLOAD_BYTES].decode(errors="replace")
    return DeadLetter(message.topic[:256], reason, payload)
