"""The gateway on both buses."""

import csv
import json
import socket
import time
from contextlib import ExitStack
from xml.etree import ElementTree

import paho.mqtt.publish
import pytest
import redis
from msgspec.structs import replace
from websockets.sync.client import connect

from engine.wire import GameKey
from gainline.web.graphics import Row
from streams import servers
from tests.games import Subscriber, final
from tests.gateway import gateway, incompletion, late_game, touchdown
from tests.served import StoredGame, eventually, gainline, json_lines, worker

QUICKLY_STALE = "[stale_feed]\nmissed_heartbeats = 1\nleast_s = 1\n"


@pytest.fixture(scope="module")
def served(servers_installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "rules.toml").write_text(QUICKLY_STALE)
    with ExitStack() as stack:
        broker, store = (
            stack.enter_context(new(folder)) for new in (servers.mosquitto, servers.redis)
        )
        stack.enter_context(worker(broker, store))
        options = "--redis", store.url, "--mqtt", broker.url, "--alerts", folder / "rules.toml"
        running = stack.enter_context(gateway(*options))
        running.broker, running.store = broker, store
        yield running


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    with gateway("--journal", tmp_path_factory.mktemp("embedded") / "games.jsonl") as running:
        yield running


@pytest.fixture(params=["served", "embedded"])
def either(request):
    return request.getfixturevalue(request.param)


def follow(running, game, query=""):
    return connect(f"ws://127.0.0.1:{running.port}/api/games/{game}/live?{query}", proxy=None)


def test_the_three_formats_hold_the_same_row_and_text_stays_text(either):
    info, first = late_game()
    either.enter("nfl/text", replace(info, home_team="=1+1", away_team="<script>\x07"), first)
    either.set_output("still", hold=False)
    row = either.await_row("nfl/text", home_score=10)
    assert list(row) == list(Row.__struct_fields__)
    assert (row["home_team"], row["away_team"]) == ("=1+1", "<script> ")
    assert row["home_percent"] + row["away_percent"] + row["tie_percent"] == 100
    as_text = {name: str(value) for name, value in row.items() if name != "data_age_s"}
    cells = ElementTree.fromstring(either.get("/graphics/nfl/text.xml").text).find("row")
    assert as_text.items() <= {cell.tag: cell.text or "" for cell in cells}.items()
    [sheet] = csv.DictReader(either.get("/graphics/nfl/text.csv").text.splitlines())
    assert sheet["home_team"] == "'=1+1"
    assert not any(cell.startswith("=") for cell in sheet.values())
    assert as_text.items() <= {name: cell.lstrip("'") for name, cell in sheet.items()}.items()


def test_each_output_has_its_own_delay_hold_and_blank_and_a_crash_keeps_them(either):
    either.enter("nfl/desk", *late_game())
    either.await_row("nfl/desk", home_score=10)
    either.put_on_air("nfl/desk")
    either.set_output("held", hold=True)
    either.set_output("late", delay_s=600)
    either.set_output("off", blank=True)
    either.enter("nfl/desk", touchdown())
    either.await_row(home_score=17)
    either.stop()
    either.start()
    shown = {
        name: either.row(output=name)["home_score"] for name in ("main", "held", "late", "off")
    }
    assert shown == {"main": 17, "held": 10, "late": "", "off": ""}
    assert either.row("nfl/desk", "held")["home_score"] == 10
    for name, setting in [
        ("held", {"hold": False}),
        ("late", {"delay_s": 0}),
        ("off", {"blank": False}),
    ]:
        either.set_output(name, **setting)
        assert either.row(output=name)["home_score"] == 17


def test_a_fix_shows_as_one_and_sticks_until_it_is_released(either):
    fix = {"type": "fix", "what": "score"}
    either.enter("nfl/fix", *late_game(), fix | {"home_score": 13, "away_score": 10}, touchdown())
    eventually(lambda: either.get("/api/games/nfl/fix").json["state"]["feed_home_score"] == 17)
    either.await_row("nfl/fix", home_score=13, fixed="score")
    either.enter("nfl/fix", fix | {"released": True})
    either.await_row("nfl/fix", home_score=17, fixed="")


