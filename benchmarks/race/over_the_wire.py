"""One round of a contestant between real servers: a burst, paced events, or tracking frames."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import paho.mqtt.client as mqtt
import redis

from streams import servers

LAST = "gainline/feed/nfl/last", b'{"type":"status","status":"scheduled","revision":0}'
_PATIENCE_S = 120


class Rig(NamedTuple):
    process: subprocess.Popen
    publisher: mqtt.Client
    store: redis.Redis
    ready_s: float

    def memory_mb(self):
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def listen(self, pattern):
        heard = self.store.pubsub()
        heard.psubscribe(pattern)
        heard.get_message(timeout=_PATIENCE_S)
        return heard


@contextmanager
def rig(command):
    """New servers, and the contestant that `command(mqtt_url, redis_url)` starts."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        broker, store = (
            stack.enter_context(new(folder)) for new in (servers.mosquitto, servers.redis)
        )
        started_s = time.perf_counter()
        process = subprocess.Popen(command(broker.url, store.url), stdout=subprocess.PIPE)
        stack.enter_context(process)
        stack.callback(process.kill)
        assert b"ready" in process.stdout.readline()
        ready_s = time.perf_counter() - started_s
        publisher = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        publisher.max_inflight_messages_set(0)
        publisher.connect("127.0.0.1", broker.port)
        publisher.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        publisher.loop(timeout=1)
        client = stack.enter_context(redis.Redis.from_url(store.url))
        yield Rig(process, publisher, client, ready_s)


def burst_s(rig, messages, last=LAST):
    """The contestant is paused while they queue, so that the publisher's own cost is left out."""
    heard = rig.listen("gainline:nfl:last:win_probability")
    rig.process.send_signal(signal.SIGSTOP)
    sent = [rig.publisher.publish(*message, qos=1) for message in [*messages, last]]
    while not sent[-1].is_published():
        rig.publisher.loop(timeout=0.01)
    started_s = time.perf_counter()
    rig.process.send_signal(signal.SIGCONT)
    assert heard.get_message(timeout=_PATIENCE_S), "the last event was never scored"
    return time.perf_counter() - started_s


def latencies_ms(rig, messages, a_second, signal_name="win_probability", qos=1):
    """From each one's publishing until its update is heard. None waits for another."""
    heard, sent_s, found = rig.listen(f"gainline:nfl:*:{signal_name}"), {}, []

    def name(game, fields, play):
        return game, fields.get(play), fields.get("frame")

    def listen_until(until_s):
        while message := heard.get_message(timeout=max(until_s - time.perf_counter(), 0)):
            now_s, update = time.perf_counter(), json.loads(message["data"])
            if at_s := sent_s.pop(name(update["game"], update, "play"), None):
                found.append(1000 * (now_s - at_s))

    field = "id" if qos else "play"
    names = [name(topic.rpartition("/")[2], json.loads(body), field) for topic, body in messages]
    started_s = time.perf_counter()
    for number, message in enumerate(messages):
        listen_until(started_s + number / a_second)
        sent_s[names[number]] = time.perf_counter()
        rig.publisher.publish(*message, qos=qos)
        if qos and number:
            rig.publisher.loop_read()
    kept_pace = (time.perf_counter() - started_s) * a_second < 1.05 * len(messages)
    listen_until(time.perf_counter() + 0.5)
    assert kept_pace, "the publisher fell behind, so the machine is too busy to measure on"
    return found
