"""Hands the operator's events to the worker, and says truthfully whether it took them."""

import asyncio
import time

from engine.wire import RefusedError
from gainline.web.gateway import Enter
from models.errors import UserError
from streams.bus import Message
from streams.embedded import EmbeddedInbox, EmbeddedStore
from streams.mqtt_client import Broker
from streams.mqtt_publisher import MqttPublisher, PublishError
from streams.recorder import Recorder

_GREETING_S = 2.0
_PATIENCE_S = 4.0
_UNCONFIRMED = "the worker has not confirmed it; it may still arrive"


def through_broker(broker: Broker, recorder: Recorder | None) -> Enter:
    async def enter(topic: str, payload: bytes, run: str) -> None:
        # A connection of its own, so that no event waits unseen behind one that has stalled.
        publisher = MqttPublisher(broker, run)
        try:
            async with asyncio.timeout(_PATIENCE_S):
                if not await publisher.open(_GREETING_S):
                    raise UserError("no worker answers, so nothing was entered")
                publisher.refusals.clear()
                _record(recorder, topic, payload)
                await publisher.publish(topic, payload)
                await publisher.__aexit__(None)
        except TimeoutError:
            raise UserError(_UNCONFIRMED) from None
        except PublishError as error:
            raise UserError(f"nothing was entered: {error}") from error
        finally:
            await publisher.close()
        if publisher.refusals:
            raise RefusedError(f"the worker refused it: {publisher.refusals.pop()}")

    return enter


def in_process(inbox: EmbeddedInbox, store: EmbeddedStore, recorder: Recorder | None) -> Enter:
    async def enter(topic: str, payload: bytes, run: str) -> None:
        try:
            async with asyncio.timeout(_PATIENCE_S):
                _record(recorder, topic, payload)
                await inbox.publish(topic, payload)
                await inbox.flush()
        except TimeoutError:
            raise UserError(_UNCONFIRMED) from None
        for letter in reversed(store.dead_letters):
            if letter.payload and payload.startswith(letter.payload.encode()):
                raise RefusedError(f"the worker refused it: {letter.reason}")

    return enter


def _record(recorder: Recorder | None, topic: str, payload: bytes) -> None:
    if recorder:
        recorder.record([Message(topic, payload, time.time())])
