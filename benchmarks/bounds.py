"""Shows that one worker stays within bounds, and what it takes. Real servers, real games.

    python -m benchmarks.bounds seasons SEASON_FILE...   memory, rate and Redis's size
    python -m benchmarks.bounds edits SEASON_FILE        a game ten times as long, edited throughout
    python -m benchmarks.bounds junk SEASON_FILE         100,000 bad messages among live games
    python -m benchmarks.bounds sizing SEASON_FILE       what 100 live games cost

It reads the worker's own /metrics, whose process figures need Linux.
"""

import asyncio
import json
import sys
import time
import urllib.request
from collections import Counter
from contextlib import contextmanager
from itertools import chain, zip_longest
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import redis
from prometheus_client.parser import text_string_to_metric_families

from engine.wire import encode
from replay.punt_simulator import simulate_punt
from streams import servers
from streams.mqtt_client import Broker
from streams.mqtt_publisher import MqttPublisher
from streams.redis_store import DEAD_LETTERS_KEY
from tests.games import without
from tests.harness.junk import junk
from tests.served import StoredGame, eventually, gainline, json_lines, worker

EDITS = 300
JUNK_MESSAGES = 100_000
JUNK_GAMES = 16


class Served:
    def __init__(self, mosquitto, store, port):
        self.mosquitto, self.store, self._port = mosquitto, store, port
        self.redis = redis.Redis.from_url(store.url)

    def metrics(self):
        text = urllib.request.urlopen(f"http://127.0.0.1:{self._port}/metrics").read().decode()
        families = text_string_to_metric_families(text)
        return {sample.name: sample.value for each in families for sample in each.samples}

    def cpu_s(self):
        return self.metrics()["process_cpu_seconds_total"]

    def memory_mb(self):
        return self.metrics()["process_resident_memory_bytes"] / 1e6

    def publish(self, messages):
        """Returns once the worker has handled them all."""
        handled = self.metrics()["gainline_messages_total"]

        async def publish():
            nonlocal handled
            async with MqttPublisher(Broker.from_url(self.mosquitto.url), "") as publisher:
                for topic, payload in messages:
                    await publisher.publish(topic, payload)
                    handled += 1

        asyncio.run(publish())
        eventually(lambda: self.metrics()["gainline_messages_total"] >= handled, 600, every_s=1)


@contextmanager
def served(*options):
    port = servers.free_port()
    with (
        TemporaryDirectory() as folder,
        servers.mosquitto(Path(folder)) as mosquitto,
        servers.redis(Path(folder)) as store,
        worker(mosquitto, store, "--port", port, *options),
    ):
        yield Served(mosquitto, store, port)


def live_games(season):
    games = {}
    for line in json_lines(gainline("convert", season).stdout):
        event = {k: v for k, v in line["payload"].items() if k not in ("mode", "run")}
        games.setdefault(line["topic"], []).append(event)
    return games


def encoded(topic, events):
    return [(topic, json.dumps(event).encode()) for event in events]


def seasons(*files):
    """Redis keeps each game for 30 s, as it would for days at the real pace."""
    with served("--keep-days", 30 / 86400) as rig:
        print(f"at the start: {rig.memory_mb():.0f} MB")
        for file in files:
            games, before = live_games(file), rig.metrics()
            redis_s, began_s = _cpu_s(rig.redis), time.monotonic()
            rig.publish(chain.from_iterable(encoded(*game) for game in games.items()))
            events, wall_s = sum(map(len, games.values())), time.monotonic() - began_s
            worker_s = rig.cpu_s() - before["process_cpu_seconds_total"]
            keys = rig.redis.keys(f"gainline:{{nfl:{next(reversed(games)).split('/')[-1]}}}:*")
            game_mb = sum(rig.redis.memory_usage(key, samples=0) for key in keys) / 1e6
            print(
                f"{Path(file).name}: {len(games)} games, {events:,} events in {wall_s:.0f} s;"
                f" worker {rig.memory_mb():.0f} MB and {1e6 * worker_s / events:.0f} us an event;"
                f" Redis {rig.redis.info('memory')['used_memory'] / 1e6:.0f} MB,"
                f" {1e6 * (_cpu_s(rig.redis) - redis_s) / events:.0f} us an event,"
                f" {game_mb:.2f} MB for the last game",
                flush=True,
            )
        assert rig.metrics()["gainline_refused_messages_total"] == 0


def _cpu_s(client):
    used = client.info("cpu")
    return used["used_cpu_sys"] + used["used_cpu_user"]


