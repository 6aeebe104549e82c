"""The one file that knows which MQTT client is in use."""

import asyncio
import logging
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlsplit

import aiomqtt
from paho.mqtt.client import MQTTMessage
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

from engine.wire import MAX_MESSAGE_BYTES
from models.errors import UserError
from streams.backlog import Backlog, Delivery
from streams.bus import Message
from streams.tasks import cancellable
from streams.urls import check_url, tls_context

MqttError = aiomqtt.MqttError

_DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883}
# A silent connection is given up after twice this.
_KEEPALIVE_S = 5
_TIMEOUT_S = 5
_PING_AFTER_S = 0.2
_SESSION_KEPT_S = 7 * 24 * 3600
# Mosquitto's defaults allow 20 messages in flight, queue 1,000 more and drop the rest. MQTT 5 lets
# the client raise the first number, so that a burst waits here instead of being lost there.
_RECEIVE_MAXIMUM = 65535
_quiet = logging.Logger("mqtt", logging.CRITICAL)


class Broker(NamedTuple):
    host: str
    port: int
    tls: ssl.SSLContext | None
    username: str | None
    password: str | None

    @classmethod
    def from_url(cls, url: str) -> Self:
        malformed = "an MQTT URL looks like mqtt://HOST:PORT or mqtts://HOST:PORT"
        check_url(url, malformed)
        parts = urlsplit(url)
        try:
            port = parts.port or _DEFAULT_PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise UserError(malformed) from None
        if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
            raise UserError(malformed)
        username, password = (part and unquote(part) for part in (parts.username, parts.password))
        tls = tls_context(url) if parts.scheme == "mqtts" else None
        return cls(parts.hostname, port, tls, username, password)

    def __repr__(self) -> str:
        return f"the MQTT broker at {self.host}:{self.port}"


