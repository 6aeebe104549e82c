"""Limits, expiry, and what a Redis that forgets costs."""

import asyncio
import math
from random import Random

import pytest
import redis
from msgspec.structs import replace

from engine import editable_log
from engine.wire import GameKey, encode
from replay.punt_simulator import simulate_punt
from streams import backlog, committer, redis_store, roster
from streams.bus import Message
from streams.mqtt_client import Broker, Connection
from streams.mqtt_inbox import MqttInbox
from streams.redis_store import DEAD_LETTERS_KEY
from streams.roster import DAY_S, Limits
from streams.worker import Worker
from tests.games import KEY, Subscriber, super_bowl, without
from tests.harness.junk import junk
from tests.served import StoredGame, eventually, messages

*BEGUN, FINAL = EVENTS = [*super_bowl().events()[:20], super_bowl().status]
CORRECTION = replace(EVENTS[3], revision=9, yards=1)


@pytest.fixture
def game(redis_server):
    return StoredGame(redis_server.url, KEY.game)


def days_left(game):
    ttls = [game.client.ttl(key) for key in game.client.keys(f"{game.prefix}:*")]
    assert len(ttls) == 4
    return {math.inf if ttl < 0 else round(ttl / DAY_S) for ttl in ttls}


def reasons(game):
    return [fields[b"reason"].decode() for _, fields in game.client.xrange(DEAD_LETTERS_KEY)]


async def test_a_finished_game_leaves_memory_takes_a_late_correction_and_expires(
    store, game, models, monkeypatch
):
    monkeypatch.setattr(roster, "MAX_FINISHED_GAMES", 0)
    worker = Worker(models, store)
    await worker.process(messages(BEGUN))
    assert (days_left(game), KEY in worker.roster) == ({30}, True)
    await worker.process(messages([FINAL]))
    assert (days_left(game), KEY in worker.roster) == ({7}, False)
    await Worker(models, store, limits=Limits(keep_s=math.inf)).process(messages([CORRECTION]))
    assert days_left(game) == {math.inf}
    expected = Subscriber(models, [*EVENTS, CORRECTION]).stream
    assert without(game.stream(), "times") == without(expected, "times")
    await Worker(models, store, limits=Limits(keep_s=0.05)).process(messages([FINAL]))
    eventually(lambda: not game.client.keys("gainline:*"))


async def test_a_game_that_an_earlier_release_stored_is_never_expired_or_trimmed(
    store, game, models, monkeypatch
):
    monkeypatch.setattr(redis_store, "UPDATES_KEPT", 5)
    header = '{"seq":9,"mode":"live","run":"live","past_runs":[],"models":"old"}'
    game.client.hset(
        f"{game.prefix}:header", mapping={"format": 1, "commit": "0a-1", "seq": 9, "json": header}
    )
    game.client.hset(f"{game.prefix}:events", "game", encode(EVENTS[0]))
    worker, other = Worker(models, store), GameKey("nfl", "other")
    for events in (BEGUN[1:], [FINAL]):
        await worker.process(messages(events) + messages(events, other))
    assert days_left(game) == {math.inf}
    assert (game.stream()[0]["seq"], game.latest()["state"]["home_team"]) == (10, "ATL")
    assert game.client.xlen("gainline:{nfl:other}:updates") == 5


async def test_past_the_limit_a_new_game_is_refused_and_a_begun_one_is_not(store, game, models):
    other, third = GameKey("nfl", "other"), GameKey("nfl", "third")
    await Worker(models, store).process(messages(BEGUN))
    worker = Worker(models, store, limits=Limits(live_games=1))
    await worker.process(
        messages(BEGUN[:1], other) + messages(BEGUN[:1], third) + messages([FINAL])
    )
    assert reasons(game) == ["the worker is at its limit of 1 live games (--max-games)"]
    assert game.client.exists("gainline:{nfl:other}:header", "gainline:{nfl:third}:header") == 1
    assert game.latest()["state"]["status"] == "final"


async def test_the_limit_on_edits_outlasts_a_restart_and_the_game_can_still_end(
    store, game, models, monkeypatch
):
    monkeypatch.setattr(editable_log, "MAX_EDITS", 10)
    await Worker(models, store).process(
        messages([*BEGUN[:15], replace(BEGUN[0], revision=9, spread=1)])
    )
    await Worker(models, store).process(messages([CORRECTION, *BEGUN[1:], FINAL]))
    assert reasons(game) == ["the game has reached the limit of 10 edits"]
    assert game.latest()["state"]["status"] == "final"


async def test_a_runaway_publisher_is_refused_past_the_rate(store, game, models, monkeypatch):
    monkeypatch.setattr(roster, "MAX_LIVE_MESSAGES_A_MINUTE", len(EVENTS))
    flood = messages(BEGUN[:1] * (len(EVENTS) + 3), GameKey("nfl", "other"))
    await Worker(models, store).process(flood + messages(EVENTS))
    assert reasons(game) == ["the game is over the limit of 21 live events a minute"] * 3
    assert game.latest()["state"]["status"] == "final"


