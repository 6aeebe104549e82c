"""A gateway on each of the two buses."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from engine.alerts.rules import AlertRules
from gainline.web.entry import in_process, through_broker
from gainline.web.gateway import Gateway
from models.bundle import Models
from models.errors import UserError
from streams.embedded import EmbeddedInbox, EmbeddedStore
from streams.mqtt_client import Broker
from streams.outlet_embedded import EmbeddedOutlet
from streams.outlet_redis import RedisOutlet
from streams.recorder import Recorder
from streams.tasks import in_background
from streams.worker import Worker


class Embedded(NamedTuple):
    gateway: Gateway
    inbox: EmbeddedInbox
    store: EmbeddedStore


@asynccontextmanager
async def served_gateway(
    redis_url: str, mqtt_url: str | None, rules: AlertRules, recorder: Recorder | None = None
) -> AsyncIterator[Gateway]:
    enter = through_broker(Broker.from_url(mqtt_url), recorder) if mqtt_url else None
    outlet = RedisOutlet(redis_url)
    try:
        yield Gateway(outlet, rules, enter)
    finally:
        await outlet.close()


@asynccontextmanager
async def embedded_gateway(
    journal: Path, models: Models, rules: AlertRules, recorder: Recorder | None = None
) -> AsyncIterator[Embedded]:
    """With a worker of its own."""
    if journal.is_dir() or not journal.parent.is_dir():
        raise UserError(f"--journal: {journal} is not a file in a folder that exists")
    store, inbox = EmbeddedStore(journal), EmbeddedInbox()
    try:
        outlet = EmbeddedOutlet(store, desk_path(journal))
        gateway = Gateway(outlet, rules, in_process(inbox, store, recorder))
        async with in_background(Worker(models, store, alert_rules=rules).run(inbox)):
            yield Embedded(gateway, inbox, store)
    finally:
        await store.close()


def desk_path(journal: Path) -> Path:
    return journal.with_name(f"{journal.name}.desk")
