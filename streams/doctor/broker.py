"""Checks the broker by trying it, since it does not tell its settings."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from streams.doctor.findings import Findings
from streams.mqtt_client import Broker, Connection, MqttError
from streams.mqtt_publisher import MqttPublisher, PublishError

# Past Mosquitto's default of 1,000.
_PROBE_MESSAGES = 1200
_PROBE_SESSION_S = 60
_PATIENCE_S = 10
_ANSWERS_WITHIN_S = 2


async def check_broker(broker: Broker) -> Findings:
    found = Findings()
    try:
        async with asyncio.timeout(_PATIENCE_S):
            kept = await _kept_for_an_absent_client(broker)
    except (MqttError, OSError) as error:
        found.unreachable("broker", MqttError(str(error) or "it did not answer in time"))
        return found
    found.ok("broker", f"{broker.host}:{broker.port} takes MQTT 5 at QoS 1")
    found.exposure("broker", broker.host, bool(broker.tls), bool(broker.username))
    detail = f"it kept {kept:,} of {_PROBE_MESSAGES:,} messages for an absent client"
    if kept < _PROBE_MESSAGES:
        mend = "set `max_queued_messages 0` and `persistence true`, as in Gainline's mosquitto.conf"
        found.fail("broker queue", detail, mend)
    else:
        found.ok("broker queue", detail)
    await _check_workers(broker, found)
    return found


async def _check_workers(broker: Broker, found: Findings) -> None:
    publisher = MqttPublisher(broker, run="doctor")
    try:
        if await publisher.open(_ANSWERS_WITHIN_S):
            found.ok("round trip", "a worker answers through the broker")
        else:
            found.fail("round trip", "no worker answers", "start `gainline run` with this --mqtt")
    except PublishError as error:
        found.unreachable("round trip", error)
    finally:
        await publisher.close()


async def _kept_for_an_absent_client(broker: Broker) -> int:
    name = uuid.uuid4().hex[:12]
    session, topic = f"gainline-doctor-{name}", f"gainline/doctor/{name}"
    async with _subscribed(Connection(broker, session, session_kept_s=_PROBE_SESSION_S), topic):
        pass
    async with _subscribed(Connection(broker), f"{topic}/unused") as sender:
        waiting = {sender.send(topic, b"", qos=1) for _ in range(_PROBE_MESSAGES)}
        while waiting:
            await sender.activity()
            confirmed = sender.take_confirmed()
            waiting -= confirmed.keys()
            if "Not authorized" in confirmed.values():
                raise MqttError("this user is not authorized to publish under gainline/")
    kept = 0
    async with _subscribed(Connection(broker, session, session_kept_s=0), topic) as receiver:
        with suppress(TimeoutError):
            while True:
                for delivery in receiver.take(_PROBE_MESSAGES):
                    receiver.acknowledge(delivery)
                    kept += 1
                if kept >= _PROBE_MESSAGES:
                    break
                await asyncio.wait_for(receiver.activity(), _ANSWERS_WITHIN_S)
    return kept


@asynccontextmanager
async def _subscribed(connection: Connection, topic: str) -> AsyncIterator[Connection]:
    await connection.open(topic)
    try:
        while not connection.is_subscribed:
            await connection.activity()
        yield connection
    finally:
        await connection.close()
