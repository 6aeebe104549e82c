"""The worker's subscription: a persistent session that is picked up again after any outage."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress

from engine.wire import FEED_PREFIX, TRACK_PREFIX
from streams.backlog import FRAME_BACKLOG, Delivery
from streams.bus import MAX_BATCH_MESSAGES, Message
from streams.heartbeats import HEARTBEAT_PREFIX
from streams.mqtt_client import Broker, Connection, MqttError
from streams.retry import Backoff

# A publisher that sends `gainline/sync/ask/TOKEN` is answered on `gainline/sync/done/TOKEN` once
# all that it sent before is committed.
SYNC_ASK_PREFIX = "gainline/sync/ask/"
SYNC_DONE_PREFIX = "gainline/sync/done/"
_READ_AHEAD = FRAME_BACKLOG + MAX_BATCH_MESSAGES
_REFUSALS_KEPT = 256


class MqttInbox:
    def __init__(
        self,
        broker: Broker,
        client_id: str | None,
        on_subscribed: Callable[[], None] = lambda: None,
    ) -> None:
        self._broker, self._client_id, self._on_subscribed = broker, client_id, on_subscribed
        self._backoff = Backoff(repr(broker))
        self._stack = AsyncExitStack()
        self._connection: Connection | None = None
        self._unacknowledged: list[Delivery] = []
        self._refusals: OrderedDict[str, str] = OrderedDict()

    async def receive(self) -> Sequence[Message]:
        while True:
            try:
                connection = self._connection or await self._connect()
                while not connection.deliveries:
                    await connection.activity()
                connection.read_waiting(_READ_AHEAD)
                return self._take_batch(connection)
            except (MqttError, OSError) as error:
                await self.close()
                await self._backoff.wait(error)

    def acknowledge(self) -> None:
        deliveries, self._unacknowledged = self._unacknowledged, []
        if (connection := self._connection) is None:
            return
        for delivery in deliveries:
            connection.acknowledge(delivery)
            topic, run, _ = delivery.message
            if topic.startswith(SYNC_ASK_PREFIX):
                reason = self._refusals.pop(run[:256].decode(errors="replace"), "")
                token = topic.removeprefix(SYNC_ASK_PREFIX)[:64]
                connection.send(SYNC_DONE_PREFIX + token, reason.encode(), qos=0)
        connection.take_confirmed()

    def note_refusal(self, run: str, reason: str) -> None:
        """Kept for the publisher, which names its run when it asks for a sync."""
        self._refusals[run] = reason
        if len(self._refusals) > _REFUSALS_KEPT:
            self._refusals.popitem(last=False)

    async def close(self) -> None:
        self._connection, self._unacknowledged = None, []
        with suppress(MqttError, OSError):
            await self._stack.aclose()

    async def _connect(self) -> Connection:
        connection = Connection(self._broker, self._client_id)
        await self._stack.enter_async_context(connection)
        prefixes = FEED_PREFIX, TRACK_PREFIX, HEARTBEAT_PREFIX, SYNC_ASK_PREFIX
        await connection.subscribe_to(*(prefix + "#" for prefix in prefixes))
        self._connection = connection
        self._backoff.succeeded()
        self._on_subscribed()
        return connection

    def _take_batch(self, connection: Connection) -> list[Message]:
        waiting = connection.deliveries
        batch = [waiting.popleft() for _ in range(min(len(waiting), MAX_BATCH_MESSAGES))]
        self._unacknowledged += batch
        return [d.message for d in batch if not d.message.topic.startswith(SYNC_ASK_PREFIX)]
