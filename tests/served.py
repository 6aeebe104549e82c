"""Runs the real commands against real servers."""

import asyncio
import json
import select
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager

import redis
import redis.asyncio

from engine.wire import encode, topic_for
from streams.bus import Message
from streams.roster import Limits
from streams.scope import Scope
from streams.served import ServedWorker, Settings
from tests.games import KEY

GAINLINE = [sys.executable, "-m", "gainline"]


def gainline(*arguments, check=True, **options):
    done = subprocess.run(
        [*GAINLINE, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@contextmanager
def running(*arguments):
    with subprocess.Popen(
        [*GAINLINE, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def await_ready(process):
    assert select.select([process.stdout], [], [], 30)[0], "the worker never said that it was ready"
    assert "ready" in process.stdout.readline()


@contextmanager
def worker(mosquitto, redis_server, *options):
    with running("run", "--mqtt", mosquitto.url, "--redis", redis_server.url, *options) as process:
        await_ready(process)
        yield process


@asynccontextmanager
async def in_process_worker(mqtt_url, redis_url, models, only=()):
    settings, ready = (
        Settings(mqtt_url, redis_url, "test", Scope.parse(only), Limits()),
        asyncio.Event(),
    )
    served = ServedWorker(settings, models, None)
    task = asyncio.create_task(served.run(ready.set, ready.clear))
    try:
        await asyncio.wait_for(ready.wait(), 30)
        yield served
        assert not task.done(), task.exception()
    finally:
        task.cancel()
        await asyncio.wait([task])


@asynccontextmanager
async def channels(redis_url):
    """Every update from now on, as a user's subscriber hears it."""
    async with redis.asyncio.from_url(redis_url) as client, client.pubsub() as subscription:
        await subscription.psubscribe("gainline:*")
        await subscription.get_message(timeout=30)
        yield (message["data"] async for message in subscription.listen())


def messages(events, key=KEY):
    return [Message(topic_for(key, event), encode(event)) for event in events]


def eventually(condition, within_s=30, every_s=0.01):
    deadline_s = time.monotonic() + within_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(every_s)
    return result


def cluster_is_up(node):
    return redis.Redis.from_url(node.url).cluster("info")["cluster_state"] == "ok"


class StoredGame:
    def __init__(self, redis_url, game):
        self.client = redis.Redis.from_url(redis_url)
        self.prefix = f"gainline:{{nfl:{game}}}"

    def length(self):
        return self.client.xlen(f"{self.prefix}:updates")

    def raw_stream(self):
        return [fields[b"json"] for _, fields in self.client.xrange(f"{self.prefix}:updates")]

    def stream(self):
        return [json.loads(update) for update in self.raw_stream()]

    def latest(self):
        fields = self.client.hgetall(f"{self.prefix}:latest")
        return {signal.decode(): json.loads(value) for signal, value in fields.items()}

    def is_final(self):
        state = self.latest().get("state", {})
        return state.get("status") == "final" and state["play"] is None