class Connection(aiomqtt.Client):
    """One connection, never reused, so that an acknowledgement cannot outlive it.

    aiomqtt acknowledges on receipt, which loses whatever a crash catches before its commit. paho,
    beneath it, can leave that to the caller.
    """

    def __init__(
        self,
        broker: Broker,
        session_id: str | None = None,
        *,
        session_kept_s: int = _SESSION_KEPT_S,
        on_shed: Callable[[int], None] = lambda count: None,
    ) -> None:
        properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        properties.ReceiveMaximum = _RECEIVE_MAXIMUM
        properties.SessionExpiryInterval = session_kept_s if session_id else 0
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
            timeout=_TIMEOUT_S,
            tls_context=broker.tls,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            logger=_quiet,
        )
        self._client.disable_logger()
        self._client.manual_ack_set(True)
        self.deliveries = Backlog(on_shed)
        self.is_subscribed = False
        self._can_retain = True
        self._heard_s = 0.0
        self._is_closed = self._is_paused = False
        self._activity = asyncio.Event()
        self._confirmed: dict[int, str | None] = {}
        self._disconnected.add_done_callback(self._wake)

    async def open(self, *topic_filters: str) -> None:
        """Does not wait for `is_subscribed`, which comes behind all that the session holds."""
        try:
            with cancellable():
                await self.__aenter__()
        except BaseException:
            self._drop()
            raise
        options = SubscribeOptions(qos=1, noLocal=True)
        self._client.subscribe([(topic_filter, options) for topic_filter in topic_filters])

    async def close(self) -> None:
        try:
            with cancellable(), suppress(MqttError, OSError):
                await self.__aexit__(None, None, None)
        finally:
            self._drop()

    async def activity(self) -> None:
        """Waits until a message or a confirmation may have come. Raises if the connection ends."""
        self._raise_if_lost()
        await self._activity.wait()
        self._activity.clear()
        self._raise_if_lost()

    def probe(self) -> float:
        """Pings a quiet broker, and says how long it has been since one went unanswered."""
        now_s = time.monotonic()
        if self._is_paused or self._disconnected.done() or now_s - self._heard_s < _PING_AFTER_S:
            return 0
        if pinged_s := self._client._ping_t:
            return now_s - max(pinged_s, self._heard_s)
        self._client._send_pingreq()
        return 0

    def read_waiting(self, at_most: int) -> None:
        """paho reads one packet for each turn of the event loop, which would keep batches tiny."""
        while (held := len(self.deliveries)) < at_most and not self._is_paused:
            self._read()
            if len(self.deliveries) <= held:
                return

    def take(self, at_most: int) -> list[Delivery]:
        taken = self.deliveries.take(at_most)
        if self._is_paused and not self.deliveries.is_full:
            self._is_paused = False
            self._watch(self._loop.add_reader, self._read)
        return taken

    def acknowledge(self, delivery: Delivery) -> None:
        if delivery.qos and not self._disconnected.done():
            self._client.ack(delivery.packet_id, delivery.qos)

    def send(self, topic: str, payload: bytes, qos: int, retain_s: int = 0) -> int:
        """Queues a message without waiting. `take_confirmed` returns its id once it is through."""
        if not (retain_s and self._can_retain):
            return self._client.publish(topic, payload, qos).mid
        properties = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
        properties.MessageExpiryInterval = retain_s
        return self._client.publish(topic, payload, qos, retain=True, properties=properties).mid

    def take_confirmed(self) -> dict[int, str | None]:
        """By id, why the broker turned the message down, if it did."""
        confirmed, self._confirmed = self._confirmed, {}
        return confirmed

    def _read(self) -> None:
        try:
            self._client.loop_read()
            # What TLS has already decrypted does not make the socket readable.
            while isinstance(sock := self._client.socket(), ssl.SSLSocket) and sock.pending():
                self._client.loop_read()
        except Exception as error:
            self._fail(error)
        if self.deliveries.is_full and (sock := self._client.socket()):
            self._is_paused = True
            self._loop.remove_reader(sock.fileno())

    def _write(self) -> None:
        try:
            self._client.loop_write()
        except Exception as error:
            self._fail(error)

    def _watch(
        self, add: Callable[[int, Callable[[], None]], None], then: Callable[[], None]
    ) -> None:
        """aiomqtt would watch a socket that has closed meanwhile, or that nobody wants now."""
        if self._is_closed:
            self._drop()
        elif sock := self._client.socket():
            add(sock.fileno(), then)

    def _drop(self) -> None:
        self._is_closed = True
        self._client._sock_close()

    def _fail(self, error: Exception) -> None:
        if not self._disconnected.done():
            self._disconnected.set_exception(error)

    def _raise_if_lost(self) -> None:
        if self._disconnected.done():
            raise MqttError(str(self._disconnected.exception() or "the connection was closed"))

    def _wake(self, disconnected: "asyncio.Future[None]") -> None:
        if not disconnected.cancelled():
            disconnected.exception()
        self._activity.set()

    def _on_socket_open(self, client: Any, userdata: Any, sock: Any) -> None:
        def begin() -> None:
            self._misc_task = self._loop.create_task(self._misc_loop())
            self._watch(self._loop.add_reader, self._read)

        self._loop.call_soon_threadsafe(begin)

    def _on_socket_register_write(self, client: Any, userdata: Any, sock: Any) -> None:
        self._loop.call_soon_threadsafe(self._watch, self._loop.add_writer, self._write)

    def _on_connect(
        self, client: Any, userdata: Any, flags: Any, reason_code: Any, properties: Any = None
    ) -> None:
        self._can_retain = bool(getattr(properties, "RetainAvailable", True))
        super()._on_connect(client, userdata, flags, reason_code, properties)

    def _on_subscribe(
        self, client: Any, userdata: Any, mid: int, reason_codes: Any, properties: Any = None
    ) -> None:
        if refused := [code for code in reason_codes if code != 1]:
            self._fail(MqttError(f"it did not grant QoS 1 under gainline/: {refused[0]}"))
        self.is_subscribed = not refused
        self._activity.set()

    def _on_message(self, client: Any, userdata: Any, message: MQTTMessage) -> None:
        # One byte past the limit is enough to be refused for it.
        payload = bytes(message.payload[: MAX_MESSAGE_BYTES + 1])
        received = Message(message.topic, payload, time.time())
        self.deliveries.add(Delivery(received, message.mid, message.qos))
        self._heard_s = time.monotonic()
        self._activity.set()

    def _on_publish(
        self, client: Any, userdata: Any, mid: int, reason_code: Any, properties: Any
    ) -> None:
        self._confirmed[mid] = str(reason_code) if reason_code.is_failure else None
        self._activity.set()
