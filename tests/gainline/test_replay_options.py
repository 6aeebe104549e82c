"""Seeking, faults and downloads, as a user types them."""

import json
import os
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.served import gainline, json_lines

SAMPLE = ("samples", "--game", "2017020500")


def test_the_seed_decides_the_faults_and_the_result_stands(tmp_path):
    first, again, other = (gainline("convert", *SAMPLE, "--faults", "--seed", n) for n in (1, 1, 2))
    assert first.stdout == again.stdout != other.stdout
    assert "simulated faults" in first.stderr
    (tmp_path / "spoilt").write_text(first.stdout)
    # Alerts follow the order of arrival, so they alone may differ.
    spoilt, clean = (
        re.sub(r"  \d+ alerts:\n(    .*\n)+", "", gainline("replay", *source).stdout)
        for source in ([tmp_path], SAMPLE)
    )
    assert spoilt == clean


def test_nothing_before_the_moment_is_current():
    updates = json_lines(gainline("replay", *SAMPLE, "--from", "Q3 7:30", "--json").stdout)
    first = next(update for update in updates if update["current"])
    assert first["period"] == 3
    assert 400 < first["clock_s"] <= 450


def test_a_game_is_downloaded_and_then_replays_offline(data, tmp_path):
    (tmp_path / "pbp").mkdir()
    (tmp_path / "pbp/play_by_play_2024.parquet").symlink_to(data / "nfl/pbp/pbp_2024.parquet")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        env = os.environ | {"GAINLINE_CACHE": str(tmp_path / "cache"), "no_proxy": "*"}
        env["GAINLINE_NFLVERSE_URL"] = f"http://127.0.0.1:{server.server_port}"
        online = gainline("replay", "nfl:2024_22_KC_PHI", env=env).stdout
        server.shutdown()
    assert online.startswith("2024_22_KC_PHI: KC 22, PHI 40, final\n")
    assert gainline("replay", "nfl:2024_22_KC_PHI", env=env).stdout == online


def test_seeking_counts_college_overtimes_that_are_all_numbered_five(data):
    path = data / "feeds/espn/ncaaf_2019_BAY_TCU_3ot_summary_final.json.gz"
    updates = json_lines(gainline("replay", path, "--from", "3OT", "--json").stdout)
    on_air = [u for u in updates if u["signal"] == "state" and u["current"]]
    assert len(on_air) > 5
    assert {state["overtime"] for state in on_air} == {3}


def test_a_recorded_fix_replays_like_any_event(tmp_path):
    lines = gainline("convert", *SAMPLE).stdout.splitlines()
    plays = [json.loads(line) for line in lines if "gainline/feed/" in line][:30]
    fix = {"type": "fix", "what": "score", "home_score": 9, "away_score": 2, "revision": 1}
    plays.insert(20, {"topic": plays[0]["topic"], "payload": fix})
    (tmp_path / "recording").write_text("\n".join(map(json.dumps, plays)))
    assert "NE 2, ATL 9" in gainline("replay", tmp_path, "--from", "Q1 5:00", "--faults").stdout
