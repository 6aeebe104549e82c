"""Times each interface on a small and a large input: `python benchmarks/interfaces.py SEASON_FILE`.

Compare figures within one run only. Work that grows as its input does shows a ratio of one or less.
"""

import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import paho.mqtt.client as mqtt
import redis

from streams import servers

GAINLINE = [sys.executable, "-m", "gainline"]
LATENCY_EVENTS_PER_S = 200


def seconds(*arguments):
    started_s = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([*GAINLINE, *map(str, arguments)], check=True, **quiet)
    return time.perf_counter() - started_s


def compare(name, small, large):
    (small_s, small_count), (large_s, large_count) = small, large
    ratio = (large_s / large_count) / (small_s / small_count)
    print(
        f"{name:<18}{small_count:>7,} in {small_s:5.2f} s {large_count:>9,} in {large_s:6.2f} s"
        f" {large_count / large_s:>9,.0f}/s   cost each, large over small: {ratio:.2f}"
    )


def situations(path, count):
    rng = random.Random(count)
    rows = (
        f"{rng.randint(1, 4)},{rng.randint(1, 10)},{rng.randint(10, 99)},{rng.randint(1, 4)}"
        for _ in range(count)
    )
    path.write_text("\n".join(["down,distance,yards_to_goal,period", *rows]))
    return path


def latencies_ms(lines, broker, store):
    """From publishing a play to hearing its last signal on a Redis channel."""
    heard = redis.Redis.from_url(store.url).pubsub()
    heard.psubscribe("gainline:nfl:latency-*:decision")
    heard.get_message(timeout=5)
    client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
    client.connect("127.0.0.1", broker.port)
    for line in lines:
        started_s = time.perf_counter()
        client.publish(
            line["topic"].replace("nfl/", "nfl/latency-"), json.dumps(line["payload"]), 1
        )
        if line["payload"]["type"] != "game":
            heard.get_message(timeout=5)
            yield 1000 * (time.perf_counter() - started_s)
        client.loop(timeout=0.001)
        time.sleep(max(started_s + 1 / LATENCY_EVENTS_PER_S - time.perf_counter(), 0))


def main(season, folder):
    converted = subprocess.check_output([*GAINLINE, "convert", season])
    lines = [json.loads(line) for line in converted.splitlines()]
    game = lines[0]["topic"].rpartition("/")[2]
    in_game = sum(line["topic"] == lines[0]["topic"] for line in lines)

    def events(name, command, *options):
        small = seconds(command, season, "--game", game, *options)
        compare(name, (small, in_game), (seconds(command, season, *options), len(lines)))

    print(f"--help            {seconds('--help'):.2f} s")
    print(f"analyze fourth-down {seconds('analyze', 'fourth-down'):.2f} s")
    events("convert", "convert")
    events("replay --json", "replay", "--json")
    events("replay --out", "replay", "--out", folder / "plays.parquet")
    events("evaluate", "evaluate", "--peer", folder / "plays.parquet")
    compare(
        "predict FILE",
        *((seconds("predict", situations(folder / "s.csv", n)), n) for n in (200, 40_000)),
    )
    with servers.mosquitto(folder) as broker, servers.redis(folder) as store:
        started_s = time.perf_counter()
        run = [*GAINLINE, "run", "--mqtt", broker.url, "--redis", store.url]
        with subprocess.Popen(run, stdout=subprocess.PIPE) as worker:
            try:
                worker.stdout.readline()
                print(f"worker ready      {time.perf_counter() - started_s:.2f} s")
                cuts = statistics.quantiles(latencies_ms(lines[:2000], broker, store), n=100)
                print(f"latency           p50 {cuts[49]:.2f} ms, p99 {cuts[98]:.2f} ms")
                events("MQTT to Redis", "replay", "--speed", "max", "--mqtt", broker.url)
            finally:
                worker.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
