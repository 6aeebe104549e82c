import asyncio
import gzip
import json
import time
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta

import pytest
from aiohttp import web

from engine.core import Engine, Incoming
from engine.events import Deletion, GameStatus, Play
from engine.wire import GameKey, encode
from models.errors import UserError
from streams.documents import DocumentError
from streams.espn.bridge import EspnSettings, ListedGame, follow_espn
from streams.espn.scoreboard import eastern_day, games_of_day, read_scoreboard
from streams.espn.site import EspnSite
from streams.espn.summary import read_summary
from streams.http import FetchError, new_session
from streams.polling.poller import GamePoller
from tests.espn_server import (
    FAULTS,
    espn_server,
    live,
    load,
    rows_of,
    sample_summary,
    under_way,
    with_status,
)
from tests.games import Subscriber, timeline, value_of

POLL_S = 0.001
# A fixed day, so that no test depends on when it runs.
KICKOFF = datetime(2025, 9, 7, 17, tzinfo=UTC)
DAY = "20250907"


def sample(index=0):
    return sample_summary(index, KICKOFF)


async def follow(espn, league="nfl", **settings):
    """Each game's events, and what was listed."""
    sent, listed = defaultdict(list), []

    async def send(key, events):
        sent[key.game] += events

    settings = EspnSettings(league, espn.base_url, poll_s=POLL_S, **settings)
    await follow_espn(settings, send, listed.append)
    return sent, listed


def published(models, events, league):
    """The timeline, and the present."""
    engine, key = Engine(models), GameKey(league, "game")
    outcome = engine.apply([Incoming(key, event) for event in events])
    assert not outcome.refused
    stream = [json.loads(encode(update)) for update in outcome.games[key].updates]
    present = filter(None, outcome.games[key].latest.values())
    return timeline(stream), {u.signal: value_of(json.loads(encode(u))) for u in present}


def assert_ends_as_if_read_once(models, events, summary, league="nfl"):
    once = read_summary(encode(summary), lambda problem: None, league).events()
    values, present = published(models, events, league)
    assert (values, present) == published(models, once, league)
    assert len(values) > 500
    assert present["state"]["status"] == "final"


async def polled_through_faults(models, summaries, league, seed):
    games = [live(summary, seed + number) for number, summary in enumerate(summaries)]
    async with espn_server(games, faults=0.3, seed=seed) as espn:
        sent, _ = await follow(espn, league, games=tuple(espn.games))
    for summary in summaries:
        assert_ends_as_if_read_once(models, sent[summary["header"]["id"]], summary, league)
    assert set(FAULTS) <= set(espn.injected)
    assert any(isinstance(event, Deletion) for events in sent.values() for event in events)


async def test_sample_games_polled_through_faults_end_as_if_read_once(models):
    await polled_through_faults(models, [sample(0), sample(1)], "nfl", seed=1)


async def test_real_nfl_games_polled_through_faults_end_as_if_read_once(models, data):
    paths = sorted((data / "nfl/espn/summary").iterdir())[::16]
    await polled_through_faults(models, [load(path) for path in paths], "nfl", seed=2)


async def test_real_college_games_polled_through_faults_end_as_if_read_once(models, data):
    paths = [
        data / "feeds/espn/ncaaf_2019_BAY_TCU_3ot_summary_final.json.gz",
        data / "college/espn/untouched/401628455.json.gz",
    ]
    espn_own = ("header", "drives", "pickcenter")
    summaries = [{k: v for k, v in load(path).items() if k in espn_own} for path in paths]
    await polled_through_faults(models, summaries, "cfb", seed=3)


async def test_a_stale_or_short_response_takes_nothing_back():
    final = sample()
    rows = rows_of(final)
    stale, emptied = under_way(final, rows[:-2]), final | {"drives": {}}
    responses = [stale, under_way(final, rows), stale, final, stale, stale, emptied, final]
    async with espn_server([responses]) as espn:
        sent, _ = await follow(espn, date=DAY)
    [events] = sent.values()
    statuses = [event.status for event in events if isinstance(event, GameStatus)]
    assert set(statuses[statuses.index("final") :]) == {"final"}
    assert not any(isinstance(event, Deletion) for event in events)


async def test_a_correction_well_after_the_final_is_sent(models):
    final = sample()
    *_, flawed, _ = live(final, seed=4, plays_per_response=40)
    async with espn_server([[under_way(final, rows_of(flawed)), *[flawed] * 50, final]]) as espn:
        sent, _ = await follow(espn, date=DAY)
    assert rows_of(flawed) != rows_of(final)
    assert_ends_as_if_read_once(models, sent[final["header"]["id"]], final)


