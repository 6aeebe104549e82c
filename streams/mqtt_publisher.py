"""Publishes one run's events without outrunning the worker, and again after a lost connection."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from typing import Self

from models.errors import UserError
from streams.mqtt_client import Broker, Connection, MqttError
from streams.mqtt_inbox import SYNC_ASK_PREFIX, SYNC_DONE_PREFIX
from streams.retry import Backoff

log = logging.getLogger(__name__)

# A broker confirms a message that it then drops from a full queue; Mosquitto's holds 1,000. So the
# worker is asked to answer after each window of messages, and only so many may be unanswered.
_WINDOW_MESSAGES = 128
_WINDOWS_AHEAD = 3
_FIRST_ANSWER_S = 2.0
_LATER_ANSWER_S = 5.0


class PublishError(UserError):
    """The broker could not be reached at the start, or turns the messages down."""


class MqttPublisher:
    """An async context manager. Leaving it waits until everything has been taken."""

    def __init__(self, broker: Broker, run: str) -> None:
        self._broker, self._run = broker, run
        self._id = uuid.uuid4().hex[:12]
        self._backoff = Backoff(repr(broker))
        self._stack = AsyncExitStack()
        self._unconfirmed: dict[int, tuple[str, bytes]] = {}
        self._sent = self._asked = self._answered = 0
        self._worker_silent = False
        # Why the worker refused events of this run, if it did.
        self.refusals: set[str] = set()

    async def __aenter__(self) -> Self:
        try:
            await self._connect()
        except (MqttError, OSError) as error:
            await self._close()
            raise PublishError(f"cannot connect to {self._broker!r}: {error}") from error
        self._ask()
        await self._await_worker(windows_ahead=0)
        return self

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                self._ask()
                await self.flush()
                await self._await_worker(windows_ahead=0)
        finally:
            await self._close()

    async def publish(self, topic: str, payload: bytes, qos: int = 1) -> None:
        self._send(topic, payload, qos)
        self._sent += 1
        if self._sent % _WINDOW_MESSAGES == 0:
            self._ask()
            await self._until(lambda: len(self._unconfirmed) <= _WINDOW_MESSAGES)
            await self._await_worker(_WINDOWS_AHEAD)

    async def flush(self) -> None:
        """Waits until the broker has confirmed everything sent at QoS 1."""
        await self._until(lambda: not self._unconfirmed)

    def _send(self, topic: str, payload: bytes, qos: int) -> None:
        packet_id = self._connection.send(topic, payload, qos)
        if qos:
            self._unconfirmed[packet_id] = topic, payload

    def _ask(self) -> None:
        self._asked += 1
        self._send(f"{SYNC_ASK_PREFIX}{self._id}/{self._asked}", self._run.encode(), qos=1)

    async def _await_worker(self, windows_ahead: int) -> None:
        if self._worker_silent:
            return
        patience_s = _LATER_ANSWER_S if self._answered else _FIRST_ANSWER_S
        try:
            await self._until(lambda: self._asked - self._answered <= windows_ahead, patience_s)
        except TimeoutError:
            self._worker_silent = True
            log.warning(
                "no worker answers: is `gainline run` up? The broker keeps messages for an absent "
                "worker only if it has run before, and only up to the broker's queue limit"
            )

    async def _until(self, done: Callable[[], bool], patience_s: float | None = None) -> None:
        while True:
            self._take_news()
            if done():
                return
            try:
                async with asyncio.timeout(patience_s):
                    await self._connection.activity()
            except MqttError as error:
                self._take_news()
                await self._reconnect(error)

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
            if (number := topic.rpartition("/")[2]).isdecimal():
                self._answered, self._worker_silent = max(self._answered, int(number)), False
            if refusal:
                self.refusals.add(refusal.decode(errors="replace"))

    async def _reconnect(self, error: Exception) -> None:
        await self._backoff.wait(error)
        await self._backoff.until_done(self._connect, (MqttError, OSError))
        unconfirmed, self._unconfirmed = self._unconfirmed, {}
        for topic, payload in unconfirmed.values():
            self._send(topic, payload, qos=1)
        self._ask()

    async def _connect(self) -> None:
        await self._close()
        connection = Connection(self._broker)
        await self._stack.enter_async_context(connection)
        await connection.subscribe_to(f"{SYNC_DONE_PREFIX}{self._id}/+")
        self._connection = connection

    async def _close(self) -> None:
        with suppress(MqttError, OSError):
            await self._stack.aclose()
