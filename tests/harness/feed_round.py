"""Faults of the bridge and the servers: each play's last values are right, and `seq` is whole."""

import asyncio
import json
from contextlib import suppress
from functools import partial
from random import Random

import msgspec
from aiohttp import web
from redis.exceptions import RedisError

from streams.mqtt_client import Broker, Connection
from tests.espn_server import espn_server, live
from tests.games import timeline, value_of, without
from tests.harness.rig import kill_gateway, rigged, until
from tests.served import gainline, json_lines

_POLL_S = 0.1


class Vendor:
    """ESPN's games go on whether or not anyone asks, but only as far as the round lets them."""

    def __init__(self, summaries, seed):
        self._games = {each["header"]["id"]: live(each, seed) for each in summaries}
        self.responses = [
            [responses[0], partial(self._answer, responses)] for responses in self._games.values()
        ]
        self.ids, self.played, self.asked = list(self._games), 0.0, 0

    async def play(self, share):
        for _ in range(3):
            self.played += share / 3
            await asyncio.sleep(_POLL_S)

    async def polled(self):
        asked = self.asked

        async def has_asked():
            return self.asked >= asked + 2 * len(self.ids)

        await until(has_asked, "the bridge polls")

    async def _answer(self, responses, request):
        self.asked += 1
        position = 1 + int(self.played * (len(responses) - 3)) if self.played < 1 else -1
        return web.Response(body=msgspec.json.encode(responses[position]))


class Turn:
    def __init__(self, rig, bridge, vendor, share, random):
        self.rig, self.bridge, self.vendor, self.random = rig, bridge, vendor, random
        self.play_on = partial(vendor.play, share / 2)


async def kill_bridge(turn):
    """Meanwhile the vendor adds, corrects and removes plays."""
    await turn.play_on()
    turn.bridge.kill()
    await turn.play_on()
    turn.bridge.start()


async def cut_bridge(turn):
    turn.bridge.mqtt.stall()
    await turn.play_on()
    turn.bridge.mqtt.cut()
    turn.bridge.mqtt.resume()
    await turn.play_on()


async def stall_bridge(turn):
    turn.bridge.mqtt.stall()
    await turn.play_on()
    await asyncio.sleep(turn.random.uniform(0.5, 6))
    await turn.play_on()
    turn.bridge.mqtt.resume()


async def restart_broker(turn):
    await turn.play_on()
    await asyncio.to_thread(turn.rig.mosquitto.stop)
    await turn.play_on()
    await asyncio.to_thread(turn.rig.mosquitto.start)


async def crash_broker(turn):
    """With messages that it has confirmed to the bridge, and not yet given to the worker."""
    active, _ = await turn.rig.steady()
    active.mqtt.stall()
    await turn.play_on()
    turn.rig.mosquitto.crash()
    active.mqtt.cut()
    active.mqtt.resume()
    await turn.play_on()
    await asyncio.to_thread(turn.rig.mosquitto.start)


async def overflow_broker_queue(turn):
    """On its defaults, Mosquitto then confirms the bridge's messages and drops them."""
    for worker in turn.rig.workers:
        worker.kill()
    other = Connection(Broker.from_url(turn.rig.mosquitto.url))
    await other.open("unused")
    waiting = {other.send("gainline/sync/ask/filler", b"", qos=1) for _ in range(1100)}
    while waiting := waiting - other.take_confirmed().keys():
        await other.activity()
    await other.close()
    await turn.play_on()
    await turn.play_on()
    for worker in turn.rig.workers:
        worker.start()


async def crash_redis(turn):
    """As in a power cut: its last writes, already published, never reached the disk."""
    [log] = turn.rig.folder.glob("appendonlydir/*.incr.aof")
    on_disk = log.stat().st_size
    await turn.play_on()
    turn.rig.redis_server.crash()
    with log.open("r+b") as file:
        file.truncate(on_disk)
    await turn.play_on()
    await asyncio.to_thread(turn.rig.redis_server.start)


FEED_FAULTS = (
    *(kill_bridge, cut_bridge, stall_bridge, kill_gateway),
    *(restart_broker, crash_broker, overflow_broker_queue, crash_redis),
)


async def feed_round(folder, summaries, faults, seed, lossy):
    expected = await asyncio.to_thread(_read_once, folder, summaries)
    vendor, random = Vendor(summaries, seed), Random(seed)
    async with rigged(folder, lossy, faults) as rig, espn_server(vendor.responses) as espn:
        feed = ("feed", "espn", "nfl", *vendor.ids, "--base-url", espn.base_url)
        bridge = await rig.start("bridge", *feed, f"--poll-s={_POLL_S}", mqtt=True)
        for fault in faults:
            await _settled(rig, vendor)
            await fault(Turn(rig, bridge, vendor, 0.95 / len(faults), random))
        await _settled(rig, vendor)
        vendor.played = 1
        for game in vendor.ids:
            await until(partial(_is_as_expected, rig, game, expected[game]), f"{game} heals")
            await rig.check_seq(game)
            await rig.check_gateway(game)
    return [(fault.__name__, None) for fault in faults]


async def _settled(rig, vendor):
    """One fault at a time. After Redis's, the worker must have had its chance to put back."""

    async def is_whole():
        with suppress(RedisError):
            for game, heard in list(rig.heard.items()):
                if await rig.client.xlen(f"gainline:{{nfl:{game}}}:updates") < heard[-1]["seq"]:
                    return False
            return True
        return False

    await rig.steady()
    await vendor.polled()
    await until(is_whole, "Redis holds all that was published")


async def _is_as_expected(rig, game, expected):
    await asyncio.sleep(0.3)
    latest = (await rig.latest(game)).values()
    return _present(latest) == expected[1] and _values(await rig.stream(game)) == expected[0]


def _read_once(folder, summaries):
    """By game, the timeline and the present that its last response alone gives."""
    paths = [folder / f"{each['header']['id']}.json" for each in summaries]
    for path, summary in zip(paths, summaries, strict=True):
        path.write_text(json.dumps(summary))
    updates = json_lines(gainline("replay", *paths, "--json").stdout)
    streams = {path.stem: [each for each in updates if each["game"] == path.stem] for path in paths}
    return {game: (_values(stream), _present(_at_end(stream))) for game, stream in streams.items()}


def _at_end(stream):
    return [update for update in stream if update["current"] and update["play"] is None]


def _values(stream):
    return timeline(_comparable(stream))


def _present(updates):
    return {update["signal"]: value_of(update) for update in _comparable(updates)}


def _comparable(updates):
    """Alerts are outside guarantee 1."""
    return without((each for each in updates if each["signal"] != "alert"), "mode", "run")
