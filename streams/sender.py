"""Lets a bridge's many games share one publisher."""

import asyncio
import time
from collections.abc import Sequence

from engine.events import FeedEvent
from engine.wire import GameKey, encode, topic_for
from streams.bus import Message, Publisher
from streams.documents import Send
from streams.recorder import Recorder


def sender(publisher: Publisher, recorder: Recorder | None) -> Send:
    turn = asyncio.Lock()

    async def send(key: GameKey, events: Sequence[FeedEvent]) -> None:
        messages = [Message(topic_for(key, event), encode(event), time.time()) for event in events]
        if recorder:
            recorder.record(messages)
        async with turn:
            for topic, payload, _ in messages:
                await publisher.publish(topic, payload)
            await publisher.flush()

    return send
