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


class OustedError(Exception):
    """Another worker has the right to write now. `fence` is its token, where that is known."""

    def __init__(self, reason: str, fence: int = 0) -> None:
        super().__init__(reason)
        self.fence = fence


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
    # How long the game is to be kept from now. 0 is for ever.
    keep_ms: int = 0
    # Published once and since lost by the store: they go back in the stream, ahead of `updates`.
    lost: list[bytes] = []


class Commit(Struct):
    # WRITER-NUMBER, rising. It tells a retry of this commit from a new one.
    id: str
    games: list[GameCommit]
    dead_letters: list[DeadLetter]
    # The writer's lease token, or 0 if it has no lease.
    fence: int = 0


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
    # By the monotonic clock, when it was last out of reach.
    failed_at_s: float

    async def load(self, key: GameKey) -> StoredGame | None:
        """Raises `RefusedError` if what is stored there is not a game."""

    async def commit(self, commit: Commit) -> Mapping[GameKey, int | None]:
        """Stores and publishes atomically, and at most once for one `commit.id`.

        A game whose stored `seq` is not its `seq_before` is left as it is, and returned with the
        stored `seq`. One that cannot be written is returned with None. Raises
        `OustedError` at a game that was written under a later fence.
        """

    async def keep_heartbeats(self, heartbeats: Mapping[GameKey, Heartbeat]) -> None: ...


def dead_letter(message: Message, reason: str) -> DeadLetter:
    payload = message.payload[:DEAD_LETTER_PAYLOAD_BYTES].decode(errors="replace")
    return DeadLetter(message.topic[:256], reason, payload)