async def test_a_runaway_tracker_costs_its_game_no_play(store, game, models, monkeypatch):
    monkeypatch.setattr(roster, "MAX_LIVE_MESSAGES_A_MINUTE", len(EVENTS))
    frames = simulate_punt("p", "home", 70, seed=1)[:1] * (len(EVENTS) + 2)
    await Worker(models, store).process(messages([*frames, *EVENTS]))
    assert reasons(game) == ["the game is over the limit of 21 live frames a minute"] * 2
    assert game.is_final()


async def test_a_worker_is_ready_at_once_with_more_waiting_than_it_reads(mosquitto, monkeypatch):
    monkeypatch.setattr(backlog, "BACKLOG_BYTES", 10_000)
    broker, ready = Broker.from_url(mosquitto.url), asyncio.Event()
    inbox, sender = MqttInbox(broker, "worker", ready.set), Connection(broker)
    receiving = asyncio.create_task(inbox.receive())
    await ready.wait()
    receiving.cancel()
    await asyncio.gather(inbox.close(), sender.open("unused"))
    waiting = {sender.send("gainline/feed/nfl/g", b"x" * 1000, qos=1) for _ in range(500)}
    while waiting := waiting - sender.take_confirmed().keys():
        await sender.activity()
    ready.clear()
    assert 0 < len(await inbox.receive()) < 500
    assert (ready.is_set(), inbox.trouble) == (True, None)
    await asyncio.gather(inbox.close(), sender.close())


async def test_heavy_batches_are_cut_and_junk_among_them_changes_nothing(
    store, game, models, monkeypatch
):
    for name in ("_FIRST_WORK", "_MOST_WORK", "_WORK_FOR_A_THREAD"):
        monkeypatch.setattr(f"streams.worker.{name}", 4)
    events, random = [*EVENTS, replace(BEGUN[0], revision=9, spread=1), CORRECTION], Random(1)
    bad = [[Message(*junk(*good[:2], random)) for _ in range(40)] for good in messages(events)]
    mixed = [m for good, some in zip(messages(events), bad, strict=True) for m in (good, *some)]
    await Worker(models, store).process(mixed)
    assert without(game.stream(), "times") == without(Subscriber(models, events).stream, "times")
    assert len([each for each in reasons(game) if "fault" not in each]) == 40 * len(events)


async def test_a_full_backlog_waits_at_the_broker(mosquitto, monkeypatch):
    monkeypatch.setattr(backlog, "BACKLOG_BYTES", 100_000)
    receiver, sender = (Connection(Broker.from_url(mosquitto.url)) for _ in range(2))
    await receiver.open("big")
    await sender.open("unused")
    while not receiver.is_subscribed:
        await receiver.activity()
    waiting, sizes = {sender.send("big", b"x" * 200_000, qos=1) for _ in range(20)}, []
    while waiting := waiting - sender.take_confirmed().keys():
        await sender.activity()
    while len(sizes) < 20:
        await asyncio.sleep(0.01)
        assert len(receiver.deliveries) <= 2
        sizes += [len(each.message.payload) for each in receiver.take(20)]
    assert set(sizes) == {64 * 1024 + 1}
    await asyncio.gather(receiver.close(), sender.close())


async def test_what_redis_loses_of_a_quiet_game_is_put_back_and_not_published_twice(
    store, redis_server, game, models, tmp_path, monkeypatch
):
    worker = Worker(models, store)
    await worker.process(messages(BEGUN[:10]))
    [log] = tmp_path.glob("appendonlydir/*.incr.aof")
    redis_server.stop()
    on_disk = log.read_bytes()
    redis_server.start()
    await worker.process(messages(EVENTS[10:]))
    published = game.stream()
    redis_server.crash()
    log.write_bytes(on_disk)
    redis_server.start()
    monkeypatch.setattr(committer, "DURABLE_AFTER_S", 0)
    game.client.connection_pool.disconnect()
    channels = redis.Redis.from_url(redis_server.url).pubsub()
    channels.psubscribe("gainline:*")
    channels.get_message(timeout=30)
    await worker.tidy()
    assert game.stream()[: len(published)] == published
    assert game.latest()["state"]["status"] == "final"
    assert channels.get_message(timeout=30)["data"] == game.raw_stream()[len(published)]


async def test_a_game_that_was_deleted_on_purpose_stays_deleted(store, game, models, monkeypatch):
    worker = Worker(models, store)
    await worker.process(messages(EVENTS))
    game.client.flushall()
    monkeypatch.setattr(committer, "DURABLE_AFTER_S", 0)
    await worker.tidy()
    assert game.client.keys() == []