def test_a_page_resumes_from_its_cursor_and_the_operator_sees_who_has_acknowledged(either):
    either.enter("nfl/resume", *late_game())
    either.await_row("nfl/resume", home_score=10)
    with follow(either, "nfl/resume", "view=alerts") as page:
        cursor = json.loads(page.recv(30))["cursor"]
    either.enter("nfl/resume", touchdown())
    either.await_row("nfl/resume", home_score=17)
    with follow(either, "nfl/resume", f"view=alerts&cursor={cursor}&device=Booth") as page:
        message = json.loads(page.recv(30))
        [alert] = [update for update in message["updates"] if update["signal"] == "alert"]
        assert not message["afresh"]
        assert 0 < alert["shown"]["expires_s"] - message["now_s"] <= alert["ttl_s"]
        assert json.loads(page.recv(30))["updates"] == []
        seen = {"id": alert["id"], "run": alert["run"], "raising": 1, "device": "Booth"}
        for _ in range(2):
            either.ask("POST", "/api/games/nfl/resume/acknowledgements", seen)
        assert either.ask("GET", "/api/games/nfl/resume/audience") == {
            "devices": ["Booth"],
            "acknowledged": {alert["id"]: ["Booth"]},
        }
    either.enter("nfl/resume", incompletion(), touchdown())
    eventually(lambda: not either.ask("GET", "/api/games/nfl/resume/audience")["acknowledged"])
    assert either.call("POST", "/api/games/nfl/resume/acknowledgements", seen).status == 404


