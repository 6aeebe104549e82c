"""Publishes one run's events without outrunning the workers, and again until they have them."""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NoReturn, Self

from models.errors import UserError
from streams import sync
from streams.bus import Message
from streams.ledger import Ledger
from streams.mqtt_client import Broker, Connection, MqttError
from streams.retry import Backoff
from streams.scope import Scope

log = logging.getLogger(__name__)

# Under this the broker keeps a bridge's notes for its own next start. No worker reads them.
NOTE_PREFIX = "gainline/sent/"
_NOTE_KEPT_S = 2 * 24 * 3600
# A broker confirms a message that it then drops from a full queue, and Mosquitto's holds 1,000. So
# the worker is asked to answer after each window, and fewer than that may be unanswered.
_WINDOW_MESSAGES = 128
_MOST_UNANSWERED = 768
_TICK_S = 0.5
_GREETINGS = 4
_PATIENCE_S = 5.0


class PublishError(UserError):
    """The broker could not be reached at the start, or turns the messages down."""


class MqttPublisher:
    """An async context manager. Leaving it waits until everything has been taken."""

    def __init__(
        self, broker: Broker, run: str, *, log_refusals: bool = False, notes: str | None = None
    ) -> None:
        """`notes` is a topic filter under `NOTE_PREFIX`."""
        self._broker, self._run, self._log_refusals = broker, run, log_refusals
        self._id = uuid.uuid4().hex[:12]
        self._filters = [f"{each}{self._id}/#" for each in (sync.DONE_PREFIX, sync.PART_PREFIX)]
        self._filters += [notes] if notes else []
        self._backoff = Backoff(repr(broker))
        self._ledger = Ledger()
        # By packet id, the number of each message that the broker has yet to confirm.
        self._unconfirmed: dict[int, int] = {}
        self._asked = 0
        self._progress_s = 0.0
        # From the loss of a connection until what it may have lost has been sent again, in order.
        self._is_muted = False
        self._news = asyncio.Event()
        self._failure: Exception | None = None
        self._has_named_unwanted = False
        # Why the worker refused events of this run, if it did.
        self.refusals: set[str] = set()
        # By topic, as an earlier process left them.
        self.notes: dict[str, bytes] = {}

    @property
    def workers(self) -> set[Scope]:
        """The games of each worker that has answered."""
        return self._ledger.known

    async def __aenter__(self) -> Self:
        if not await self.open(_GREETINGS * _TICK_S):
            log.warning(
                "no worker answers: is `gainline run` up? The broker keeps messages for an "
                "absent worker only if it has run before, and only up to its queue limit"
            )
        return self

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                self._ask()
                await self.flush()
                self._drop_unwanted()
                while left := len(self._ledger.held):
                    if not await self._until(lambda: len(self._ledger.held) < left, _PATIENCE_S):
                        await self.flush()
                        log.warning("the worker is away; the broker holds %d messages for it", left)
                        break
        finally:
            await self.close()

    async def open(self, patience_s: float) -> bool:
        """Connects, and says whether a worker answers."""
        try:
            await self._connect()
        except (MqttError, OSError) as error:
            raise PublishError(f"cannot connect to {self._broker!r}: {error}") from error
        self._keeper = asyncio.create_task(self._keep_connected())
        return await self._until(lambda: bool(self.workers), patience_s)

    async def close(self) -> None:
        if hasattr(self, "_keeper"):
            self._keeper.cancel()
            await asyncio.wait([self._keeper])
            await self._connection.close()

    async def publish(self, topic: str, payload: bytes, qos: int = 1) -> None:
        if not qos:
            if not self._is_muted:
                self._connection.send(topic, payload, qos)
            return
        if not self._ledger.held:
            self._progress_s = time.monotonic()
        self._send(Message(topic, payload))
        if self._ledger.count - self._asked >= _WINDOW_MESSAGES or self._is_muted:
            self._ask()
            await self._until(lambda: len(self._unconfirmed) <= _WINDOW_MESSAGES)
        if not self._has_room() and not await self._until(self._has_room, _PATIENCE_S):
            log.warning("the worker is away; waiting for it, so that nothing is lost")
            await self._until(self._has_room)

    async def flush(self) -> None:
        """Waits until the broker has confirmed everything sent at QoS 1."""
        await self._until(lambda: not (self._ledger.held if self._is_muted else self._unconfirmed))

    def _has_room(self) -> bool:
        if len(self._ledger.held) >= _MOST_UNANSWERED:
            self._drop_unwanted()
        return len(self._ledger.held) < _MOST_UNANSWERED

    def _drop_unwanted(self) -> None:
        if self._is_muted:
            return
        confirmed = min(self._unconfirmed.values(), default=self._ledger.count + 1) - 1
        dropped = self._ledger.drop_unwanted(confirmed)
        if dropped and self.workers and not self._has_named_unwanted:
            self._has_named_unwanted = True
            log.warning("no worker that answers takes %s: see their --only", dropped[0].topic)

    async def _until(self, done: Callable[[], bool], patience_s: float | None = None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(patience_s):
                while not (self._failure or done()):
                    self._news.clear()
                    await self._news.wait()
        if self._failure:
            raise self._failure
        return done()

    def _send(self, message: Message) -> None:
        number, (topic, payload, _) = self._ledger.add(message), message
        if not self._is_muted:
            retain_s = _NOTE_KEPT_S if topic.startswith(NOTE_PREFIX) else 0
            self._unconfirmed[self._connection.send(topic, payload, 1, retain_s)] = number

    def _send_again(self, messages: Iterable[Message]) -> None:
        for message in messages:
            self._send(message)
        self._ask()

    def _ask(self) -> None:
        if self._asked < self._ledger.count and not self._is_muted:
            self._asked = self._ledger.count
            if self._ledger.trusted:
                self._question("all", qos=1)

    def _question(self, kind: str, qos: int) -> None:
        topic = f"{sync.ASK_PREFIX}{self._id}/{kind}/{self._ledger.count}"
        self._connection.send(topic, self._run.encode(), qos)

    async def _connect(self) -> None:
        connection = Connection(self._broker)
        await connection.open(*self._filters)
        self._connection, self._unconfirmed = connection, {}

    async def _keep_connected(self) -> None:
        try:
            while True:
                try:
                    await self._tend()
                except MqttError as error:
                    # A broker that restarted may have lost what it confirmed, and the worker's
                    # session too.
                    self._is_muted = True
                    self._ledger.trusted.clear()
                    await self._connection.close()
                    await self._backoff.wait(error)
                    await self._backoff.until_done(self._connect, (MqttError, OSError))
        except Exception as error:
            self._failure = error
            self._news.set()

    async def _tend(self) -> NoReturn:
        if not self.workers:
            self._unmute()
        while True:
            self._tick()
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK_S):
                    while True:
                        await self._connection.activity()
                        self._take_news()

    def _tick(self) -> None:
        ledger = self._ledger
        if ledger.held and time.monotonic() - self._progress_s > _PATIENCE_S:
            self._drop_unwanted()
            self._progress_s = time.monotonic()
            if ledger.held:
                ledger.trusted.clear()
        if not ledger.trusted or ledger.trusted != ledger.known:
            # QoS 0, so that greetings never fill an absent worker's queue.
            self._question("hello", qos=0)
        self._ask()

    def _unmute(self) -> None:
        if self._is_muted:
            self._is_muted = False
            self._send_again(self._ledger.take_all())

    def _take_news(self) -> None:
        connection = self._connection
        for packet_id, refusal in connection.take_confirmed().items():
            message = self._ledger.held.get(self._unconfirmed.pop(packet_id, 0))
            if refusal and not (message and message.topic.startswith(NOTE_PREFIX)):
                raise PublishError(f"{self._broker!r} turned a message down: {refusal}")
        for delivery in connection.take(len(connection.deliveries)):
            connection.acknowledge(delivery)
            if delivery.message.topic.startswith(NOTE_PREFIX):
                self.notes[delivery.message.topic] = delivery.message.payload
            else:
                with suppress(ValueError):
                    self._take_answer(delivery.message)
        self._news.set()

    def _take_answer(self, message: Message) -> None:
        *_, kind, count = message.topic.split("/")
        scope, refusal = sync.read_answer(message)
        if refusal and self._log_refusals:
            log.warning("the worker refused %r", refusal)
        elif refusal:
            self.refusals.add(refusal)
        held, is_new = len(self._ledger.held), scope not in self._ledger.trusted
        again = self._ledger.answered(scope, int(count), vouches=kind == "all")
        if is_new or len(self._ledger.held) < held:
            self._progress_s = time.monotonic()
        if is_new:
            # Questions put while no worker was trusted were never sent.
            self._asked = 0
            self._send_again(again)
        self._unmute()


async def worker_is_listening(broker: Broker) -> bool:
    publisher = MqttPublisher(broker, run="")
    try:
        return await publisher.open(_TICK_S)
    finally:
        await publisher.close()
