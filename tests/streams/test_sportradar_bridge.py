import asyncio
import contextlib
import json
import logging
import random
import traceback
from itertools import pairwise

import msgspec
import pytest

from engine.events import GameStatus, Play
from engine.wire import GameKey
from models.errors import UserError
from streams import differ
from streams.sportradar.bridge import SportradarSettings, follow_sportradar
from streams.sportradar.client import LONGEST_LINE_BYTES, lines_of
from streams.sportradar.play_by_play import read_play_by_play
from streams.sportradar.shapes import Message
from tests.games import Subscriber, at, play, timeline
from tests.sportradar_server import (
    API_KEY,
    HEARTBEAT,
    TOKEN,
    Sportradar,
    bal_cin,
    capture,
    entries_of,
    push_line,
    under_review,
    until,
)

QUICK = {
    **{"silence_s": 0.4, "refresh_s": 0.2, "recheck_s": 0.02, "between_requests_s": 0},
    **{"first_retry_s": 0.005, "longest_retry_s": 0.02},
}


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("SPORTRADAR_API_KEY", API_KEY)


@pytest.fixture(scope="module")
def game(data):
    return bal_cin(data)


@pytest.fixture(scope="module")
def entries(game):
    return entries_of(game)


@pytest.fixture
async def vendor(game):
    async with Sportradar(game).running() as server:
        yield server


class Sent:
    def __init__(self):
        self.batches, self.events, self.keys = [], [], set()

    async def __call__(self, key, events):
        self.batches.append(events)
        self.events += events
        self.keys.add(key)

    def has(self, entry):
        return any(isinstance(event, Play) and event.id == entry["id"] for event in self.events)


def settings_for(vendor, **fields):
    defaults = {"league": "nfl", "games": (vendor.header["id"],), "base_url": vendor.url}
    return SportradarSettings(**defaults | QUICK | fields)


@contextlib.asynccontextmanager
async def following(vendor, **fields):
    sent = Sent()
    async with asyncio.TaskGroup() as tasks:
        task = tasks.create_task(follow_sportradar(settings_for(vendor, **fields), sent))
        yield sent
        task.cancel()


def finished(vendor, entries):
    vendor.entries, vendor.status = {entry["id"]: entry for entry in entries}, "closed"


async def play_with_faults(vendor, entries, rng):
    for index, entry in enumerate(entries):
        roll = rng.random()
        if entry.get("scoring_play") and roll < 0.5:
            vendor.put(under_review(entry))
        elif entry["type"] == "play" and roll < 0.15:
            vendor.put(entry | {"home_points": entry["home_points"] + 6, "clock": "1:11"})
        elif entry["type"] == "play" and roll < 0.25:
            vendor.put(entry | {"id": f"ghost{index}", "sequence": entry["sequence"] - 0.5})
        await asyncio.sleep(0.003)
        line = vendor.put(entry, cut=rng.random() < 0.05)
        if rng.random() < 0.1:
            vendor.write(line)
        if f"ghost{index - 2}" in vendor.entries:
            vendor.delete(f"ghost{index - 2}")
        if index % 30 == 15:
            await until(lambda: vendor.connected)
            vendor.faults["subscribe"].append(rng.choice([429, 500]))
            vendor.faults["rest"] += rng.sample([429, 500, "cut", "stale", None], 5)
            vendor.write("stall" if index == 105 else "drop")
        elif index % 30 == 22:
            await until(lambda: vendor.connected)
    for ghost in [entry_id for entry_id in vendor.entries if entry_id.startswith("ghost")]:
        vendor.delete(ghost)
    vendor.status = "closed"


@pytest.mark.parametrize(("seed", "stamps"), [(1, True), (2, False)])
async def test_a_faulty_stream_ends_as_the_final_document_read_once(
    game, entries, models, seed, stamps
):
    async with Sportradar(game, stamps).running() as vendor, following(vendor) as sent:
        await until(lambda: vendor.connected and sent.events)
        await play_with_faults(vendor, entries, random.Random(seed))
        await until(lambda: not vendor.faults["rest"])
        whole = vendor.met["rest", None]
        await until(lambda: vendor.met["rest", None] > whole + 6)
    live = Subscriber(models)
    for batch in sent.batches:
        live.send(*batch)
    once = Subscriber(models, read_play_by_play(json.dumps(game).encode(), pytest.fail).events())
    assert timeline(live.stream) == timeline(once.stream)
    assert (live.state["status"], live.chances["home"], live.refused) == ("final", 1, [])
    assert any(update["deleted"] for update in live.stream)
    assert any(isinstance(event, Play) and event.under_review for event in sent.events)
    assert all(vendor.met["rest", fault] for fault in (429, 500, "cut", "stale"))
    assert all(vendor.met["stream", fault] for fault in ("drop", "stall"))