async def test_a_game_of_long_ago_is_read_and_left():
    async with espn_server([[sample()]]) as espn:
        sent, _ = await follow(espn, date=DAY)
    [(game, events)] = sent.items()
    assert (events[-1].status, espn.asked[game]) == ("final", 4)


async def test_joining_late_airs_no_old_play(models):
    final = sample()
    async with espn_server([[under_way(final, rows_of(final)[:110]), final]]) as espn:
        sent, _ = await follow(espn, date=DAY)
    [events] = sent.values()
    joined = events[: [event.backfill for event in events].index(False) + 1]
    aired = {update["play"] for update in Subscriber(models, joined).stream if update["current"]}
    assert aired == {[event for event in joined if isinstance(event, Play)][-1].id}


async def test_sends_that_fail_are_made_good(models):
    final, received, calls = sample(), [], iter(range(10_000))

    async def send(key, events):
        if next(calls) < 8:
            raise OSError("no broker")
        received.extend(events)

    async with espn_server([live(final, plays_per_response=20)]) as espn:
        await follow_espn(EspnSettings("nfl", espn.base_url, date=DAY, poll_s=POLL_S), send)
    assert_ends_as_if_read_once(models, received, final)


async def test_games_that_hang_or_talk_nonsense_hold_up_no_other_and_are_logged_once(caplog):
    good, hung, mad = (live(sample(index), plays_per_response=20) for index in range(3))
    hung[1:] = [lambda request: asyncio.Event().wait()]
    mad[1:] = [b"<html>"]
    ended = asyncio.Event()

    async def send(key, events):
        if getattr(events[-1], "status", None) == "final" and espn.asked[mad_id] > 3:
            ended.set()

    mad_id = mad[0]["header"]["id"]
    async with espn_server([good, hung, mad]) as espn:
        settings = EspnSettings("nfl", espn.base_url, date=DAY, poll_s=POLL_S)
        following = asyncio.create_task(follow_espn(settings, send))
        await asyncio.wait_for(ended.wait(), 60)
        following.cancel()
        await asyncio.gather(following, return_exceptions=True)
    assert sum(f"game {mad_id}: a response is left out" in m for m in caplog.messages) == 1


async def test_a_postponed_game_is_not_waited_for_and_has_no_final():
    postponed = with_status(sample(), "POSTPONED") | {"drives": {}}
    async with espn_server([[postponed]]) as espn:
        sent, [[game]] = await follow(espn, date=DAY)
    assert game.status == "Postponed"
    assert "final" not in {getattr(event, "status", None) for event in sent[game.id]}


async def test_a_day_without_games_ends_at_once():
    async with espn_server([[sample()]]) as espn:
        assert await follow(espn, "cfb", date="20250909") == ({}, [[]])
    [(_, path, query)] = espn.requests
    assert path == "/college-football/scoreboard"
    assert query == {"dates": "20250909", "groups": "80", "limit": "300"}


async def test_today_is_looked_for_on_last_nights_scoreboard_too():
    async with espn_server([]) as espn:
        await follow(espn)
    first, second = (date.fromisoformat(query["dates"]) for _, _, query in espn.requests)
    assert second - first == timedelta(days=1)
    assert (eastern_day(datetime.now(UTC)) - second).days in (0, 1)


async def test_a_game_that_the_first_scoreboard_lacked_is_followed_too():
    first, second = live(sample(0), plays_per_response=40), [sample(1)]

    async def growing(request):
        games = [first, second] if espn.asked[None] > 1 else [first]
        return web.json_response({"events": [game[0]["header"] for game in games]})

    async with espn_server([first, second], scoreboard=growing) as espn:
        sent, listed = await follow(espn, date=DAY)
    assert [[game.id for game in games] for games in listed] == [[game] for game in espn.games]
    assert set(sent) == set(espn.games)


@pytest.mark.parametrize("name", ["404404", "XYZ"])
async def test_a_game_that_does_not_exist_is_named(name):
    async with espn_server([[sample()]]) as espn:
        with pytest.raises(UserError, match=name):
            await follow(espn, games=(name,), date=DAY)


async def test_a_scoreboard_that_refuses_us_is_an_error():
    async def forbidden(request):
        return web.Response(status=403)

    async with espn_server(scoreboard=forbidden) as espn:
        with pytest.raises(UserError, match="HTTP 403"):
            await follow(espn)


