"""The share of one core that polling 80 college games takes, at the default interval.

    python -m benchmarks.espn_polling FOLDER_OF_SUMMARIES [--seconds 60] [--plays-only]

Another process serves the finished games in the folder (.json.gz) over loopback, gzipped, from
points spread over their second halves. Each gains a play every 40 s.
"""

import argparse
import asyncio
import gzip
import multiprocessing
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path

from aiohttp import web

from engine.events import FeedEvent
from engine.wire import GameKey, encode
from streams.espn.bridge import EspnSettings, follow_espn
from tests.espn_server import load, rows_of, serving, under_way

GAMES = 80
SECONDS_PER_PLAY = 40
WARM_UP_S = 10
# Archives add tables of their own to a summary; these are the parts that ESPN sends.
ESPN_PARTS = (
    *("header", "drives", "boxscore", "leaders", "pickcenter", "odds", "gameInfo", "standings"),
    *("scoringPlays", "winprobability", "videos", "news", "article", "broadcasts"),
)


async def serve(folder: Path, plays_only: bool, pipe: Connection) -> None:
    summaries = [
        {part: value for part, value in load(path).items() if part in ESPN_PARTS}
        for path in sorted(folder.glob("*.json.gz"))
    ]
    started_s = time.monotonic()

    def summary_of(game: int) -> dict:
        summary = summaries[game % len(summaries)]
        rows, share = rows_of(summary), game / GAMES
        played = (time.monotonic() - started_s) / SECONDS_PER_PLAY + share
        summary = under_way(summary, rows[: int(len(rows) * (1 + share) / 2) + int(played) - 3])
        summary["header"]["id"] = str(game)
        # The live clock alone can make every body differ from the last.
        return summary if plays_only else summary | {"served_s": time.monotonic()}

    async def answer(request: web.Request) -> web.Response:
        if "event" not in request.query:
            events = [summary_of(game)["header"] for game in range(GAMES)]
            for event in events:
                event["competitions"][0]["date"] = "2025-09-06T17:00Z"
            return web.Response(body=encode({"events": events}))
        body = encode(summary_of(int(request.query["event"])))
        pipe.send(len(body))
        return web.Response(body=gzip.compress(body, 1), headers={"Content-Encoding": "gzip"})

    async with serving(answer) as url:
        pipe.send(url)
        await asyncio.Event().wait()


def run_server(folder: Path, plays_only: bool, pipe: Connection) -> None:
    asyncio.run(serve(folder, plays_only, pipe))


async def measure(pipe: Connection, seconds: float) -> None:
    games: set[GameKey] = set()
    payloads = 0

    async def send(key: GameKey, events: Sequence[FeedEvent]) -> None:
        nonlocal payloads
        games.add(key)
        payloads += len([encode(event) for event in events])

    def sizes_served() -> list[int]:
        sizes = []
        while pipe.poll():
            sizes.append(pipe.recv())
        return sizes

    settings = EspnSettings("cfb", pipe.recv(), date="20250906")
    following = asyncio.create_task(follow_espn(settings, send))
    await asyncio.sleep(WARM_UP_S)
    sizes_served()
    sizes, payloads = [], 0
    cpu_s, wall_s = time.process_time(), time.monotonic()
    while time.monotonic() - wall_s < seconds:
        await asyncio.sleep(1)
        sizes += sizes_served()
    cpu_s, wall_s = time.process_time() - cpu_s, time.monotonic() - wall_s
    following.cancel()
    await asyncio.gather(following, return_exceptions=True)
    print(
        f"{len(games)} games, {len(sizes) / wall_s:.1f} responses a second of"
        f" {sum(sizes) / len(sizes) / 1000:.0f} kB on average, {payloads} events in {wall_s:.0f} s:"
        f" {cpu_s / wall_s:.1%} of one core"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--plays-only", action="store_true", help="a body changes only with a play")
    options = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(
        target=run_server, args=(options.folder, options.plays_only, theirs)
    )
    server.start()
    theirs.close()
    try:
        asyncio.run(measure(ours, options.seconds))
    finally:
        server.terminate()


if __name__ == "__main__":
    main()
