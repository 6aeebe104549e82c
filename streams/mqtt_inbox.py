"""The worker's subscription: a persistent session that is picked up again after any outage."""

import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence

from engine.wire import FEED_PREFIX, TRACK_PREFIX
from streams import sync
from streams.backlog import FRAME_BACKLOG, Delivery
from streams.bus import MAX_BATCH_MESSAGES, Message
from streams.heartbeats import HEARTBEAT_PREFIX
from streams.mqtt_client import Broker, Connection, MqttError
from streams.retry import Backoff
from streams.scope import EVERY_GAME, Scope

_READ_AHEAD = FRAME_BACKLOG + MAX_BATCH_MESSAGES
_REFUSALS_KEPT = 256


class MqttInbox:
    def __init__(
        self,
        broker: Broker,
        client_id: str | None,
        on_subscribed: Callable[[], None] = lambda: None,
        *,
        scope: Scope = EVERY_GAME,
        may_connect: Callable[[], Awaitable[None]] | None = None,
        on_shed: Callable[[int], None] = lambda count: None,
    ) -> None:
        self._broker, self._client_id, self._on_subscribed = broker, client_id, on_subscribed
        self._scope, self._may_connect, self._on_shed = scope, may_connect, on_shed
        self._backoff = Backoff(repr(broker))
        self._connection: Connection | None = None
        self._is_announced = False
        self._away_since_s: float | None = None
        self._unacknowledged: list[Delivery] = []
        self._refusals: OrderedDict[str, str] = OrderedDict()

    @property
    def trouble(self) -> str | None:
        if self._is_announced:
            return None
        return f"{self._broker!r}: {self._backoff.cause or 'not subscribed yet'}"

    @property
    def waiting(self) -> int:
        return len(self._connection.deliveries) if self._connection else 0

    def probe(self) -> float:
        """How long the broker has been silent or lost. A first connection may take its time."""
        if self._connection:
            return self._connection.probe()
        return 0 if self._away_since_s is None else time.monotonic() - self._away_since_s

    async def receive(self) -> Sequence[Message]:
        while True:
            try:
                connection = self._connection or await self._connect()
                # A delivery shows it too, and the broker's answer may be behind thousands.
                is_subscribed = connection.is_subscribed or bool(connection.deliveries)
                if is_subscribed and not self._is_announced:
                    self._is_announced = True
                    self._backoff.succeeded()
                    self._on_subscribed()
                if connection.deliveries:
                    return self._take_batch(connection)
                await connection.activity()
            except (MqttError, OSError) as error:
                await self.close()
                await self._backoff.wait(error)

    def acknowledge(self) -> None:
        deliveries, self._unacknowledged = self._unacknowledged, []
        if (connection := self._connection) is None:
            return
        for delivery in deliveries:
            topic, run, _ = delivery.message
            # The answer goes first, so that a crash in between brings the question again.
            if topic.startswith(sync.ASK_PREFIX):
                reason = self._refusals.pop(run[:256].decode(errors="replace"), "")
                answer = sync.answer(topic, self._scope, reason)
                connection.send(answer.topic, answer.payload, qos=0)
            connection.acknowledge(delivery)
        connection.take_confirmed()

    def note_refusal(self, run: str, reason: str) -> None:
        """Kept for the publisher, which names its run when it asks for a sync."""
        self._refusals[run] = reason
        if len(self._refusals) > _REFUSALS_KEPT:
            self._refusals.popitem(last=False)

    async def close(self) -> None:
        connection, self._connection, self._unacknowledged = self._connection, None, []
        self._is_announced, self._away_since_s = False, self._away_since_s or time.monotonic()
        if connection:
            await connection.close()

    async def _connect(self) -> Connection:
        if self._may_connect:
            await self._may_connect()
        prefixes = FEED_PREFIX, TRACK_PREFIX, HEARTBEAT_PREFIX
        filters = [each for prefix in prefixes for each in self._scope.topic_filters(prefix)]
        connection = Connection(self._broker, self._client_id, on_shed=self._on_shed)
        await connection.open(*filters, sync.ASK_PREFIX + "#")
        self._connection, self._away_since_s = connection, None
        return connection

    def _take_batch(self, connection: Connection) -> list[Message]:
        connection.read_waiting(_READ_AHEAD)
        batch = connection.take(MAX_BATCH_MESSAGES)
        self._unacknowledged += batch
        return [d.message for d in batch if not d.message.topic.startswith(sync.ASK_PREFIX)]
