"""One suite for both buses: MQTT with Redis, and the embedded one."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
import redis
from msgspec.structs import replace

from engine.events import Deletion
from engine.wire import GameKey
from streams import roster
from streams.bus import DEAD_LETTERS_KEPT, Message, StoreError
from streams.embedded import EmbeddedInbox, EmbeddedStore
from streams.mqtt_client import Broker
from streams.mqtt_inbox import MqttInbox
from streams.mqtt_publisher import MqttPublisher
from streams.redis_store import DEAD_LETTERS_KEY, RedisStore
from streams.worker import Worker
from tests.games import KEY, PLAY_SIGNALS, Subscriber, super_bowl, without
from tests.served import StoredGame, channels, messages

EVENTS = super_bowl().events()


class Embedded:
    def __init__(self, folder):
        self.path = folder / "journal.jsonl"

    def open_store(self):
        self.store = EmbeddedStore(self.path)
        return self.store

    def open_inbox(self, stack, subscribed):
        subscribed.set()
        self.inbox = EmbeddedInbox()
        return self.inbox

    async def publish(self, batch):
        for topic, payload, _ in batch:
            await self.inbox.publish(topic, payload)
        await self.inbox.flush()

    def stream(self, key=KEY):
        return [json.loads(update) for update in self.store.games[key].updates]

    def latest(self):
        return {signal: json.loads(u) for signal, u in self.store.games[KEY].latest.items()}

    def subscribe(self):
        return self.store.subscribe()

    def dead_reasons(self):
        return [letter.reason for letter in self.store.dead_letters]

    def lose_everything(self):
        self.store.games.clear()
        self.store._whole_bytes = 0


class Served:
    def __init__(self, mosquitto, redis_server):
        self.broker, self.url = Broker.from_url(mosquitto.url), redis_server.url

    def open_store(self):
        self.store = RedisStore(self.url)
        return self.store

    def open_inbox(self, stack, subscribed):
        inbox = MqttInbox(self.broker, "test-worker", subscribed.set)
        stack.push_async_callback(inbox.close)
        return inbox

    async def publish(self, batch):
        async with MqttPublisher(self.broker, "test") as publisher:
            for topic, payload, _ in batch:
                await publisher.publish(topic, payload)

    def stream(self, key=KEY):
        return StoredGame(self.url, key.game).stream()

    def latest(self):
        return StoredGame(self.url, KEY.game).latest()

    def subscribe(self):
        return channels(self.url)

    def dead_reasons(self):
        letters = redis.Redis.from_url(self.url).xrange(DEAD_LETTERS_KEY)
        return [fields[b"reason"].decode() for _, fields in letters]

    def lose_everything(self):
        redis.Redis.from_url(self.url).flushall()


@pytest.fixture(params=["embedded", "served"])
def bus(request, tmp_path):
    if request.param == "embedded":
        return Embedded(tmp_path)
    return Served(request.getfixturevalue("mosquitto"), request.getfixturevalue("redis_server"))


@pytest.fixture(scope="module")
def expected(models):
    return without(Subscriber(models, EVENTS).stream, "times")


@asynccontextmanager
async def working(bus, models, **options):
    async with AsyncExitStack() as stack:
        store, subscribed = bus.open_store(), asyncio.Event()
        stack.push_async_callback(store.close)
        worker = Worker(models, store, **options)
        task = asyncio.create_task(worker.run(bus.open_inbox(stack, subscribed)))
        await asyncio.wait_for(subscribed.wait(), 10)
        try:
            yield worker
            assert not task.done(), task.exception()
        finally:
            task.cancel()
            await asyncio.wait([task])


async def test_subscribers_and_the_stream_get_the_same_updates(bus, models, expected):
    async with working(bus, models), bus.subscribe() as updates:
        await bus.publish(messages(EVENTS))
        heard = [json.loads(await asyncio.wait_for(anext(updates), 10)) for _ in expected]
    assert heard == bus.stream()
    assert without(heard, "times") == expected
    assert bus.latest() == {update["signal"]: update for update in heard[-len(PLAY_SIGNALS) :]}
    assert all(0 < u["times"]["received_s"] <= u["times"]["published_s"] for u in heard)


async def test_a_restart_resumes_and_publishes_nothing_twice(bus, models, expected):
    for batch in (EVENTS[:70], EVENTS[60:130], EVENTS):
        async with working(bus, models):
            await bus.publish(messages(batch))
    assert without(bus.stream(), "times") == expected


async def test_old_corrections_leave_latest_in_the_fourth_quarter(bus, models):
    async with working(bus, models):
        await bus.publish(messages(EVENTS[:160]))
        edits = [replace(EVENTS[3], revision=1, yards=1), Deletion(id=EVENTS[5].id, revision=1)]
        await bus.publish(messages(edits))
    assert sum(update["deleted"] for update in bus.stream()) == len(PLAY_SIGNALS)
    assert {(u["play"], u["period"]) for u in bus.latest().values()} == {(EVENTS[159].id, 4)}


async def test_bad_messages_are_dead_lettered_up_to_a_cap_and_the_game_goes_on(
    bus, models, expected
):
    good = messages(EVENTS)
    junk = [Message(good[0].topic, b"\xff{")] * DEAD_LETTERS_KEPT
    async with working(bus, models):
        await bus.publish([*good[:50], *junk, Message(good[0].topic, b"{}"), *good[50:]])
    assert without(bus.stream(), "times") == expected
    assert len(bus.dead_reasons()) == DEAD_LETTERS_KEPT
    assert "`type`" in bus.dead_reasons()[-1]


async def test_a_commit_whose_reply_is_lost_is_published_once(bus, models, expected):
    async with working(bus, models) as worker:
        commit, seen = bus.store.commit, set()

        async def lose_first_reply(batch):
            conflicts = await commit(batch)
            if batch.id not in seen:
                seen.add(batch.id)
                raise StoreError("the reply was lost")
            return conflicts

        bus.store.commit = lose_first_reply
        await worker.process([*messages(EVENTS[:90]), Message("gainline/feed/x", b"")])
        await worker.process(messages(EVENTS[90:]))
    # A new worker cuts its first batches short.
    assert len(seen) == 4
    assert without(bus.stream(), "times") == expected
    assert len(bus.dead_reasons()) == 1


async def test_a_worker_that_was_overtaken_catches_up_before_it_writes(bus, models, expected):
    async with working(bus, models) as worker:
        await worker.process(messages(EVENTS[:50]))
        await Worker(models, bus.store).process(messages(EVENTS[50:100]))
        await worker.process(messages(EVENTS[90:]))
    assert without(bus.stream(), "times") == expected


async def test_a_store_that_lost_a_game_is_mended_and_seq_goes_on(bus, models, expected):
    async with working(bus, models) as worker:
        await worker.process(messages(EVENTS[:50]))
        bus.lose_everything()
        await worker.process(messages(EVENTS[50:60]))
    async with working(bus, models) as worker:
        await worker.process(messages(EVENTS))
    assert without(bus.stream(), "times") == expected


async def test_a_fault_in_the_engine_costs_one_message(bus, models, expected, monkeypatch):
    from engine import play_log

    def advance(previous, play, rules, real=play_log.advance):
        if play.id == "poison":
            raise ZeroDivisionError
        return real(previous, play, rules)

    monkeypatch.setattr(play_log, "advance", advance)
    async with working(bus, models) as worker:
        await worker.process(messages([*EVENTS[:9], replace(EVENTS[3], id="poison"), *EVENTS[9:]]))
    assert without(bus.stream(), "times") == expected
    assert bus.dead_reasons() == ["a fault in Gainline: ZeroDivisionError()"]


async def test_games_that_left_memory_come_back(bus, models, expected, monkeypatch):
    monkeypatch.setattr(roster, "_LIVE_IDLE_S", 0)
    other = GameKey("nfl", "other")
    async with working(bus, models) as worker:
        for start in range(0, len(EVENTS), 40):
            batch = EVENTS[start : start + 40]
            await worker.process(messages(batch) + messages(batch, other))
            assert not worker.roster.live
    assert without(bus.stream(), "times") == expected
    assert without(bus.stream(other), "times", "game") == without(expected, "game")


async def test_resending_a_finished_game_that_the_store_lost_restores_its_present(bus, models):
    async with working(bus, models) as worker:
        await worker.process(messages(EVENTS))
        before = bus.latest()
        bus.lose_everything()
        await worker.process(messages(EVENTS))
    assert without(bus.latest().values(), "seq", "times", "revised") == without(
        [before[signal] for signal in bus.latest()], "seq", "times", "revised"
    )
    last_seq = max(update["seq"] for update in before.values()) + len(before)
    assert [update["seq"] for update in bus.stream()] == list(range(1, last_seq + 1))


async def test_deleting_a_live_game_frees_its_id_for_a_replay(bus, models):
    async with working(bus, models) as worker:
        await worker.process(messages(EVENTS[:5]))
        bus.lose_everything()
        await worker.process(messages(replace(e, mode="replay", run="a") for e in EVENTS[:3]))
    assert (bus.latest()["state"]["run"], bus.dead_reasons()) == ("a", [])


@pytest.mark.parametrize("name", ["header", "events", "updates", "latest"])
async def test_a_key_of_the_wrong_type_stops_only_its_own_game(
    mosquitto, redis_server, models, expected, name
):
    bus, client = Served(mosquitto, redis_server), redis.Redis.from_url(redis_server.url)
    client.set(f"gainline:{{nfl:other}}:{name}", "x")
    async with working(bus, models):
        await bus.publish(messages(EVENTS[:2], GameKey("nfl", "other")) + messages(EVENTS))
    assert without(bus.stream(), "times") == expected
    assert len(bus.dead_reasons()) == 2
    assert len(client.keys("gainline:{nfl:other}:*")) == 1
