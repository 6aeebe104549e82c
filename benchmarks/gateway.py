"""Many pages on one gateway: `python benchmarks/gateway.py [CLIENTS]`.

A real game's plays go through a real worker at five a second, which is about 200 times their real
pace. A latency runs from just before the commit to Redis until a client has parsed the message.
Then the same again, beside clients that have stopped reading.
"""

import asyncio
import gc
import json
import socket
import statistics
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import msgspec
import uvloop

from engine.wire import GameKey, encode, topic_for
from replay.samples import sample_games
from streams import servers
from streams.mqtt_client import Broker
from streams.mqtt_publisher import MqttPublisher

GAINLINE = [sys.executable, "-m", "gainline"]
PLAYS_A_SECOND = 5
STALLED_CLIENTS = 20
FLOOD_EDITS = 6000
# One client in five is a dashboard, which takes every signal. The rest are tablets.
VIEWS = ("everything", "alerts", "alerts", "alerts", "alerts")


class Times(msgspec.Struct):
    published_s: float


class Update(msgspec.Struct):
    times: Times


class PageMessage(msgspec.Struct):
    updates: list[Update]


@contextmanager
def command(*arguments):
    with subprocess.Popen([*GAINLINE, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            yield process
        finally:
            process.kill()


def memory_mb(process):
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * 4096 / 1e6


def stalled_client(port, game):
    """It asks for every signal, and never reads a byte."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    client.connect(("127.0.0.1", port))
    client.sendall(
        f"GET /api/games/nfl/{game}/live HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\n"
        "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
    )
    return client


async def publish(broker_url, game, events, a_second=None):
    async with MqttPublisher(Broker.from_url(broker_url), "") as publisher:
        for event in events:
            await publisher.publish(topic_for(GameKey("nfl", game), event), encode(event))
            if a_second:
                await asyncio.sleep(1 / a_second)


async def latencies_ms(broker_url, port, game, clients, events):
    found, decode = [], msgspec.json.Decoder(PageMessage).decode

    async def listen(page):
        async for message in page:
            if updates := decode(message.data).updates:
                found.append(1000 * (time.time() - updates[0].times.published_s))

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        address = f"ws://127.0.0.1:{port}/api/games/nfl/{game}/live?view="
        pages = [await session.ws_connect(address + VIEWS[at % 5]) for at in range(clients)]
        for page in pages:
            await page.receive()
        listeners = [asyncio.create_task(listen(page)) for page in pages]
        gc.freeze()
        await publish(broker_url, game, events, PLAYS_A_SECOND)
        await asyncio.sleep(0.5)
        for listener in listeners:
            listener.cancel()
    return found


def report(name, found):
    cuts = statistics.quantiles(found, n=100)
    print(f"{name:<34} {len(found):>7,} messages  p50 {cuts[49]:5.1f} ms  p99 {cuts[98]:5.1f} ms")


def edits(play, count, first_revision):
    changes = ({"revision": first_revision + edit, "text": f"edit {edit}"} for edit in range(count))
    return (msgspec.structs.replace(play, **change) for change in changes)


async def join_late_ms(port, game):
    async with aiohttp.ClientSession() as session:
        started_s = time.perf_counter()
        address = f"ws://127.0.0.1:{port}/api/games/nfl/{game}/live"
        async with session.ws_connect(address, max_msg_size=0) as page:
            size = len((await page.receive()).data)
            return 1000 * (time.perf_counter() - started_s), size


def request_ms(port, path):
    def once():
        started_s = time.perf_counter()
        json.load(urllib.request.urlopen(f"http://127.0.0.1:{port}{path}"))
        return 1000 * (time.perf_counter() - started_s)

    return statistics.median(once() for _ in range(50))


async def measure(broker_url, port, gateway, clients):
    game = sample_games()[0]
    events = [game.info, *game.plays[:150]]
    report(f"{clients} clients", await latencies_ms(broker_url, port, "plain", clients, events))

    stalled = [stalled_client(port, "stalled") for _ in range(STALLED_CLIENTS)]
    await publish(broker_url, "stalled", events[:2])
    # Enough to fill what the kernel buffers for them.
    await publish(broker_url, "stalled", edits(events[1], FLOOD_EDITS // 4, 1), 400)
    before_mb = memory_mb(gateway)
    await publish(broker_url, "stalled", edits(events[1], FLOOD_EDITS, FLOOD_EDITS), 400)
    growth_mb = memory_mb(gateway) - before_mb
    print(f"{FLOOD_EDITS:,} edits past {len(stalled)} stalled clients: {growth_mb:+.1f} MB")
    stalled += [stalled_client(port, "stalled") for _ in range(STALLED_CLIENTS)]
    found = await latencies_ms(broker_url, port, "stalled", clients, events[2:])
    report(f"{clients} clients beside stalled ones", found)

    print(f"the gateway's memory: {memory_mb(gateway):.0f} MB")
    print("joining late: {:.1f} ms for {:,} bytes".format(*await join_late_ms(port, "plain")))
    for path in ("/graphics/nfl/plain.json", "/api/games/nfl/plain", "/api/games"):
        print(f"GET {path}: {request_ms(port, path):.1f} ms")


def main(clients=500):
    with ExitStack() as stack:
        folder, port = Path(stack.enter_context(TemporaryDirectory())), servers.free_port()
        broker, store = (
            stack.enter_context(new(folder)) for new in (servers.mosquitto, servers.redis)
        )
        stack.enter_context(command("run", "--mqtt", broker.url, "--redis", store.url))
        gateway = stack.enter_context(command("serve", "--redis", store.url, "--port", port))
        uvloop.run(measure(broker.url, port, gateway, int(clients)))


if __name__ == "__main__":
    main(*sys.argv[1:])