def sizing(season):
    """The frames are simulated punts, the costliest kind."""
    games = {topic: events[:-1] for topic, events in list(live_games(season).items())[:100]}
    plays = [message for game in games.items() for message in encoded(*game)]
    punt = [encode(frame) for frame in simulate_punt("punt", "home", 70, seed=1)]
    frames = [(topic.replace("/feed/", "/track/"), frame) for frame in punt for topic in games]
    with served() as rig:
        print(f"at the start: {rig.memory_mb():.0f} MB")
        for name, messages in (("new events", plays), ("repeats", plays), ("frames", frames)):
            before_s = rig.cpu_s()
            rig.publish(messages)
            each_us = 1e6 * (rig.cpu_s() - before_s) / len(messages)
            print(f"{len(messages):,} {name}: {each_us:.0f} us each; {rig.memory_mb():.0f} MB")
        assert rig.metrics()["gainline_refused_messages_total"] == 0


def edits(season):
    """Simulated: the long game is a real one with each play ten times over."""
    info, *plays, _ = next(iter(live_games(season).values()))
    costs_ms = {1: [], 10: []}
    with served() as rig:
        for seed, times in enumerate([1, 10] * 3):
            topic, random = f"gainline/feed/nfl/edited-{seed}", Random(seed)
            log = [
                play | {"id": f"{play['id']}-{copy}", "order": play["order"] + copy / 100}
                for play in plays
                for copy in range(times)
            ]
            rig.publish(encoded(topic, [info, *log]))
            gains = [play for play in log if "yards" in play]
            changes = [
                play | {"revision": 2e9 + number, "yards": play["yards"] + random.randint(1, 9)}
                for number, play in enumerate(random.choices(gains, k=EDITS))
            ]
            before = rig.metrics()
            rig.publish(encoded(topic, changes))
            spent = {name: value - before.get(name, 0) for name, value in rig.metrics().items()}
            assert spent["gainline_refused_messages_total"] == 0
            costs_ms[times].append(1000 * spent["process_cpu_seconds_total"] / EDITS)
            print(
                f"{len(log):>5} plays: {costs_ms[times][-1]:.2f} ms of the worker's CPU and"
                f" {spent['gainline_updates_total'] / EDITS:.0f} updates an edit"
            )
    print(f"ten times the length costs {sorted(costs_ms[10])[1] / sorted(costs_ms[1])[1]:.1f}x")


def junk_among_games(season):
    games = dict(list(live_games(season).items())[:JUNK_GAMES])
    good = list(filter(None, chain(*zip_longest(*(encoded(*game) for game in games.items())))))
    ids = [topic.split("/")[-1] for topic in games]
    with served() as rig:
        rig.publish(good)
        clean = [without(StoredGame(rig.store.url, game).stream(), "times") for game in ids]
    random, reasons, last = Random(0), [], "0"
    counts = Counter(random.choices(range(len(good)), k=JUNK_MESSAGES))
    with served() as rig:

        def mixed():
            """Reads the dead letters as it goes, since only the newest 1,000 are kept."""
            for place, message in enumerate(good):
                yield message
                for _ in range(counts[place]):
                    yield junk(*message, random)
                read_letters()

        def read_letters():
            nonlocal last
            for letter, fields in rig.redis.xrange(DEAD_LETTERS_KEY, f"({last}"):
                last = letter.decode()
                reasons.append(fields[b"reason"])

        rig.publish(mixed())
        read_letters()
        metrics = rig.metrics()
        dirty = [without(StoredGame(rig.store.url, game).stream(), "times") for game in ids]
    differing = sum(a != b for a, b in zip(clean, dirty, strict=True))
    faults = [reason for reason in reasons if not reason or b"fault in Gainline" in reason]
    print(
        f"{metrics['gainline_refused_messages_total']:,.0f} refused, {len(reasons):,} dead letters,"
        f" {len(faults)} without a proper reason; {differing} of {len(ids)} games differ;"
        f" the worker used {metrics['process_cpu_seconds_total']:.0f} s of CPU"
        f" and ends at {metrics['process_resident_memory_bytes'] / 1e6:.0f} MB"
    )
    assert (len(reasons), faults, dirty) == (JUNK_MESSAGES, [], clean)


if __name__ == "__main__":
    measures = {"seasons": seasons, "edits": edits, "junk": junk_among_games, "sizing": sizing}
    measures[sys.argv[1]](*sys.argv[2:])
