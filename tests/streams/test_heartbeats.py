import asyncio
import json
import math
import time

import pytest
import redis

from engine.wire import GameKey
from streams import heartbeats as heartbeats_module
from streams.bus import Heartbeat, Message
from streams.embedded import EmbeddedStore
from streams.espn.bridge import EspnSettings, follow_espn
from streams.heartbeats import heartbeats
from streams.worker import Worker
from tests.espn_server import espn_server, rows_of, sample_summary, under_way, with_status
from tests.games import KEY
from tests.served import eventually, running, worker
from tests.sportradar_server import until

TOPIC = "gainline/heartbeat/nfl/game"


async def test_a_game_beats_only_while_it_is_vouched_for(monkeypatch):
    monkeypatch.setattr(heartbeats_module, "INTERVAL_S", 0.01)
    heard = []

    class Listener:
        async def publish(self, topic, payload, qos):
            heard.append((topic, json.loads(payload), qos))

    async with heartbeats(Listener()) as vouch:
        vouch(KEY, math.inf)
        vouch(GameKey("nfl", "dead"), 0)
        await until(lambda: len(heard) >= 3)
    assert heard[:3] == [(TOPIC, {"interval_s": 0.01}, 0)] * 3


async def test_espn_vouches_at_half_time_but_not_in_an_outage():
    summary, vouched = sample_summary(), []
    half_time = with_status(under_way(summary, rows_of(summary)[:80]), "HALFTIME")

    async def send(key, events):
        pass

    async with espn_server([[half_time] * 5 + [b"{"]]) as espn:
        settings = EspnSettings("nfl", espn.base_url, poll_s=0.002)
        task = asyncio.create_task(follow_espn(settings, send, vouch=lambda *a: vouched.append(a)))
        await until(lambda: espn.asked[summary["header"]["id"]] > 8)
        task.cancel()
    assert len(vouched) == 5
    assert all(for_s > 3 * settings.poll_s for _, for_s in vouched)


@pytest.mark.parametrize(
    ("topic", "payload"),
    [(TOPIC, b"{}"), (TOPIC, b'{"interval_s": 0}'), (f"{TOPIC}/x", b'{"interval_s": 1}')],
)
async def test_the_worker_keeps_the_latest_and_refuses_a_bad_one(models, tmp_path, topic, payload):
    store = EmbeddedStore(tmp_path / "journal")
    good = [Message(TOPIC, b'{"interval_s": 5}', at_s) for at_s in (1, 2)]
    await Worker(models, store).process([*good, Message(topic, payload, 3)])
    await store.close()
    assert (store.heartbeats, store.games) == ({KEY: Heartbeat(2, 5)}, {})
    assert len(store.dead_letters) == 1


def test_a_paced_replay_beats_into_redis(mosquitto, redis_server, tmp_path):
    client, began_s = redis.Redis.from_url(redis_server.url), time.time()
    with (
        worker(mosquitto, redis_server, "--record", tmp_path / "recording"),
        running("replay", "samples", "--game", "2017020500", "--mqtt", mosquitto.url),
    ):
        beat = json.loads(eventually(lambda: client.get("gainline:{nfl:2017020500}:heartbeat")))
    assert beat["interval_s"] == 3
    assert began_s < beat["at_s"] < time.time()
    assert "heartbeat" not in (tmp_path / "recording").read_text()
