"""Races Gainline against the usual stack, with every signal on.

    python -m benchmarks.race FIT_SEASON RACE_SEASON TRACKING_FILE [--rounds N] [--only PART...]

The contestants take turns within each round, and each figure is the median over the rounds.
Compare figures within one run only. It needs Linux, Mosquitto, Redis and the `bench` extra.
"""

import argparse
import gc
import json
import subprocess
import sys
import time
from collections import defaultdict
from itertools import chain, islice, zip_longest
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from benchmarks.race import peer_models
from benchmarks.race.over_the_wire import LAST, burst_s, latencies_ms, rig
from engine.core import Engine, Incoming
from engine.frames import FRAMES_PER_S
from engine.updates import Times
from engine.wire import decode, encode
from gainline.alert_rules import load_alert_rules
from models.bundle import load_models
from replay.tables import open_table
from replay.tracking import read_tracking

GAINLINE = [sys.executable, "-m", "gainline"]
# A Sunday's games, side by side.
GAMES_AT_ONCE = 16
BURST_EVENTS = 5000
PACED_EVENTS, PACED_A_SECOND = 1400, 200
TIMED_PLAYS = 1000
TRACKED_GAMES, TRACKED_S = (100, 300), 6
GAMES_IN_MEMORY = 100


def gainline_worker(mqtt_url, redis_url):
    return [*GAINLINE, "run", "--mqtt", mqtt_url, "--redis", redis_url]


def seconds(work):
    started_s = time.perf_counter()
    work()
    return time.perf_counter() - started_s


