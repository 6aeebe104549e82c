"""Tracking through the engine: `python benchmarks/punt_frames.py TRACKING_FILE [ONE_PUNT_IN]`.

First what each fault of a feed does to `return_risk`, against the clean frames of the same punts,
whose tags give the kick and the arrival. Then the cost of a frame, from its bytes to its update's,
and whether one worker keeps up with 300 games. Compare times within one run only.
"""

import json
import math
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import paho.mqtt.client as mqtt
import redis
from msgspec.structs import replace

from engine.core import Engine, Incoming
from engine.frames import FRAMES_PER_S, Ball
from engine.wire import GameKey, decode, encode
from models.bundle import load_models
from models.punt_features import FIELD_WIDTH_YD
from replay.tables import open_table
from replay.tracking import read_tracking
from streams import servers

KEY = GameKey("nfl", "punts")
BATCH_SIZES = (1, 64)
GAMES = 300
TICKS = 150


def turned(frames, _):
    def turn(thing):
        return replace(thing, x=120 - thing.x, y=FIELD_WIDTH_YD - thing.y)

    return [
        replace(
            frame,
            ball=frame.ball and turn(frame.ball),
            players=[replace(turn(p), vx=-p.vx, vy=-p.vy) for p in frame.players],
        )
        for frame in frames
    ]


def two_players_missing(frames, random):
    gone = {player.id for player in random.sample(frames[0].players, 2)}
    return [replace(f, players=[p for p in f.players if p.id not in gone]) for f in frames]


def jumping(frames, random):
    def jumped(ball):
        yards, angle = random.uniform(2, 10), random.uniform(0, math.tau)
        return Ball(ball.x + yards * math.cos(angle), ball.y + yards * math.sin(angle))

    return [
        replace(f, ball=jumped(f.ball)) if f.ball and random.random() < 0.05 else f for f in frames
    ]


FAULTS = {
    "none": lambda frames, _: frames,
    "the other direction": turned,
    "no tags": lambda frames, _: [replace(frame, tag=None) for frame in frames],
    "no velocities": lambda frames, _: [
        replace(f, players=[replace(p, vx=None, vy=None) for p in f.players]) for f in frames
    ],
    "two players missing": two_players_missing,
    "1 player in 10 flickers": lambda frames, random: [
        replace(f, players=[p for p in f.players if random.random() >= 0.1]) for f in frames
    ],
    "1 frame in 5 lost": lambda frames, random: [f for f in frames if random.random() >= 0.2],
    "no ball in 1 in 5": lambda frames, random: [
        replace(frame, ball=None) if random.random() < 0.2 else frame for frame in frames
    ],
    "ball jumps in 1 in 20": jumping,
}


def risks(frames, models):
    games = Engine(models).apply([Incoming(KEY, frame) for frame in frames]).games
    return {u.frame: u.zero_or_loss for u in games[KEY].updates if u.flight == "in_air"}


def flight_of(frames):
    kick = next((f.frame for f in frames if f.tag == "punt"), math.inf)
    arrival = next((f.frame for f in frames if f.tag == "arrival" and f.frame > kick), None)
    return range(kick, arrival) if arrival else range(0)


def show_faults(plays, models):
    print(f"{'fault':<24} punts  covered  early  late  shift: mean    p99")
    clean = [risks(frames, models) for frames in plays]
    for name, fault in FAULTS.items():
        count, shifts, random = Counter(), [], Random(0)
        for frames, truth in zip(plays, clean, strict=True):
            sent, flight = fault(frames, random), flight_of(frames)
            said = risks(sent, models)
            count["punts"] += bool(said)
            shifts += [abs(said[number] - truth[number]) for number in said.keys() & truth.keys()]
            if truth and flight:
                count["in the air"] += sum(frame.frame in flight for frame in sent)
                count["covered"] += sum(number in flight for number in said)
                count["early"] += sum(number < flight.start for number in said)
                count["late"] += sum(number >= flight.stop for number in said)
        print(
            f"{name:<24} {count['punts']:5} {count['covered'] / count['in the air']:8.1%}"
            f" {count['early']:6} {count['late']:5}"
            f" {np.mean(shifts):12.3f} {np.quantile(shifts, 0.99):6.3f}"
        )


