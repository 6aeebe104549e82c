"""`watch` and `feed` as users run them, with a local server standing in for ESPN."""

import asyncio
import json
from datetime import datetime

import pytest

from tests.espn_server import espn_server, sample_summary
from tests.games import without
from tests.served import StoredGame, gainline, json_lines, worker

GAME = "2017020500"


async def against_espn(*arguments, faults=0.0, **options):
    async with espn_server(faults=faults) as espn:
        local = ("--base-url", espn.base_url, "--poll-s", 0.002)
        return await asyncio.to_thread(gainline, *arguments, *local, **options)


def final_lines(text):
    return [line for line in text.splitlines() if " final " in line and "NE 34, ATL 28" in line]


async def test_watch_lists_the_days_games_and_follows_them_with_no_servers(tmp_path):
    done = await against_espn("watch", "nfl", "--record", tmp_path / "day", faults=0.2)
    running, pages, listed, *_ = done.stdout.splitlines()
    assert "embedded" in running
    assert pages.startswith("Pages: http://127.0.0.1:")
    assert listed.startswith(GAME)
    assert "NE at ATL" in listed
    assert final_lines(done.stdout)
    assert "NE 34, ATL 28, final" in gainline("replay", tmp_path / "day").stdout


async def test_watch_uses_named_servers_and_shows_a_game_that_they_already_hold(
    mosquitto, redis_server
):
    watch = ("watch", "nfl", "--mqtt", mosquitto.url, "--redis", redis_server.url)
    game = StoredGame(redis_server.url, GAME)
    assert final_lines((await against_espn(*watch)).stdout)
    assert game.is_final()
    with worker(mosquitto, redis_server):
        assert final_lines((await against_espn(*watch)).stdout)
    assert [update["seq"] for update in game.stream()] == list(range(1, game.length() + 1))


@pytest.mark.parametrize("served", [False, True])
async def test_watch_deletes_what_the_vendor_removed_while_it_was_down(
    served, request, tmp_path, monkeypatch
):
    bus = ["--journal", tmp_path / "journal"]
    if served:
        bus = ["--mqtt", "--redis"]
        monkeypatch.setenv("GAINLINE_MQTT", request.getfixturevalue("mosquitto").url)
        monkeypatch.setenv("GAINLINE_REDIS", request.getfixturevalue("redis_server").url)
    whole = sample_summary(starts_at=datetime(2017, 2, 5))
    haunted = json.loads(json.dumps(whole))
    plays = haunted["drives"]["previous"][0]["plays"]
    plays.insert(2, plays[1] | {"id": "ghost", "text": "Entered by mistake."})
    del plays[10:], whole["drives"]["previous"][0]["plays"][9:]
    for summary in (haunted, whole):
        async with espn_server([[summary]]) as espn:
            local = ("--base-url", espn.base_url, "--poll-s", 0.001, "--record", tmp_path / "day")
            await asyncio.to_thread(gainline, "watch", "nfl", GAME, *bus, *local)
    lines = filter(None, (tmp_path / "day").read_text().splitlines())
    sent = [json.loads(line)["payload"] for line in lines]
    assert {event["id"] for event in sent if event["type"] == "delete"} == {"ghost"}


async def test_a_recorded_live_run_replays_to_the_same_updates(mosquitto, redis_server, tmp_path):
    with worker(mosquitto, redis_server, "--record", tmp_path / "recording"):
        await against_espn("feed", "espn", "--mqtt", mosquitto.url, faults=0.3)
    live = StoredGame(redis_server.url, GAME).stream()
    assert {update["mode"] for update in live} == {"live"}
    assert any(update["revised"] for update in live)
    replayed = json_lines(gainline("replay", tmp_path / "recording", "--json").stdout)
    assert without(replayed, "times", "mode", "run") == without(live, "times", "mode", "run")


async def test_a_second_source_takes_over_a_game(mosquitto, redis_server):
    game = StoredGame(redis_server.url, "other")
    with worker(mosquitto, redis_server):
        gainline(
            "replay",
            "samples",
            "--game",
            "2018111900",
            "--game-as",
            "other",
            "--speed",
            "max",
            "--mqtt",
            mosquitto.url,
        )
        await against_espn(
            "feed", "espn", "nfl", GAME, "--game-as", "other", "--mqtt", mosquitto.url
        )
    state = game.latest()["state"]
    assert (state["run"], state["home_team"], state["status"]) == ("espn", "ATL", "final")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("watch", "nfl", "404"), "404"),
        (("watch", "nfl", "--date", "Sunday"), "20250907"),
        (("watch", "nfl", "--redis", "redis://127.0.0.1:1"), "both --mqtt and --redis"),
        (("feed", "espn", "--game-as", "x", "--mqtt", "mqtt://127.0.0.1:1"), "exactly one GAME"),
    ],
)
async def test_a_mistake_gets_one_line_that_names_it(arguments, reason):
    done = await against_espn(*arguments, check=False)
    assert done.returncode == 2
    assert reason in done.stderr.splitlines()[-1]
