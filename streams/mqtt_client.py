"""The one file that knows which MQTT client is in use."""

import asyncio
import logging
import socket
import ssl
import time
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlsplit

import aiomqtt
from paho.mqtt.client import MQTTMessage
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from models.errors import UserError
from streams.backlog import Backlog, Delivery
from streams.bus import Message

MqttError = aiomqtt.MqttError

_DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883}
_KEEPALIVE_S = 15
_SESSION_KEPT_S = 7 * 24 * 3600
# Mosquitto's defaults allow 20 messages in flight, queue 1,000 more and drop the rest. MQTT 5 lets
# the client raise the first number, so that a burst waits here instead of being lost there.
_RECEIVE_MAXIMUM = 65535
_quiet = logging.Logger("mqtt", logging.CRITICAL)


class Broker(NamedTuple):
    host: str
    port: int
    tls: bool
    username: str | None
    password: str | None

    @classmethod
    def from_url(cls, url: str) -> Self:
        # The URL may hold a password, so the error does not repeat it.
        malformed = UserError("an MQTT URL looks like mqtt://HOST:PORT or mqtts://HOST:PORT")
        try:
            parts = urlsplit(url)
            port = parts.port or _DEFAULT_PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise malformed from None
        if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
            raise malformed
        username, password = (part and unquote(part) for part in (parts.username, parts.password))
        return cls(parts.hostname, port, parts.scheme == "mqtts", username, password)

    def __repr__(self) -> str:
        return f"the MQTT broker at {self.host}:{self.port}"


class Connection(aiomqtt.Client):
    """One connection, never reused, so that an acknowledgement cannot outlive it.

    aiomqtt acknowledges on receipt, which loses whatever a crash catches before its commit. paho,
    beneath it, can leave that to the caller.
    """

    def __init__(self, broker: Broker, session_id: str | None = None) -> None:
        properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        properties.ReceiveMaximum = _RECEIVE_MAXIMUM
        properties.SessionExpiryInterval = _SESSION_KEPT_S if session_id else 0
        super().__init__(
            broker.host,
            broker.port,
            username=broker.username,
            password=broker.password,
            identifier=session_id,
            protocol=aiomqtt.ProtocolVersion.V5,
            clean_start=session_id is None,
            properties=properties,
            keepalive=_KEEPALIVE_S,
            tls_context=ssl.create_default_context() if broker.tls else None,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            logger=_quiet,
        )
        self._client.disable_logger()
        self._client.manual_ack_set(True)
        self.deliveries = Backlog()
        # Why the broker last turned down a message that was sent to it.
        self.refusal: str | None = None
        self._activity = asyncio.Event()
        self._confirmed: set[int] = set()
        self._disconnected.add_done_callback(self._wake)

    async def subscribe_to(self, *topic_filters: str) -> None:
        granted = await self.subscribe([(topic_filter, 1) for topic_filter in topic_filters])
        if any(code != 1 for code in granted):
            raise MqttError(f"the broker did not grant QoS 1 on {', '.join(topic_filters)}")

    async def activity(self) -> None:
        """Waits until a message or a confirmation may have come. Raises if the connection ends."""
        self._raise_if_lost()
        await self._activity.wait()
        self._activity.clear()
        self._raise_if_lost()

    def read_waiting(self, at_most: int) -> None:
        """paho reads one packet for each turn of the event loop, which would keep batches tiny."""
        while (held := len(self.deliveries)) < at_most and not self._disconnected.done():
            self._client.loop_read()
            if len(self.deliveries) <= held:
                return

    def acknowledge(self, delivery: Delivery) -> None:
        if delivery.qos and not self._disconnected.done():
            self._client.ack(delivery.packet_id, delivery.qos)

    def send(self, topic: str, payload: bytes, qos: int) -> int:
        """Queues a message without waiting. `take_confirmed` returns its id once it is through."""
        return self._client.publish(topic, payload, qos).mid

    def take_confirmed(self) -> set[int]:
        confirmed, self._confirmed = self._confirmed, set()
        return confirmed

    def _raise_if_lost(self) -> None:
        if self._disconnected.done():
            raise MqttError(str(self._disconnected.exception() or "the connection was closed"))

    def _wake(self, disconnected: "asyncio.Future[None]") -> None:
        if not disconnected.cancelled():
            disconnected.exception()
        self._activity.set()

    def _on_message(self, client: Any, userdata: Any, message: MQTTMessage) -> None:
        received = Message(message.topic, bytes(message.payload), time.time())
        self.deliveries.add(Delivery(received, message.mid, message.qos))
        self._activity.set()

    def _on_publish(
        self, client: Any, userdata: Any, mid: int, reason_code: Any, properties: Any
    ) -> None:
        if reason_code.is_failure:
            self.refusal = str(reason_code)
        self._confirmed.add(mid)
        self._activity.set()
