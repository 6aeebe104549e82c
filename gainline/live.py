"""A worker inside this process, with its updates drawn in the terminal: for `demo` and `watch`."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rich.live import Live

from engine.alerts.rules import AlertRules
from engine.wire import GameKey
from gainline.live_view import LiveView
from models.bundle import Models
from streams.bus import Publisher, StoreError
from streams.embedded import EmbeddedInbox, EmbeddedStore
from streams.mqtt_client import Broker
from streams.mqtt_inbox import MqttInbox
from streams.mqtt_publisher import MqttPublisher, worker_is_listening
from streams.redis_store import RedisStore
from streams.retry import Backoff
from streams.worker import Worker


class Urls(NamedTuple):
    mqtt: str
    redis: str


class Show:
    """Games published through `publisher` appear in the view."""

    def __init__(self, publisher: Publisher, store: EmbeddedStore | RedisStore) -> None:
        self.publisher = publisher
        self._store, self._view = store, LiveView()
        self._games: set[GameKey] = set()
        self.subscribed = asyncio.Event()

    async def add(self, key: GameKey) -> None:
        """Starts from the game's present, which a store that already has it will not repeat."""
        if key not in self._games:
            self._games.add(key)
            await self._catch_up(key)

    async def finish(self) -> None:
        """Takes in whatever the subscription has yet to deliver."""
        await asyncio.sleep(0.2)
        for key in self._games:
            await self._catch_up(key)

    async def draw(self) -> None:
        with Live(self._view, refresh_per_second=8) if sys.stdout.isatty() else nullcontext():
            await Backoff("the store").until_done(self._listen, (StoreError,))

    async def _listen(self) -> None:
        async with self._store.subscribe() as updates:
            self.subscribed.set()
            for key in list(self._games):
                await self._catch_up(key)
            async for payload in updates:
                self._take(payload)

    async def _catch_up(self, key: GameKey) -> None:
        latest = await Backoff("the store").until_done(
            lambda: self._store.latest(key), (StoreError,)
        )
        for payload in latest:
            self._take(payload)

    def _take(self, payload: bytes) -> None:
        line = self._view.take(payload, only=self._games)
        if line and not sys.stdout.isatty():
            print(line, flush=True)


@asynccontextmanager
async def live_show(
    urls: Urls | None, models: Models, run: str, alert_rules: AlertRules
) -> AsyncIterator[Show]:
    """Embedded without `urls`. With them, a worker that is already listening there is used."""
    store: EmbeddedStore | RedisStore
    publisher: Publisher
    async with AsyncExitStack() as stack:
        if urls:
            broker, store = Broker.from_url(urls.mqtt), RedisStore(urls.redis)
        else:
            folder = stack.enter_context(TemporaryDirectory(prefix="gainline-"))
            store = EmbeddedStore(Path(folder) / "journal.jsonl")
        stack.push_async_callback(store.close)
        worker = Worker(models, store, alert_rules=alert_rules)
        group = await stack.enter_async_context(asyncio.TaskGroup())
        tasks: list[asyncio.Task[None]] = []
        stack.callback(lambda: [task.cancel() for task in tasks])
        if not urls:
            publisher = inbox = EmbeddedInbox()
            tasks.append(group.create_task(worker.run(inbox)))
        elif not await worker_is_listening(broker):
            ready = asyncio.Event()
            tasks.append(group.create_task(_work(broker, worker, ready)))
            await ready.wait()
        async with MqttPublisher(broker, run) if urls else nullcontext(publisher) as opened:
            show = Show(opened, store)
            tasks.append(group.create_task(show.draw()))
            await show.subscribed.wait()
            yield show
        await show.finish()


async def _work(broker: Broker, worker: Worker, ready: asyncio.Event) -> None:
    # No session: it ends with this command, and the broker should keep nothing for it.
    inbox = MqttInbox(broker, None, ready.set)
    try:
        await worker.run(inbox)
    finally:
        await inbox.close()
