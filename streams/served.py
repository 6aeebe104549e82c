"""The worker between a real broker and a real Redis."""

from collections.abc import Callable
from typing import NoReturn

from models.bundle import Models
from streams.bus import StoreError
from streams.mqtt_client import Broker
from streams.mqtt_inbox import MqttInbox
from streams.recorder import RecordedInbox, Recorder
from streams.redis_store import RedisStore
from streams.retry import Backoff
from streams.worker import Worker


async def serve(
    mqtt_url: str,
    redis_url: str,
    client_id: str,
    models: Models,
    on_ready: Callable[[], None],
    recorder: Recorder | None,
) -> NoReturn:
    """Runs until cancelled. `on_ready` is called on each subscription, once Redis has answered."""
    inbox = MqttInbox(Broker.from_url(mqtt_url), client_id, on_ready)
    store = RedisStore(redis_url)
    try:
        await Backoff("the store").until_done(store.ping, (StoreError,))
        await Worker(models, store, inbox.note_refusal).run(
            RecordedInbox(inbox, recorder) if recorder else inbox
        )
    finally:
        await inbox.close()
        await store.close()
