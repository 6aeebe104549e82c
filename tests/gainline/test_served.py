"""The commands as users run them, with a real broker and a real Redis."""

import json
import signal
import subprocess
import time

import paho.mqtt.publish
import pytest

from streams import servers
from tests.games import PLAY_SIGNALS, without
from tests.served import StoredGame, await_ready, eventually, gainline, json_lines, running, worker

GAME = "2017020500"
SAMPLE = ("samples", "--game", GAME)


def plays_only(stream):
    plays = [update for update in stream if update.get("frame") is None]
    return without(plays, "times", "run", "seq")


@pytest.fixture(scope="module")
def undisturbed():
    return plays_only(json_lines(gainline("replay", *SAMPLE, "--json").stdout))


@pytest.fixture
def game(redis_server):
    return StoredGame(redis_server.url, GAME)


@pytest.fixture
def lossy_mosquitto(servers_installed, tmp_path):
    """With Mosquitto's own defaults, under which it drops what it cannot queue."""
    with servers.mosquitto(tmp_path, "allow_anonymous true") as server:
        yield server


def assert_whole(game, undisturbed):
    eventually(game.is_final)
    stream = game.stream()
    assert [update["seq"] for update in stream] == list(range(1, len(stream) + 1))
    assert plays_only(stream) == undisturbed


def publish(mosquitto, lines, qos=1):
    batch = [(line["topic"], json.dumps(line["payload"]), qos) for line in lines]
    paho.mqtt.publish.multiple(batch, "127.0.0.1", mosquitto.port)


def test_a_real_game_goes_in_over_mqtt_and_out_on_redis(
    lossy_mosquitto, redis_server, season_2017, opener_tracking, tmp_path
):
    source = (season_2017, "--game", "2017_01_KC_NE", "--tracking", opener_tracking)
    game, heard = StoredGame(redis_server.url, "2017_01_KC_NE"), tmp_path / "heard"
    listen = [servers.find_program("redis-cli", "valkey-cli"), "-p", str(redis_server.port)]
    with (
        worker(lossy_mosquitto, redis_server),
        heard.open("wb") as output,
        subprocess.Popen([*listen, "psubscribe", "gainline:*"], stdout=output) as listener,
    ):
        try:
            eventually(game.client.pubsub_numpat)
            done = gainline("replay", *source, "--speed", "max", "--mqtt", lossy_mosquitto.url)
            assert game.is_final()
            eventually(lambda: heard.read_bytes().count(b"pmessage") == game.length())
        finally:
            listener.terminate()
    assert "in sample" in done.stderr
    lines, stream = heard.read_bytes().splitlines()[3:], game.stream()
    assert lines[3::4] == game.raw_stream()
    assert lines[2::4] == [f"gainline:nfl:2017_01_KC_NE:{u['signal']}".encode() for u in stream]
    assert {update["signal"] for update in stream} == {*PLAY_SIGNALS, "return_risk", "alert"}
    assert len({update["play"] for update in stream if update.get("frame")}) == 14
    state = game.latest()["state"]
    assert (state["away_team"], state["away_score"], state["home_score"]) == ("KC", 42, 27)
    in_process = json_lines(gainline("replay", *source, "--json").stdout)
    assert without(stream, "times", "run") == without(in_process, "times", "run")


def test_killing_the_worker_loses_and_repeats_nothing(mosquitto, redis_server, game, undisturbed):
    with worker(mosquitto, redis_server):
        pass
    with running("replay", *SAMPLE, "--speed", 700, "--mqtt", mosquitto.url) as replay:
        for length in (100, 500, 900):
            with worker(mosquitto, redis_server):
                eventually(lambda length=length: game.length() > length)
        with worker(mosquitto, redis_server):
            assert_whole(game, undisturbed)
            assert replay.wait(30) == 0


def test_what_was_received_but_not_committed_survives_a_kill(
    mosquitto, redis_server, game, undisturbed
):
    with worker(mosquitto, redis_server):
        redis_server.stop()
        publish(mosquitto, json_lines(gainline("convert", *SAMPLE).stdout))
        time.sleep(0.5)
    redis_server.start()
    with worker(mosquitto, redis_server):
        assert_whole(game, undisturbed)