def test_games_are_listed_by_tension(embedded):
    embedded.enter("nfl/a-over", *late_game(), touchdown(), final(17, 10))
    embedded.enter("nfl/b-ahead", *late_game(), touchdown())
    embedded.enter("nfl/c-level", *late_game())
    embedded.await_row("nfl/c-level", home_score=10)
    listed = [game["game"] for game in embedded.ask("GET", "/api/games") if game["game"][1] == "-"]
    assert listed == ["c-level", "b-ahead", "a-over"]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("GET", "/api/games/nfl/nobody", None, 404, "no game nobody"),
        ("GET", "/graphics/xfl/1.json", None, 404, "league"),
        ("GET", "/graphics/on-air.pdf", None, 404, "json, xml, csv"),
        ("GET", "/graphics/on-air.json?output=typo", None, 404, "main"),
        ("PUT", "/api/desk/outputs/main", {"delay_s": -1}, 400, "delay_s"),
        ("PUT", "/api/desk/outputs/a:b", {}, 400, "name"),
        ("POST", "/api/games/nfl/bad/events", {"type": "fix", "what": "score"}, 400, "home_score"),
        ("POST", "/api/games/nfl/bad/events", b"{", 400, "truncated"),
        ("POST", "/api/games/nfl/bad/events", b'{"a":' + b"[" * 9000, 400, ""),
        ("POST", "/api/games/nfl/bad/events", b" " * 20_000, 413, "limit"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_names_its_cause(embedded, method, path, body, status, cause):
    reply = embedded.call(method, path, body)
    assert (reply.status, cause in reply.json["error"]) == (status, True)


def test_a_replay_is_labelled_and_a_fix_joins_its_run(served):
    options = "--game", "2018011401", "--speed", "max", "--mqtt", served.broker.url
    gainline("replay", "samples", *options)
    served.await_row("nfl/2018011401", status="final", label="REPLAY", home_win="100%")
    stored = StoredGame(served.store.url, "2018011401")
    assert served.ask("GET", "/api/games/nfl/2018011401") == stored.latest()
    served.enter("nfl/2018011401", {"type": "fix", "what": "spread", "spread": 1})
    served.await_row("nfl/2018011401", label="REPLAY", fixed="spread", home_score=29)


def test_a_quiet_game_with_heartbeats_is_no_outage_and_one_without_is(served):
    def beat():
        topic = "gainline/heartbeat/nfl/quiet"
        paho.mqtt.publish.single(
            topic, '{"interval_s": 2}', hostname="127.0.0.1", port=served.broker.port
        )
        time.sleep(0.2)
        return served.row("nfl/quiet")

    served.enter("nfl/quiet", *late_game())
    served.await_row("nfl/quiet", feed="no_heartbeat")
    eventually(lambda: (row := beat())["data_age_s"] >= 3 and row["feed"] == "ok")
    served.await_row("nfl/quiet", feed="stale")
    served.enter("nfl/quiet", {"type": "fix", "what": "spread", "spread": 7})
    assert served.await_row("nfl/quiet", fixed="spread")["feed"] == "stale"
    assert 'feed_stale{game="quiet",league="nfl"} 1.0' in served.get("/metrics").text
    eventually(lambda: beat()["feed"] == "ok")


def test_while_redis_is_away_it_says_so_and_an_output_can_still_be_blanked(served):
    served.enter("nfl/outage", *late_game())
    served.await_row("nfl/outage", home_score=10)
    with follow(served, "nfl/outage") as page:
        served.store.stop()
        eventually(lambda: json.loads(page.recv(30))["feed"] == "store_down")
    assert served.get("/healthz").status == 503
    served.set_output("outage", blank=True)
    assert served.row("nfl/outage", "outage")["visible"] == 0
    assert not served.ask("GET", "/api/desk")["is_saved"]
    served.store.start()
    eventually(lambda: served.ask("GET", "/api/desk")["is_saved"])
    with redis.Redis.from_url(served.store.url) as client:
        assert json.loads(client.hget("gainline:{desk}:settings", "output:outage"))["blank"]
    eventually(
        lambda: served.call("POST", "/api/games/nfl/outage/events", touchdown()).status == 200
    )
    served.await_row("nfl/outage", home_score=17, feed="no_heartbeat")
    assert served.get("/healthz").status == 200


def test_a_game_deleted_from_redis_leaves_the_air_and_a_foreign_key_costs_no_other(served):
    served.enter("nfl/gone", *late_game())
    served.await_row("nfl/gone", home_score=10)
    with redis.Redis.from_url(served.store.url) as client:
        client.set("gainline:{nfl:gone}:updates", "something else")
    eventually(lambda: served.get("/graphics/nfl/gone.json").status == 404)
    assert served.get("/healthz").status == 200


def test_a_page_that_stops_reading_holds_up_no_other_and_then_catches_up(embedded):
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    narrow.connect(("127.0.0.1", embedded.port))
    address = f"ws://127.0.0.1:{embedded.port}/api/games/nfl/stall/live"
    with (
        connect(address, sock=narrow, max_queue=1) as stalled,
        follow(embedded, "nfl/stall") as page,
    ):
        embedded.enter("nfl/stall", *late_game())
        for edit in range(40):
            embedded.enter("nfl/stall", (touchdown, incompletion)[edit % 2](text=f"edit {edit}"))
            eventually(lambda edit=edit: f'"edit {edit}"' in page.recv(30))
        eventually(lambda: '"edit 39"' in stalled.recv(30))


def stored_late_game(client, models, game, published_s, stored_s):
    times = {"times": {"received_s": published_s, "published_s": published_s}}
    for update in Subscriber(models, late_game(), GameKey("nfl", game)).stream:
        entry = f"{stored_s * 1000:.0f}-{update['seq']}"
        client.xadd(f"gainline:{{nfl:{game}}}:updates", {"json": json.dumps(update | times)}, entry)


def test_on_a_cluster_a_delay_holds_from_the_start_though_the_workers_clock_is_out(cluster, models):
    now_s, two_days_s = time.time(), 48 * 3600
    with redis.RedisCluster.from_url(cluster[0].url) as client:
        for game, stored_s in {"a": now_s, "b": now_s, "old": now_s - two_days_s}.items():
            stored_late_game(client, models, game, stored_s - 3600, stored_s)
    with gateway("--redis", cluster[1].url) as running:
        running.set_output("late", delay_s=600)
        for game in ("nfl/a", "nfl/b"):
            assert running.row(game)["data_age_s"] < 600
            assert running.row(game, "late")["visible"] == 0
        assert running.row("nfl/old", "late")["visible"] == 1
        assert [game["game"] for game in running.ask("GET", "/api/games")] == ["a", "b"]


def test_without_a_broker_or_a_worker_nothing_is_entered(mosquitto, redis_server):
    for options, cause in [((), "--mqtt"), (("--mqtt", mosquitto.url), "no worker")]:
        with gateway("--redis", redis_server.url, *options) as running:
            reply = running.call("POST", "/api/games/nfl/1/events", late_game()[0])
            assert (reply.status, cause in reply.json["error"]) == (409, True)


def test_a_graphics_file_follows_the_air_and_what_was_entered_replays(tmp_path):
    sheet, recording = tmp_path / "on air.csv", tmp_path / "day.jsonl"

    def row():
        [row] = csv.DictReader(sheet.read_text().splitlines())
        return row

    options = "--journal", tmp_path / "games", "--graphics-file", f"truck={sheet}"
    with gateway(*options, "--record", recording) as running:
        eventually(sheet.exists)
        running.put_on_air("nfl/file")
        running.enter("nfl/file", *late_game(), {"type": "fix", "what": "spread", "spread": 7})
        eventually(lambda: row()["fixed"] == "spread")
        chances = running.ask("GET", "/api/games/nfl/file")["win_probability"]
        running.set_output("truck", blank=True)
        eventually(lambda: row()["visible"] == "0")
        running.set_output("truck", blank=False)
        eventually(lambda: row()["visible"] == "1")
        running.stop(gently=True)
    assert (running.process.returncode, row()["visible"]) == (0, "0")
    replayed = json_lines(gainline("replay", recording, "--json").stdout)
    assert [u for u in replayed if u["signal"] == "win_probability"][-1]["home"] == chances["home"]
