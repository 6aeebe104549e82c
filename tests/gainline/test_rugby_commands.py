"""Rugby league through the command line."""

import asyncio
import csv
import io
import json

import polars as pl
import pytest
import redis
from rich.console import Console

from gainline.cli import main
from gainline.live_view import LiveView
from replay.samples import sample_match
from tests.espn_server import serving
from tests.games import Subscriber
from tests.rugby import REAL_TACKLES, WITH_TACKLES, champion_data, documented_table, rugby_site
from tests.served import gainline, worker


@pytest.fixture
def run(capsys):
    def output(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        return capsys.readouterr()[bool(status)]

    return output


def test_the_real_match_replays_over_mqtt_with_every_signal(data, mosquitto, redis_server, run):
    with worker(mosquitto, redis_server):
        run("replay", data / REAL_TACKLES, "--mqtt", mosquitto.url, "--speed", "max")
    stream = redis.Redis.from_url(redis_server.url).xrange("gainline:{nrl:20111032}:updates")
    updates = [json.loads(fields[b"json"]) for _, fields in stream]
    states = [update for update in updates if update["signal"] == "state"]
    assert {update["signal"] for update in updates} >= WITH_TACKLES
    assert [states[-1][name] for name in ("status", "home_score", "away_score")] == ["final", 36, 6]
    assert sum(state["kind"] == "tackle" for state in states) == 279
    assert any(update.get("advice") for update in updates)


def test_predict_knows_extra_times_clocks(run):
    level = ("predict", "--league", "nrl", "--home-score", 12, "--away-score", 12)
    assert "draw 0%" in run(*level, "--period", 5, "--postseason")
    assert "5 minutes" in run(*level, "--period", 3, "--clock", "8:00", status=2)


async def test_watch_follows_a_round_from_nrl_com():
    async with serving(rugby_site()) as url:
        local = ("--base-url", url, "--poll-s", 0.001)
        done = await asyncio.to_thread(gainline, "watch", "nrl", "storm", *local)
    assert "20251110110" in done.stdout
    assert any("Storm 8, Eels 5" in line and "final" in line for line in done.stdout.splitlines())


def test_a_replay_labels_what_is_simulated_and_shares_a_table_with_football(run, tmp_path):
    summary = run("replay", "nrl-sample")
    assert "trained on simulated sets" in summary
    assert "The match itself is simulated" in summary
    games = ("--game", "simulated-nrl", "--game", "2017020500")
    run("replay", "nrl-sample", "samples", *games, "--out", tmp_path / "plays.parquet")
    plays = pl.read_parquet(tmp_path / "plays.parquet")
    assert plays.filter(league="nrl", tackle=5, kind="tackle")["decision_advice"].null_count() == 0
    assert plays.filter(league="nfl")["down"].max() == 4
    assert plays["wp_home"].null_count() == 0


def test_the_live_view_fits_long_names_and_labels_what_is_simulated(models):
    view, match, console = LiveView(), sample_match(), Console(width=80, record=True)
    for update in Subscriber(models, match.events()[:40], match.key).stream:
        view.take(json.dumps(update).encode())
    console.print(view)
    panel = console.export_text()
    assert "Simulated   this match, and the sets" in panel
    assert "exTrySet    Sim " in panel
    assert "…" not in panel


def test_predict_gives_the_same_for_one_situation_and_for_a_table(run, tmp_path):
    one = json.loads(run("predict", "--tackle", 5, "--x", 85, "--clock", "25:00", "--json"))
    (tmp_path / "rows.csv").write_text(
        "ID;Tackle;X;Clock\na;5;85;25:00:00\nb;;;10:00\nc;9;1;1:00\n"
    )
    first, second = csv.DictReader(io.StringIO(run("predict", tmp_path / "rows.csv")))
    assert float(first["ex_try_set"]) == one["ex_try_set"]["value"]
    assert float(first["wp_home"]) == one["win_probability"]["home"]
    assert (second["id"], second["ex_try_set"]) == ("b", "")
    assert "exTrySet" not in run("predict", "--league", "nrl")
    assert "both `tackle` and `x`" in run("predict", "--tackle", 2, status=2)
    assert "--down is for football" in run("predict", "--league", "nrl", "--down", 2, status=2)


def test_evaluate_scores_eighty_minutes_of_a_match(run, tmp_path):
    (tmp_path / "match.json").write_bytes(champion_data())
    scores = json.loads(run("evaluate", tmp_path / "match.json", "--json"))["leagues"]["nrl"]
    assert scores["win_probability"]["all"]["rows"] == scores["without_prior"]["all"]["rows"] == 80
    assert scores["win_probability"]["all"]["log_loss"] < scores["without_prior"]["all"]["log_loss"]
    assert "IN SAMPLE" in run("evaluate", tmp_path / "match.json")


def test_the_season_views_add_up_and_are_drawn(run, tmp_path):
    found = json.loads(
        run("analyze", "rugby-dvoa", "nrl-sample", "--json", "--out", tmp_path / "a.svg")
    )
    best, worst = found["teams"]
    assert found["simulated"]
    assert best["offence"] == worst["defence"] > 0
    assert best["offence"] * best["plays"] == pytest.approx(
        -worst["offence"] * worst["plays"], abs=0.1
    )
    assert sum(row["plays"] for row in found["by_zone"]) == best["plays"] + worst["plays"]
    assert "SIMULATED" in (tmp_path / "a.svg").read_text()
    last = json.loads(
        run("analyze", "rugby-last-tackle", "nrl-sample", "--json", "--out", tmp_path / "b.svg")
    )
    assert sum(row["share"] for row in last["choices"]) == pytest.approx(3, abs=0.001)
    assert "Sim Reds" in run("analyze", "rugby-dvoa", "nrl-sample", "--team", "Nobody", status=2)


def test_tackles_count_though_their_match_has_no_end(run, tmp_path):
    (tmp_path / "ours.csv").write_text(documented_table())
    teams = json.loads(run("analyze", "rugby-dvoa", tmp_path / "ours.csv", "--json"))["teams"]
    assert [(each["won"], each["plays"]) for each in teams] == [(0, 0), (0, 4)]
    assert "no final score" in run("evaluate", tmp_path / "ours.csv", status=2)


def test_the_metres_map_is_what_predict_gives_at_each_spot(run, tmp_path):
    context = ("--tackle", 3, "--json")
    cells = json.loads(run("analyze", "rugby-metres", *context, "--out", tmp_path / "map.svg"))[
        "cells"
    ]
    one = json.loads(run("predict", *context, "--x", 41, "--y", 9))
    [cell] = [each for each in cells if (each["x"], each["y"]) == (41, 9)]
    assert cell["metres"] == pytest.approx(one["gain"]["mean"], abs=0.006)
