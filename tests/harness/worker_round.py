"""Faults that must change nothing: each game's stream is that of an undisturbed replay.

The publisher sends each event once and never again, so nothing hides a loss by the worker.
"""

import asyncio
import json
import signal
import time
from itertools import chain, zip_longest
from random import Random

from streams import sync
from streams.mqtt_client import Broker, Connection
from tests.games import without
from tests.harness.rig import PATIENCE_S, kill_gateway, rigged
from tests.served import gainline, json_lines


class Turn:
    """One fault, with its share of the events: some on their way as it strikes, the rest after."""

    def __init__(self, rig, publisher, lines, random):
        self.rig, self.random = rig, random
        self._publisher, self._lines = publisher, lines
        self.gap_s = None

    async def play_on(self):
        for _ in range(len(self._lines) // 2):
            self._send()
            if self.random.random() < 0.2:
                await asyncio.sleep(0.002)
        await asyncio.sleep(self.random.uniform(0, 0.01))

    async def caught_up(self):
        """Sends the rest, and waits until a worker has committed it all."""
        while self._lines:
            self._send()
        token = f"{self.random.getrandbits(64):x}"
        self._publisher.send(sync.ASK_PREFIX + token, b"", qos=1)
        async with asyncio.timeout(PATIENCE_S):
            while True:
                for delivery in self._publisher.take(100):
                    if delivery.message.topic.endswith(token):
                        return
                await self._publisher.activity()

    async def failover(self):
        began_s = time.monotonic()
        await self.caught_up()
        self.gap_s = time.monotonic() - began_s

    async def a_moment(self):
        await asyncio.sleep(self.random.uniform(0.1, 0.7))

    def _send(self):
        line = self._lines.pop(0)
        self._publisher.send(line["topic"], json.dumps(line["payload"]).encode(), qos=1)


async def kill_worker(turn, active, standby):
    await turn.play_on()
    active.kill()
    await turn.failover()
    active.start()


async def kill_before_commit(turn, active, standby):
    """The acknowledgement trap: the worker has the messages, and Redis never will from it."""
    active.redis.stall()
    await turn.play_on()
    await asyncio.sleep(0.2)
    active.kill()
    active.redis.cut()
    active.redis.resume()
    await turn.failover()
    active.start()


async def kill_before_acknowledging(turn, active, standby):
    active.mqtt.requests.clear()
    await turn.play_on()
    await asyncio.sleep(0.2)
    active.kill()
    active.mqtt.cut()
    active.mqtt.resume()
    await turn.failover()
    active.start()


async def kill_both_workers(turn, active, standby):
    await turn.play_on()
    for worker in (active, standby):
        worker.kill()
        worker.start()


async def stop_worker(turn, active, standby):
    await turn.play_on()
    active.process.terminate()
    assert await asyncio.to_thread(active.process.wait, PATIENCE_S) == 0
    await turn.caught_up()
    active.start()


async def pause_worker(turn, active, standby):
    """It wakes with messages in hand that its successor has committed."""
    await turn.play_on()
    active.process.send_signal(signal.SIGSTOP)
    await turn.failover()
    active.process.send_signal(signal.SIGCONT)


async def wake_worker_during_takeover(turn, active, standby):
    active.process.send_signal(signal.SIGSTOP)
    await turn.play_on()
    await asyncio.sleep(turn.random.uniform(1.2, 1.9))
    active.process.send_signal(signal.SIGCONT)


async def cut_worker_from_broker(turn, active, standby):
    await turn.play_on()
    active.mqtt.cut()


async def stall_worker_from_broker(turn, active, standby):
    """For good: it holds the lease, and must see that it is of no use."""
    await turn.play_on()
    active.mqtt.stall()
    await turn.failover()
    active.mqtt.resume()


async def lose_commit_reply(turn, active, standby):
    active.redis.replies.clear()
    await turn.play_on()
    await turn.a_moment()
    active.redis.cut()
    active.redis.resume()


async def stall_worker_from_redis(turn, active, standby):
    """Its commit arrives after its successor's."""
    active.redis.stall()
    await turn.play_on()
    await turn.failover()
    active.redis.resume()


async def fill_redis(turn, active, standby):
    client = turn.rig.client
    await client.config_set("maxmemory", (await client.info("memory"))["used_memory"] // 2)
    await turn.play_on()
    await asyncio.sleep(turn.random.uniform(0.3, 2.5))
    await client.config_set("maxmemory", 0)


async def restart_redis(turn, active, standby):
    await turn.play_on()
    await asyncio.to_thread(turn.rig.redis_server.stop)
    await turn.a_moment()
    await asyncio.to_thread(turn.rig.redis_server.start)


WORKER_FAULTS = (
    *(kill_worker, kill_before_commit, kill_before_acknowledging, kill_both_workers, stop_worker),
    *(pause_worker, wake_worker_during_takeover, cut_worker_from_broker, stall_worker_from_broker),
    *(lose_commit_reply, stall_worker_from_redis, fill_redis, restart_redis, kill_gateway),
)


async def worker_round(folder, source, games, faults, seed, lossy):
    """Returns each fault's name, with the gap on air in seconds if the standby had to take over."""
    lines, expected = await asyncio.to_thread(_script, folder, source, games, seed)
    random, share, results = Random(seed), -(-len(lines) // len(faults)), []
    async with rigged(folder, lossy, faults) as rig:
        publisher = Connection(Broker.from_url(rig.mosquitto.url))
        await publisher.open(sync.DONE_PREFIX + "#")
        for number, fault in enumerate(faults):
            turn = Turn(rig, publisher, lines[number * share :][:share], random)
            await fault(turn, *await rig.steady())
            await turn.caught_up()
            results.append((fault.__name__, turn.gap_s))
        await publisher.close()
        await rig.steady()
        for game in games:
            stream = without(await rig.stream(game), "times")
            assert stream == [update for update in expected if update["game"] == game], game
            await rig.check_seq(game)
            if restart_redis not in faults:
                await rig.check_all_was_heard(game)
            await rig.check_gateway(game)
        assert not await rig.client.exists("gainline:{dead}:letters")
    return results


def _script(folder, source, games, seed):
    """The games side by side, with the repeats, gaps and edits of a real feed."""
    chosen = [part for game in games for part in ("--game", game)]
    lines = json_lines(gainline("convert", source, *chosen, "--faults=all", "--seed", seed).stdout)
    feeds = [[each for each in lines if each["topic"] == f"gainline/feed/nfl/{g}"] for g in games]
    lines = list(filter(None, chain.from_iterable(zip_longest(*feeds))))
    (folder / "script.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    replayed = gainline("replay", folder / "script.jsonl", "--json", "--run", "converted").stdout
    return lines, without(json_lines(replayed), "times")