async def test_joining_late_backfills_and_then_push_alone_is_live(vendor, entries):
    vendor.entries = {entry["id"]: entry for entry in entries[:100]}
    async with following(vendor, silence_s=60) as sent:
        await until(lambda: vendor.connected and sent.events)
        vendor.always["rest"] = 500
        vendor.put(entries[100])
        await until(lambda: sent.has(entries[100]))
    assert [event.backfill for event in sent.batches[0]][-3:] == [True, True, False]
    assert [(event.id, event.backfill) for event in sent.batches[1]] == [
        (entries[100]["id"], False)
    ]


async def test_a_reconnect_fills_the_gap_without_waiting_for_a_refresh(vendor, entries):
    async with following(vendor, refresh_s=600) as sent:
        await until(lambda: vendor.connected and vendor.met["rest", None] >= 2)
        vendor.write("stall")
        for entry in entries[:5]:
            vendor.put(entry)
        await until(lambda: sent.has(entries[4]))
    assert [event.backfill for event in sent.batches[-1]] == [True, True, True, False]


async def test_a_broken_line_is_made_up_without_waiting_for_a_refresh(vendor, entries):
    async with following(vendor, refresh_s=600, silence_s=60) as sent:
        await until(lambda: vendor.connected and vendor.met["rest", None] >= 2)
        vendor.put(entries[1], cut=True)
        await until(lambda: sent.has(entries[1]))
    assert vendor.met["stream", None] == 1


async def test_bad_lines_and_bad_games_cost_only_themselves(vendor, entries, caplog):
    async with following(vendor, games=(), silence_s=60) as sent:
        await until(lambda: vendor.connected)
        for line in (b"\xff\n", b"[]\n", b'{"a":' * 50_000 + b"\n", b"x" * (2 << 20) + b"\n"):
            vendor.write(line)
        vendor.write(push_line("../keys", entries[1]) + push_line("unknown", entries[1]))
        vendor.put(entries[1] | {"start_situation": None})
        vendor.put(entries[2])
        await until(lambda: sent.has(entries[2]) and "no such game" in caplog.text)
    assert sent.keys == {GameKey("nfl", vendor.header["id"])}
    assert "over 1 MiB" in caplog.text
    assert "neither side has the ball" in caplog.text


async def test_it_returns_once_the_named_games_are_over(vendor, entries):
    finished(vendor, entries)
    sent, games = Sent(), ("mistyped", vendor.header["id"])
    await follow_sportradar(settings_for(vendor, games=games, correction_window_s=0.05), sent)
    assert isinstance(sent.events[-1], GameStatus)
    assert (sent.events[-1].home_score, sent.events[-1].away_score) == (34, 23)
    with pytest.raises(UserError, match="no nfl game mistyped"):
        await follow_sportradar(settings_for(vendor, games=("mistyped",)), sent)


async def test_it_takes_over_a_game_whose_play_ids_differ(vendor, entries, models):
    finished(vendor, entries)
    sent = Sent()
    await follow_sportradar(settings_for(vendor, game_as="401", correction_window_s=0), sent)
    subscriber = Subscriber(models, [play(9e9, "run", 4, 5, at((0, 50), "home", 1, 10, 50))])
    subscriber.send(*sent.events)
    assert sent.keys == {GameKey("nfl", "401")}
    assert (subscriber.state["run"], subscriber.state["away_score"]) == ("sportradar", 23)


async def test_the_whole_game_is_sent_again(vendor, entries, monkeypatch):
    monkeypatch.setattr(differ, "RESEND_EVERY_S", 0)
    finished(vendor, entries[:9])
    async with following(vendor) as sent:
        await until(lambda: len(sent.batches) > 1)
    assert len(sent.batches[1]) == len(sent.batches[0]) == 10