def command_s(*arguments):
    command = [*GAINLINE, *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def side_by_side(games):
    return [message for turn in zip_longest(*games) for message in turn if message]


class Race:
    def __init__(self, options, folder):
        self.options, self.folder, self.figures = options, folder, defaultdict(list)
        self.peer_folder = options.peer_models or folder
        if not (self.peer_folder / "points.ubj").exists():
            peer_models.fit(options.fit_season, self.peer_folder)
        converted = subprocess.check_output([*GAINLINE, "convert", options.race_season])
        games = defaultdict(list)
        for line in map(json.loads, converted.splitlines()):
            games[line["topic"]].append((line["topic"], encode(line["payload"])))
        self.games = list(games.values())
        starts = range(0, len(games), GAMES_AT_ONCE)
        sundays = (side_by_side(self.games[at : at + GAMES_AT_ONCE]) for at in starts)
        self.messages = list(islice(chain.from_iterable(sundays), BURST_EVENTS))
        self.models, self.rules = load_models(), load_alert_rules()
        self.snaps = peer_models.snaps_of(options.race_season)
        self.rows = peer_models.feature_rows(self.snaps)
        self.peer = [peer_models.load(self.peer_folder, name) for name in ("win", "points")]
        self._prepare_floor()
        gc.freeze()

    def note(self, measure, contestant, value):
        self.figures[measure, contestant].append(value)

    def contestants(self):
        def module(name, *arguments):
            start = [sys.executable, "-m", f"benchmarks.race.{name}"]
            return lambda *urls: [*start, *urls, *arguments]

        return {
            "Gainline": gainline_worker,
            "peer": module("peer_worker", self.peer_folder, "single"),
            "peer, batched": module("peer_worker", self.peer_folder, "batched"),
            "floor": module("floor_worker", self.folder / "floor"),
        }

    def burst(self):
        for name, command in self.contestants().items():
            with rig(command) as running:
                self.note("events a second", name, BURST_EVENTS / burst_s(running, self.messages))

    def latency(self):
        for name, command in self.contestants().items():
            with rig(command) as running:
                # Each game's first event and the first calls are set-up, for every contestant.
                found = latencies_ms(running, self.messages[:PACED_EVENTS], PACED_A_SECOND)[50:]
            for level in (50, 99):
                self.note(f"latency p{level}, ms", name, np.percentile(found, level))

    def engine(self):
        events = [[Incoming(*decode(*message))] for message in self.messages[:TIMED_PLAYS]]
        engine, rows = Engine(self.models, self.rules), self.rows[:TIMED_PLAYS, None]
        for name, work in {
            "Gainline": lambda: [engine.apply(each) for each in events],
            "peer": lambda: [model.inplace_predict(row) for row in rows for model in self.peer],
        }.items():
            self.note("one play alone, us", name, 1e6 * seconds(work) / TIMED_PLAYS)

    def season(self):
        table, out = self.folder / "situations.parquet", self.folder / "out.parquet"
        self.snaps.drop("game_id", "result", "half", "next_score").write_parquet(table)
        batch_s = seconds(lambda: [model.inplace_predict(self.rows) for model in self.peer])
        for measure, arguments in {
            f"{len(self.rows):,} situations as a table, s": ("predict", table),
            "the season to parquet, s": ("replay", self.options.race_season),
        }.items():
            self.note(measure, "Gainline", command_s(*arguments, "--out", out))
            self.note(measure, "peer", batch_s)

    def tracking(self):
        """Every game sends punts without a pause, which is far more flight than real games have."""
        if not hasattr(self, "frames"):
            games = read_tracking(open_table(self.options.tracking), print).values()
            plays = islice(chain.from_iterable(games), 120)
            self.frames = [encode(frame) for play in plays for frame in play.frames()]
        ticks = TRACKED_S * FRAMES_PER_S
        for count in TRACKED_GAMES:
            starts = Random(count).sample(range(len(self.frames) - ticks), count)
            messages = [
                (f"gainline/track/nfl/{start}", self.frames[start + tick])
                for tick in range(ticks)
                for start in starts
            ]
            with rig(gainline_worker) as running:
                found = latencies_ms(running, messages, count * FRAMES_PER_S, "return_risk", qos=0)
            self.note(f"{count} tracked games, p99, ms", "Gainline", np.percentile(found, 99))

    def start(self):
        self.note("gainline --help, s", "Gainline", command_s("--help"))
        with rig(gainline_worker) as running:
            self.note("ready after start, s", "Gainline", running.ready_s)
            # Without its final, a game stays in memory.
            unfinished = [game[:-1] for game in self.games[:GAMES_IN_MEMORY]]
            messages = side_by_side(unfinished)
            for at in range(0, len(messages), BURST_EVENTS):
                status = {
                    "status": "in_progress",
                    "home_score": at // BURST_EVENTS,
                    "away_score": 0,
                }
                last = LAST[0], encode({"type": "status", "revision": at, **status})
                burst_s(running, messages[at : at + BURST_EVENTS], last)
            self.note(f"memory with {GAMES_IN_MEMORY} games, MB", "Gainline", running.memory_mb())

    def report(self):
        print(f"{'':<36}{'':<15}{'median':>10}{'range':>22}{'Gainline over it':>18}")
        for (measure, name), values in sorted(self.figures.items(), key=self._place):
            ratio = median(self.figures[measure, "Gainline"]) / median(values)
            span = f"{min(values):,.2f} to {max(values):,.2f}"
            figures = f"{median(values):>10,.2f}{span:>22}{ratio:>18.2f}"
            print(f"{measure:<36}{name:<15}{figures}")

    def _place(self, item):
        return [measure for measure, _ in self.figures].index(item[0][0])

    def _prepare_floor(self):
        engine, prepared = Engine(self.models, self.rules), defaultdict(list)
        for topic, payload in [*self.messages, LAST]:
            incoming = Incoming(*decode(topic, payload), Times(time.time(), time.time()))
            updates = (u for game in engine.apply([incoming]).games.values() for u in game.updates)
            prepared[topic].append([(update.signal, encode(update)) for update in updates])
        (self.folder / "floor").write_bytes(msgspec.msgpack.encode(prepared))


PARTS = ("burst", "latency", "engine", "season", "tracking", "start")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for file in ("fit_season", "race_season", "tracking"):
        parser.add_argument(file, type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--peer-models", type=Path, help="a folder to keep them in between runs")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        race = Race(arguments, Path(scratch))
        for _ in range(arguments.rounds):
            for part in arguments.only:
                getattr(race, part)()
        race.report()