@pytest.mark.parametrize("which", ["mosquitto", "redis_server"])
def test_a_server_can_restart_in_mid_game(
    request, which, mosquitto, redis_server, game, undisturbed
):
    server = request.getfixturevalue(which)
    with (
        worker(mosquitto, redis_server),
        running("replay", *SAMPLE, "--speed", 1000, "--mqtt", mosquitto.url) as replay,
    ):
        eventually(lambda: game.length() > 300)
        server.stop()
        time.sleep(0.5)
        server.start()
        assert replay.wait(60) == 0
        assert_whole(game, undisturbed)


def test_the_worker_waits_for_servers_and_stops_cleanly(mosquitto, redis_server):
    mosquitto.stop()
    redis_server.stop()
    with running("run", "--mqtt", mosquitto.url, "--redis", redis_server.url) as process:
        time.sleep(1.5)
        redis_server.start()
        mosquitto.start()
        await_ready(process)
        process.send_signal(signal.SIGTERM)
        assert process.wait(10) == 0


def test_a_burst_survives_a_broker_with_default_settings(
    lossy_mosquitto, redis_server, undisturbed
):
    lines = json_lines(gainline("convert", *SAMPLE).stdout)
    plays = [line for line in lines if "/feed/" in line["topic"]]
    copies = [f"copy{number}" for number in range(15)]
    with worker(lossy_mosquitto, redis_server) as process:
        process.send_signal(signal.SIGSTOP)
        publish(
            lossy_mosquitto,
            [p | {"topic": f"gainline/feed/nfl/{c}"} for c in copies for p in plays],
        )
        process.send_signal(signal.SIGCONT)
        for copy in copies:
            game = StoredGame(redis_server.url, copy)
            eventually(game.is_final)
            assert game.length() == len(undisturbed)


def test_replaying_again_starts_a_new_run_but_never_over_a_live_game(mosquitto, redis_server, game):
    replay = ("replay", *SAMPLE, "--speed", "max", "--mqtt", mosquitto.url)
    with worker(mosquitto, redis_server):
        gainline(*replay)
        length = game.length()
        gainline(*replay)
        assert game.length() == 2 * length
        assert len({update["run"] for update in game.stream()}) == 2

        status = {"type": "status", "status": "delayed", "revision": 1}
        publish(mosquitto, [{"topic": f"gainline/feed/nfl/{GAME}", "payload": status}])
        eventually(lambda: game.latest()["state"]["mode"] == "live")
        refused = gainline(*replay, check=False)
        gainline(*replay, "--game-as", "rehearsal")
    assert StoredGame(redis_server.url, "rehearsal").is_final()
    assert refused.returncode == 2
    assert "never overwrites a live game" in refused.stderr
    assert game.latest()["state"]["status"] == "delayed"


def test_a_fast_replay_waits_out_an_absent_worker_and_a_broker_that_forgets(
    lossy_mosquitto, redis_server, season_2017, opener_tracking
):
    source = (season_2017, "--game", "2017_01_KC_NE", "--tracking", opener_tracking)
    game = StoredGame(redis_server.url, "2017_01_KC_NE")
    with (
        worker(lossy_mosquitto, redis_server) as first,
        running("replay", *source, "--speed", "max", "--mqtt", lossy_mosquitto.url) as replay,
    ):
        eventually(lambda: game.length() > 50)
        first.kill()
        time.sleep(7)
        lossy_mosquitto.process.kill()
        lossy_mosquitto.process.wait()
        lossy_mosquitto.start()
        with worker(lossy_mosquitto, redis_server):
            assert replay.wait(60) == 0
    expected = json_lines(gainline("replay", *source[:3], "--json").stdout)
    assert_whole(game, plays_only(expected))


def test_a_replay_says_when_nobody_is_there(mosquitto):
    replay = ("replay", *SAMPLE, "--speed", "max", "--mqtt", mosquitto.url)
    assert "no worker answers" in gainline(*replay).stderr
    mosquitto.stop()
    assert "cannot connect to the MQTT broker" in gainline(*replay, check=False).stderr


def test_the_demo_uses_servers_where_they_are_installed(servers_installed):
    lines = gainline("demo", "--once", "--speed", "max").stdout.splitlines()
    assert "served" in lines[0]
    assert any("KC 51, LA 54" in line and " final " in line for line in lines)
    assert any("Sim Reds" in line and " final " in line for line in lines)