async def test_requests_keep_to_the_trial_rate_and_to_retry_after(vendor):
    vendor.always, vendor.retry_after = {"subscribe": 429, "rest": 429}, "1.5"
    async with following(vendor, league="cfb", access="trial", between_requests_s=None):
        await until(lambda: len(vendor.requests) >= 2)
    assert all(b[2] - a[2] >= 1.5 for a, b in pairwise(vendor.requests))
    assert {path for _, path, _ in vendor.requests} == {
        "/ncaafb/trial/stream/en/events/subscribe",
        f"/ncaafb/trial/v7/en/games/{vendor.header['id']}/pbp.json",
    }
    assert settings_for(vendor, access="trial", between_requests_s=None).request_spacing_s >= 1


async def test_neither_key_nor_token_shows_anywhere(vendor, entries, caplog):
    caplog.set_level(logging.DEBUG)
    vendor.faults = {
        "rest": [500, "redirect", "cut", 429],
        "subscribe": [500, "bad_url", "ftp"],
        "stream": [403, 403, 403, 500, "garbage"],
    }
    sent, settings = Sent(), settings_for(vendor)
    task = asyncio.create_task(follow_sportradar(settings, sent))
    vendor.put(entries[1])
    await until(lambda: vendor.connected and sent.has(entries[1]))
    vendor.always["subscribe"] = 401
    vendor.write("drop")
    with pytest.raises(UserError, match="rejected the key") as raised:
        await task
    told = "".join(traceback.format_exception(raised.value))
    shown = f"{caplog.text} {told} {settings!r} {sent.events!r}"
    assert "HTTP 403 from the stream's host" in shown
    assert API_KEY not in shown
    assert TOKEN not in shown
    assert vendor.keys_at_stream_host == []


@pytest.mark.parametrize(
    ("value", "message"),
    [("wrong-key", "rejected the key"), ("", "set the environment"), ("a\nb-key", "characters")],
)
async def test_a_bad_key_is_named_but_not_shown(vendor, monkeypatch, value, message):
    monkeypatch.setenv("SPORTRADAR_API_KEY", value)
    with pytest.raises(UserError, match=message) as raised:
        await follow_sportradar(settings_for(vendor), Sent())
    assert "-key" not in str(raised.value)


@pytest.mark.parametrize(
    "fields",
    [{"league": "nrl"}, {"games": ("a/b",)}, {"games": (), "game_as": "x"}, {"base_url": "here"}],
)
def test_bad_settings_are_refused(fields):
    with pytest.raises(UserError):
        SportradarSettings(**{"league": "nfl", "base_url": "http://127.0.0.1"} | fields)


async def test_a_real_stream_is_framed_the_same_wherever_it_is_cut(data):
    content, rng = capture(data, "push_events_NBA_not_football.ndjson.gz"), random.Random(0)
    cuts = [0, *sorted(rng.sample(range(len(content)), 2000)), len(content)]

    async def pieces():
        yield b"x" * LONGEST_LINE_BYTES
        yield b"xx\n"
        for start, stop in pairwise(cuts):
            yield content[start:stop]

    problems = []
    lines = [line async for line in lines_of(pieces(), problems.append)]
    messages = [msgspec.json.decode(line, type=Message, strict=False) for line in lines]
    events = [message for message in messages if message.payload]
    assert len(problems) == 1
    assert len(messages) > len(events) == 340
    assert len({message.payload.event.id for message in events}) == 119
    deletes = [message for message in events if message.metadata.operation == "delete"]
    assert [bool(message.payload.event.deleted) for message in deletes] == [True] * 5


async def test_a_quiet_game_is_vouched_for_by_the_streams_own_heartbeat(vendor, entries):
    vendor.put(entries[0])
    settings, vouched = settings_for(vendor, refresh_s=600, silence_s=600), []
    task = asyncio.create_task(follow_sportradar(settings, Sent(), lambda *a: vouched.append(a)))
    await until(lambda: vendor.connected and vouched)
    vendor.always["rest"] = 500
    # Past any response that was on its way.
    asked = len(vendor.requests)
    vendor.write(b"{\n")
    await until(lambda: len(vendor.requests) > asked + 3)
    vouched.clear()
    vendor.write(HEARTBEAT)
    await until(lambda: vouched)
    task.cancel()
    assert {(key.game, for_s) for key, for_s in vouched} == {(vendor.header["id"], 600)}
