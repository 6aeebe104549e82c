"""`gainline demo`: the sample games through a real worker, shown live."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.live import Live

from gainline.live_view import LiveView
from gainline.loop import run_loop
from models.bundle import load_models
from replay.player import publish_scripts
from replay.samples import sample_scripts
from replay.script import run_id
from streams import servers
from streams.bus import Inbox
from streams.embedded import EmbeddedInbox, EmbeddedStore
from streams.mqtt_client import Broker
from streams.mqtt_inbox import MqttInbox
from streams.mqtt_publisher import MqttPublisher
from streams.redis_store import RedisStore
from streams.worker import Worker

_ABOUT = "Real games that the models were trained on. The punts' tracking is simulated."


def run(options: Namespace) -> None:
    with TemporaryDirectory(prefix="gainline-") as folder:
        try:
            run_loop(_demo(Path(folder), options))
        except KeyboardInterrupt:
            # Without --once, being stopped is the way out.
            if options.once:
                raise


async def _demo(folder: Path, options: Namespace) -> None:
    run, scripts, view = run_id(), sample_scripts(), LiveView()
    subscribed = asyncio.Event()
    inbox: Inbox
    store: EmbeddedStore | RedisStore
    async with AsyncExitStack() as stack:
        missing = servers.missing_servers()
        if options.embedded or missing:
            why = "as asked" if options.embedded else f"not found: {', '.join(missing)}"
            print(f"Running embedded, in one process ({why})", flush=True)
            inbox = embedded = EmbeddedInbox()
            store, broker = EmbeddedStore(folder / "journal.jsonl"), None
            subscribed.set()
        else:
            mqtt_url = stack.enter_context(servers.mosquitto(folder)).url
            redis_url = stack.enter_context(servers.redis(folder)).url
            print(f"Running served: {mqtt_url} {redis_url}", flush=True)
            store, broker = RedisStore(redis_url), Broker.from_url(mqtt_url)
            inbox = MqttInbox(broker, "gainline-demo", subscribed.set)
            stack.push_async_callback(inbox.close)
        stack.push_async_callback(store.close)
        print(_ABOUT, flush=True)
        updates = await stack.enter_async_context(store.subscribe())
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        worker = tasks.create_task(Worker(load_models(), store).run(inbox))
        shown = tasks.create_task(
            _show(updates, view, lambda: view.finished_games() == len(scripts))
        )
        await subscribed.wait()
        async with MqttPublisher(broker, run) if broker else nullcontext(embedded) as publisher:
            await publish_scripts(scripts, publisher, run, options.speed)
        await shown
        if not options.once:
            print("The games are over. Press Ctrl-C to quit.", flush=True)
            await worker
        worker.cancel()


async def _show(updates: AsyncIterator[bytes], view: LiveView, is_over: Callable[[], bool]) -> None:
    on_terminal = sys.stdout.isatty()
    with Live(view, refresh_per_second=10) if on_terminal else nullcontext():
        async for payload in updates:
            if (line := view.take(payload)) and not on_terminal:
                print(line, flush=True)
            if is_over():
                return
