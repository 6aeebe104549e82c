"""The lease, the fence, and workers that split the games, on one Redis and on a Cluster."""

import asyncio
import json

import pytest
import redis

from engine.wire import GameKey
from models.errors import UserError
from streams import lease as lease_module
from streams.bus import Message, OustedError
from streams.committer import Unfenced
from streams.doctor.store import check_store
from streams.lease import LEASES_KEY, Lease
from streams.mqtt_client import Broker
from streams.mqtt_inbox import MqttInbox
from streams.mqtt_publisher import MqttPublisher
from streams.redis_store import DEAD_LETTERS_KEY
from streams.scope import EVERY_GAME, Scope
from streams.tasks import cancellable, in_background
from streams.worker import Worker
from tests.games import KEY, Subscriber, super_bowl, without
from tests.harness.link import Link
from tests.served import (
    StoredGame,
    channels,
    cluster_is_up,
    eventually,
    in_process_worker,
    messages,
)

EVENTS = super_bowl().events()[:40]


def fence(token):
    held = Unfenced()
    held.token = token
    return held


async def test_a_woken_worker_cannot_write_a_game_that_its_successor_has(
    store, redis_server, models
):
    old, new = (Worker(models, store, fence=fence(token)) for token in (1, 2))
    await old.process(messages(EVENTS[:10]))
    # A repeat moves no seq, so only the token can tell.
    await new.process(messages(EVENTS[9:10]))
    before = StoredGame(redis_server.url, KEY.game).stream()
    with pytest.raises(OustedError) as ousted:
        await old.process(messages(EVENTS[10:]))
    assert ousted.value.fence == 2
    assert StoredGame(redis_server.url, KEY.game).stream() == before


async def test_tokens_rise_and_the_holder_carries_on_though_redis_forgets(store):
    first, second = (Lease(store, "session", EVERY_GAME) for _ in range(2))
    await first.acquire()
    await store.call("flushall")
    keeping = asyncio.create_task(first.keep(lambda: False))
    while not await store.call("exists", LEASES_KEY):
        await asyncio.sleep(0.01)
    keeping.cancel()
    await first.release()
    await second.acquire()
    assert second.token > first.token
    with pytest.raises(OustedError, match="taken over"):
        await first.keep(lambda: False)


@pytest.mark.parametrize(
    ("held", "wanted", "overlaps"),
    [
        ([], ["nfl/1"], True),
        (["nfl"], [], True),
        (["nfl"], ["cfb", "nfl/1"], True),
        (["nfl/1,nfl/2"], ["nfl"], True),
        (["nfl/1"], ["nfl/10", "cfb/1", "nrl"], False),
    ],
)
async def test_overlap_is_refused_with_both_sides_named(store, monkeypatch, held, wanted, overlaps):
    monkeypatch.setattr(lease_module, "LEASE_S", 600)
    monkeypatch.setattr(lease_module, "GRACE_S", -600)
    held, wanted = Scope.parse(held), Scope.parse(wanted)
    await Lease(store, "first", held).acquire()
    second = Lease(store, "second", wanted)
    if overlaps:
        with pytest.raises(UserError, match=f"take {wanted}, .* first .* takes {held}. .*--only"):
            await second.acquire()
    else:
        await second.acquire()
    assert bool(second.token) != overlaps


def test_a_scope_is_the_same_however_it_is_listed():
    one, other = Scope.parse(["nfl, cfb/7", "nfl/3"]), Scope.parse(["cfb/7", "nfl"])
    assert one.session_id("w") == other.session_id("w") != EVERY_GAME.session_id("w") == "w"
    assert one.topic_filters("feed/") == ["feed/cfb/7", "feed/nfl/#"]
    for wrong in ("nba", "nfl/#", "nfl/", ""):
        with pytest.raises(UserError, match="--only takes"):
            Scope.parse([wrong])


async def test_a_cancellation_that_a_library_swallows_still_stops_the_task():
    async def careless():
        with cancellable():
            try:
                await asyncio.Event().wait()
            except asyncio.CancelledError:
                return

    task = asyncio.create_task(careless())
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()


async def test_a_silent_broker_is_noticed_before_the_connection_is_given_up(mosquitto):
    async with Link(mosquitto) as link:
        ready = asyncio.Event()
        inbox = MqttInbox(Broker.from_url(link.url), None, ready.set)
        assert inbox.probe() == 0

        async def until(condition):
            while not condition(inbox.probe()):
                await asyncio.sleep(0.02)

        async with in_background(inbox.receive()), asyncio.timeout(30):
            await ready.wait()
            link.stall()
            await until(lambda silent_s: silent_s > 0.1)
            assert inbox.trouble is None
            link.resume()
            await until(lambda silent_s: silent_s == 0)
        await inbox.close()


async def test_split_workers_on_a_cluster_lose_nothing_when_a_node_crashes(
    mosquitto, cluster, models
):
    games, url = [GameKey("nfl", f"game{number}") for number in range(6)], cluster[0].url
    halves = [[f"nfl/{key.game}" for key in half] for half in (games[:3], games[3:])]
    expected = without(Subscriber(models, EVENTS).stream, "times", "game")
    client = redis.RedisCluster.from_url(url)
    assert len({client.get_node_from_key("{nfl:" + key.game + "}").name for key in games}) == 3

    async def publish(events, *extra):
        async with MqttPublisher(Broker.from_url(mosquitto.url), "") as publisher:
            for topic, payload, _ in [*extra, *(m for key in games for m in messages(events, key))]:
                await publisher.publish(topic, payload)

    def stream(key):
        entries = client.xrange(f"gainline:{{nfl:{key.game}}}:updates")
        return without([json.loads(fields[b"json"]) for _, fields in entries], "times", "game")

    async with (
        in_process_worker(mosquitto.url, url, models, halves[0]) as first,
        in_process_worker(mosquitto.url, cluster[1].url, models, halves[1]),
    ):
        beat = Message("gainline/heartbeat/nfl/game0", b'{"interval_s": 60}')
        async with channels(url) as updates:
            await publish(EVENTS[:20], beat, Message("gainline/feed/nfl/game0", b"{"))
            heard = {
                json.loads(await anext(updates))["game"] for _ in range(6 * len(stream(games[0])))
            }
        assert heard == {key.game for key in games}
        assert set(first.term.worker.roster.live) == set(games[:3])
        findings = {each.check: each.detail for each in await check_store(url)}
        assert (findings["Redis"], findings["feeds"][-1]) == ("a cluster of 3", "1")
        cluster[2].crash()
        publishing = asyncio.create_task(publish(EVENTS[20:]))
        await asyncio.sleep(0.5)
        await asyncio.to_thread(cluster[2].start)
        await publishing
        await asyncio.to_thread(eventually, lambda: cluster_is_up(cluster[2]))
        for key in games:
            await asyncio.to_thread(eventually, lambda key=key: stream(key) == expected)
    assert client.xlen(DEAD_LETTERS_KEY) == 1
