"""A worker, a gateway and a view in the terminal, all in this process: for `demo` and `watch`."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from rich.live import Live

from engine.alerts.rules import AlertRules
from engine.wire import GameKey
from gainline.live_view import LiveView
from gainline.web.gateway import Gateway
from gainline.web.server import Site
from gainline.web.stations import embedded_gateway, served_gateway
from models.bundle import Models
from streams.bus import Publisher, StoreError
from streams.mqtt_client import Broker
from streams.mqtt_inbox import MqttInbox
from streams.mqtt_publisher import MqttPublisher, worker_is_listening
from streams.recorder import Recorder
from streams.redis_store import RedisStore
from streams.retry import Backoff
from streams.tasks import in_background
from streams.worker import Worker


class Urls(NamedTuple):
    mqtt: str
    redis: str


class Show:
    """Games published through `publisher` appear in the view."""

    def __init__(self, publisher: Publisher, gateway: Gateway) -> None:
        self.publisher, self.gateway = publisher, gateway
        self._view, self._reading = LiveView(), asyncio.Lock()
        self._bookmarks: dict[GameKey, bytes | None] = {}
        self.subscribed = asyncio.Event()

    async def add(self, key: GameKey) -> None:
        """Starts from the game's present, which a store that already has it will not repeat."""
        if key not in self._bookmarks:
            await Backoff("the store").until_done(lambda: self._read([key]), (StoreError,))

    async def finish(self) -> None:
        """Takes in whatever the subscription has yet to name."""
        await asyncio.sleep(0.2)
        await Backoff("the store").until_done(lambda: self._read([*self._bookmarks]), (StoreError,))

    async def draw(self) -> None:
        with Live(self._view, refresh_per_second=8) if sys.stdout.isatty() else nullcontext():
            await Backoff("the store").until_done(self._listen, (StoreError,))

    async def _listen(self) -> None:
        async with self.gateway.outlet.changes() as changed:
            self.subscribed.set()
            await self._read([*self._bookmarks])
            async for key in changed:
                if key in self._bookmarks:
                    await self._read([key])

    async def _read(self, keys: list[GameKey]) -> None:
        async with self._reading:
            readings = await self.gateway.outlet.read({k: self._bookmarks.get(k) for k in keys})
            for key, (updates, bookmark, from_start) in readings.items():
                lines = [self._view.take(update) for update in updates]
                # What the store held before is history, unless it was seen to hold nothing.
                if from_start and self._bookmarks.get(key, b"") is not None:
                    lines = [self._view.present_line(key)]
                self._bookmarks[key] = bookmark
                if any(lines) and not sys.stdout.isatty():
                    print(*filter(None, lines), sep="\n", flush=True)


@asynccontextmanager
async def live_show(
    bus: Urls | Path,
    models: Models,
    run: str,
    rules: AlertRules,
    site: Site,
    recorder: Recorder | None = None,
    *,
    notes: str | None = None,
) -> AsyncIterator[Show]:
    """Embedded, if `bus` is a journal. On servers, a worker that is already listening is used."""
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        if isinstance(bus, Path):
            gateway, inbox, _ = await enter(embedded_gateway(bus, models, rules, recorder))
            show = Show(inbox, gateway)
        else:
            broker, store = Broker.from_url(bus.mqtt), RedisStore(bus.redis)
            stack.push_async_callback(store.close)
            gateway = await enter(served_gateway(bus.redis, bus.mqtt, rules, recorder))
            if not await worker_is_listening(broker):
                worker, ready = Worker(models, store, alert_rules=rules), asyncio.Event()
                await enter(in_background(_work(broker, worker, ready)))
                await ready.wait()
            show = Show(await enter(MqttPublisher(broker, run, notes=notes)), gateway)
        await enter(site.serving(gateway))
        await gateway.ready.wait()
        print(site.notice(), flush=True)
        await enter(in_background(show.draw()))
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
