"""The long run of the fault harness: real games, servers and processes, and seeded faults.

    python -m benchmarks.faults SEASON_FILE FOLDER_OF_ESPN_SUMMARIES [--faults 200] [--seed 0]

Rounds alternate between the worker's faults and the feed's, and between Gainline's settings for
Mosquitto and its own defaults. A round that fails keeps its folder, with every program's log.
"""

import argparse
import asyncio
import shutil
import statistics
import tempfile
import traceback
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path
from random import Random

import polars as pl

from tests.espn_server import load
from tests.harness.feed_round import FEED_FAULTS, feed_round
from tests.harness.worker_round import WORKER_FAULTS, worker_round

GAMES_A_ROUND = 4


def play_round(options, number, at_most, folder):
    seed = options.seed + number
    random, lossy = Random(seed), number % 4 >= 2
    kinds = FEED_FAULTS if number % 2 else WORKER_FAULTS
    faults = random.sample(kinds, len(kinds))[:at_most]
    if number % 2:
        paths = random.sample(sorted(options.summaries.iterdir()), GAMES_A_ROUND)
        return feed_round(folder, list(map(load, paths)), faults, seed, lossy)
    ids = pl.read_parquet(options.season, columns=["game_id"])["game_id"].unique().sort()
    games = random.sample(list(ids), GAMES_A_ROUND)
    return worker_round(folder, options.season, games, faults, seed, lossy)


def main(options):
    injected, gaps_s, failed = Counter(), defaultdict(list), 0
    for number in count(options.first_round):
        folder = Path(tempfile.mkdtemp(prefix="gainline-faults-"))
        try:
            left = options.faults - injected.total()
            for name, gap_s in asyncio.run(play_round(options, number, left, folder)):
                injected[name] += 1
                gaps_s[name] += [gap_s] if gap_s else []
            shutil.rmtree(folder)
            print(f"round {number}: no game differs after {injected.total()} faults", flush=True)
        except Exception:
            failed += 1
            print(f"round {number} FAILED, see {folder}\n{traceback.format_exc()}", flush=True)
        if failed or injected.total() >= options.faults:
            break
    for name, times in sorted(injected.items()):
        print(f"{times:>4} {name:<30}{spread(gaps_s[name])}")
    every_gap_s = [gap_s for each in gaps_s.values() for gap_s in each]
    print(f"{len(every_gap_s)} failovers, until all that waited was on air: {spread(every_gap_s)}")
    raise SystemExit(failed)


def spread(gaps_s):
    return f"median {statistics.median(gaps_s):.2f} s, worst {max(gaps_s):.2f} s" if gaps_s else ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("season", type=Path)
    parser.add_argument("summaries", type=Path)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first-round", type=int, default=0, help="to repeat one that failed")
    main(parser.parse_args())