def show_costs(plays, models):
    """Each punt is a game of its own, and all are in the air together: the worst case."""
    ticks = [[] for _ in range(max(map(len, plays)))]
    for game, frames in enumerate(plays):
        for tick, frame in zip(ticks, frames, strict=False):
            tick.append((f"gainline/track/nfl/{game}", encode(frame)))
    for size in BATCH_SIZES:
        engine, batches = Engine(models), []
        for tick in ticks:
            for start in range(0, len(tick), size):
                messages, started_s = tick[start : start + size], time.process_time()
                games = engine.apply([Incoming(*decode(*each)) for each in messages]).games
                updates = [encode(update) for game in games.values() for update in game.updates]
                cost_s = time.process_time() - started_s
                batches.append((len(updates), len(messages) - len(updates), cost_s))
        table = np.array(batches)
        flying_us, other_us = 1e6 * np.linalg.lstsq(table[:, :2], table[:, 2])[0]
        print(
            f"batches of {size:<2}: {flying_us:.0f} us a frame in flight, {other_us:.0f} us another"
        )


def show_worker(plays, folder):
    """A real worker and servers. Every game sends punts without a pause, each at its own stage."""
    with servers.mosquitto(folder) as broker, servers.redis(folder) as store:
        run = [sys.executable, "-m", "gainline", "run", "--mqtt", broker.url, "--redis", store.url]
        with subprocess.Popen(run, stdout=subprocess.PIPE) as worker:
            try:
                worker.stdout.readline()
                sent, expected = publish_games(plays, broker)
                client, updates = redis.Redis.from_url(store.url), []
                for key in client.scan_iter("gainline:*:updates"):
                    updates += [json.loads(each[b"json"]) for _, each in client.xrange(key)]
            finally:
                worker.kill()
    times = [each["times"] for each in updates if each["signal"] == "return_risk"]
    lags_ms = [1000 * (each["published_s"] - each["received_s"]) for each in times]
    print(
        f"worker, {GAMES} games at 10 Hz: {len(times)} of {expected} updates from {sent} frames, "
        f"{np.median(lags_ms):.0f} ms from receipt to commit (p99 {np.quantile(lags_ms, 0.99):.0f})"
    )


def publish_games(plays, broker):
    frames, ticks = [frame for frames in plays for frame in frames], range(TICKS)
    starts = Random(0).sample(range(len(frames) - TICKS), GAMES)
    messages = [
        [(f"gainline/track/nfl/{start}", encode(frames[start + tick])) for start in starts]
        for tick in ticks
    ]
    games = Engine(load_models()).apply([Incoming(*decode(*m)) for t in messages for m in t]).games
    client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
    client.connect("127.0.0.1", broker.port)
    started_s = time.perf_counter()
    for tick in ticks:
        for topic, payload in messages[tick]:
            client.publish(topic, payload)
        client.loop(timeout=0)
        time.sleep(max(started_s + (tick + 1) / FRAMES_PER_S - time.perf_counter(), 0))
    time.sleep(1)
    return GAMES * TICKS, sum(len(game.updates) for game in games.values())


if __name__ == "__main__":
    games = read_tracking(open_table(Path(sys.argv[1])), print)
    tracked = [play for plays in games.values() for play in plays]
    plays = [play.frames() for play in tracked[:: int(sys.argv[2]) if sys.argv[2:] else 1]]
    print(f"{len(plays)} plays")
    show_faults(plays, load_models())
    show_costs(plays[:GAMES], load_models())
    with TemporaryDirectory() as scratch:
        show_worker(plays, Path(scratch))