async def test_a_game_named_by_team_takes_over_one_with_other_play_ids(models):
    subscriber = Subscriber(models, read_summary(encode(sample(1)), print).events())
    async with espn_server([[sample(0)], [sample(1)]]) as espn:
        sent, _ = await follow(espn, games=("atl",), date=DAY, game_as="truck-1")
    assert list(sent) == ["truck-1"]
    subscriber.send(*sent["truck-1"])
    state = subscriber.state
    assert (state["run"], state["home_score"], state["away_score"]) == ("espn", 28, 34)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"league": "nrl"}, "nrl"),
        ({"date": "20251340"}, "20251340"),
        ({"game_as": "a"}, "exactly one"),
        ({"game_as": "a/b", "games": ("1",)}, "a/b"),
        ({"poll_s": 0}, "above 0"),
        ({"base_url": "127.0.0.1"}, "http"),
    ],
)
def test_bad_settings_name_the_cause(settings, cause):
    with pytest.raises(UserError, match=cause):
        EspnSettings(**{"league": "nfl"} | settings)


async def test_retry_after_for_one_game_holds_back_the_others():
    async def too_many(request):
        return web.Response(status=429, headers={"Retry-After": "1"})

    games = [[sample(0), too_many], [sample(1)]]
    async with espn_server(games) as espn, new_session() as session:
        site, (refused, other) = EspnSite(session, espn.base_url, "nfl", POLL_S), espn.games
        await site.summary(refused)
        started_s = time.monotonic()
        with pytest.raises(FetchError):
            await site.summary(refused)
        await site.summary(other)
    assert espn.requests[-1][0] - started_s >= 1


@pytest.mark.parametrize(
    ("stage", "minutes_to_kickoff", "polls"),
    [("before", 180, 60), ("before", 5, 3), ("playing", -9, 1), ("paused", -90, 3)],
)
def test_polling_is_slower_while_no_play_can_come(stage, minutes_to_kickoff, polls):
    kickoff = datetime.now(UTC) + timedelta(minutes=minutes_to_kickoff)
    site = EspnSite(None, "http://127.0.0.1", "nfl", 5)
    poller = GamePoller(site, ListedGame("1", "A", "B", kickoff, "", stage), None)
    assert poller.polls_to_next_request() == polls


def real_scoreboard(data, league):
    return gzip.decompress(
        (data / f"feeds/espn/{league}_2022_scoreboard_live.json.gz").read_bytes()
    )


def test_a_real_nfl_week_is_cut_to_its_eastern_sunday(data):
    week = read_scoreboard(real_scoreboard(data, "nfl"), pytest.fail)
    sunday = games_of_day(week, date(2022, 9, 11), None)
    assert (len(week), len(sunday)) == (16, 14)
    night = datetime(2022, 9, 12, 0, 20, tzinfo=UTC)
    assert sunday[-1] == ListedGame("401437644", "TB", "DAL", night, "9/11 - 8:20 PM EDT")


def test_real_college_games_still_running_after_midnight_are_kept(data):
    games = read_scoreboard(real_scoreboard(data, "ncaaf"), pytest.fail)
    stages = [game.stage for game in games]
    assert [stages.count(stage) for stage in ("playing", "paused", "over")] == [12, 5, 1]
    after_midnight = datetime(2022, 9, 18, 4, tzinfo=UTC)
    kept = games_of_day(games, eastern_day(after_midnight), after_midnight)
    assert {game.id for game in kept} == {game.id for game in games if game.stage != "over"}


def test_a_broken_entry_costs_one_game_and_a_broken_scoreboard_is_named():
    problems = []
    events = [{"id": "1", "competitions": []}, None, sample()["header"]]
    assert len(read_scoreboard(encode({"events": events}), problems.append)) == 1
    assert len(problems) == 2
    with pytest.raises(DocumentError, match="not an ESPN scoreboard"):
        read_scoreboard(b"<html>", print)


@pytest.mark.parametrize("placeholder", ["0001-01-01T00:00Z", "9999-12-31T23:59-23:00"])
def test_a_placeholder_kickoff_is_an_unknown_one(placeholder):
    header = with_status(sample(), "SCHEDULED", date=placeholder)["header"]
    [game] = games_of_day(
        read_scoreboard(encode({"events": [header]}), print), KICKOFF.date(), None
    )
    assert game.starts_at is None
