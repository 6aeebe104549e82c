"""Publishes one run's events without outrunning the worker, and again after a lost connection."""

import asyncio
import itertools
import logging
import uuid
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack, suppress
from typing import Self

from models.errors import UserError
from streams.mqtt_client import Broker, Connection, MqttError
from streams.mqtt_inbox import SYNC_ASK_PREFIX, SYNC_DONE_PREFIX
from streams.retry import Backoff

log = logging.getLogger(__name__)

# A broker confirms a message that it then drops from a full queue, and Mosquitto's holds 1,000. So
# the worker is asked to answer after each window, and fewer than that may be unanswered.
_WINDOW_MESSAGES = 128
_MOST_UNANSWERED = 768
_GREETING_S = 0.5
_GREETINGS = 4
_PATIENCE_S = 5.0


class PublishError(UserError):
    """The broker could not be reached at the start, or turns the messages down."""


class MqttPublisher:
    """An async context manager. Leaving it waits until everything has been taken."""

    def __init__(self, broker: Broker, run: str, *, log_refusals: bool = False) -> None:
        self._broker, self._run, self._log_refusals = broker, run, log_refusals
        self._id = uuid.uuid4().hex[:12]
        self._backoff = Backoff(repr(broker))
        self._stack = AsyncExitStack()
        # Both hold QoS 1 messages: those that the broker, and the worker, have yet to vouch for.
        self._unconfirmed: dict[int, tuple[str, bytes]] = {}
        self._unanswered: deque[tuple[str, bytes]] = deque()
        self._sent = self._answers = 0
        # Why the worker refused events of this run, if it did.
        self.refusals: set[str] = set()

    async def __aenter__(self) -> Self:
        if not await self.open(_GREETINGS):
            log.warning(
                "no worker answers: is `gainline run` up? The broker keeps messages for an "
                "absent worker only if it has run before, and only up to its queue limit"
            )
        return self

    async def open(self, greetings: int) -> bool:
        """Connects, and says whether a worker answers."""
        try:
            await self._connect()
            return await self._greet(range(greetings))
        except (MqttError, OSError) as error:
            await self.close()
            raise PublishError(f"cannot connect to {self._broker!r}: {error}") from error

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                self._ask(self._sent)
                await self.flush()
                if not await self._until(lambda: not self._unanswered, _PATIENCE_S):
                    left = len(self._unanswered)
                    log.warning("the worker is away; the broker holds %d messages for it", left)
        finally:
            await self.close()

    async def publish(self, topic: str, payload: bytes, qos: int = 1) -> None:
        if not qos:
            self._connection.send(topic, payload, qos)
            return
        self._send(topic, payload)
        self._sent += 1
        if self._answers:
            self._unanswered.append((topic, payload))
        if self._sent % _WINDOW_MESSAGES == 0:
            self._ask(self._sent)
            await self._until(lambda: len(self._unconfirmed) <= _WINDOW_MESSAGES)
            if not await self._until(self._has_room, _PATIENCE_S):
                log.warning("the worker is away; waiting for it, so that nothing is lost")
                await self._until(self._has_room)

    async def flush(self) -> None:
        """Waits until the broker has confirmed everything sent at QoS 1."""
        await self._until(lambda: not self._unconfirmed)

    def _has_room(self) -> bool:
        return len(self._unanswered) + _WINDOW_MESSAGES <= _MOST_UNANSWERED

    def _send(self, topic: str, payload: bytes) -> None:
        self._unconfirmed[self._connection.send(topic, payload, qos=1)] = topic, payload

    def _ask(self, count: int, qos: int = 1) -> None:
        """The answer will vouch for the first `count` messages."""
        self._connection.send(f"{SYNC_ASK_PREFIX}{self._id}/{count}", self._run.encode(), qos)

    async def _greet(self, tries: Iterable[int]) -> bool:
        """Whether a worker is listening. QoS 0, so that greetings never fill its queue."""
        answers = self._answers
        for _ in tries:
            self._ask(0, qos=0)
            with suppress(TimeoutError):
                await self._listen(lambda: self._answers > answers, _GREETING_S)
                return True
        return False

    async def _until(self, done: Callable[[], bool], patience_s: float | None = None) -> bool:
        while True:
            try:
                await self._listen(done, patience_s)
                return True
            except TimeoutError:
                return False
            except MqttError as error:
                await self._backoff.wait(error)
                await self._backoff.until_done(self._resume, (MqttError, OSError))

    async def _listen(self, done: Callable[[], bool], patience_s: float | None) -> None:
        self._take_news()
        while not done():
            async with asyncio.timeout(patience_s):
                await self._connection.activity()
            self._take_news()

    def _take_news(self) -> None:
        connection = self._connection
        if connection.refusal:
            raise PublishError(f"{self._broker!r} turned a message down: {connection.refusal}")
        for packet_id in connection.take_confirmed():
            self._unconfirmed.pop(packet_id, None)
        while connection.deliveries:
            delivery = connection.deliveries.popleft()
            connection.acknowledge(delivery)
            topic, refusal, _ = delivery.message
            if (count := topic.rpartition("/")[2]).isdecimal():
                self._answers += 1
                while self._unanswered and len(self._unanswered) > self._sent - int(count):
                    self._unanswered.popleft()
            if refusal and self._log_refusals:
                log.warning("the worker refused %r", refusal.decode(errors="replace"))
            elif refusal:
                self.refusals.add(refusal.decode(errors="replace"))

    async def _resume(self) -> None:
        """A broker that restarted may have lost what it confirmed, and the worker's session too."""
        await self._connect()
        if self._answers:
            await self._greet(itertools.count())
        again = list(self._unanswered or self._unconfirmed.values())
        self._unconfirmed = {}
        for topic, payload in again:
            self._send(topic, payload)
        self._ask(self._sent)

    async def _connect(self) -> None:
        await self.close()
        connection = Connection(self._broker)
        await self._stack.enter_async_context(connection)
        await connection.subscribe_to(f"{SYNC_DONE_PREFIX}{self._id}/+")
        self._connection = connection

    async def close(self) -> None:
        with suppress(MqttError, OSError):
            await self._stack.aclose()


async def worker_is_listening(broker: Broker) -> bool:
    publisher = MqttPublisher(broker, run="")
    try:
        return await publisher.open(greetings=1)
    finally:
        await publisher.close()
