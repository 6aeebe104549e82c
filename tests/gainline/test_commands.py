"""The commands that need no server, run as a user runs them."""

import json
import os
import subprocess
import sys
import time

import polars as pl
import pytest
from rich.console import Console

from engine.wire import encode
from gainline.live_view import LiveView
from gainline.wording import percent
from tests.games import Subscriber, super_bowl, without
from tests.served import GAINLINE, gainline, json_lines

SAMPLE = ("samples", "--game", "2017020500")
SITUATION = ("--down", 1, "--distance", 10, "--yards-to-goal", 75)


@pytest.fixture(scope="module")
def converted():
    return json_lines(gainline("convert", *SAMPLE).stdout)


def save(path, lines):
    path.write_text("".join((x if isinstance(x, str) else json.dumps(x)) + "\n" for x in lines))
    return path


def test_the_demo_runs_with_no_servers_beside_a_users_own_models_file(tmp_path):
    (tmp_path / "models.py").write_text("raise SystemExit('the wrong models')")
    bare = os.environ | {"PATH": str(tmp_path / "nothing" / "here"), "PYTHONPATH": "."}
    lines = gainline("demo", "--once", "--speed", "max", cwd=tmp_path, env=bare).stdout.splitlines()
    assert "embedded" in lines[0]
    assert "mosquitto" in lines[0]
    assert sum(" final " in line and "NE 34, ATL 28" in line for line in lines) >= 1
    assert all("simulated" in line for line in lines if "return" in line)


def test_nothing_is_written_to_the_home_folder(tmp_path):
    bare = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    assert gainline("predict", *SITUATION, env=bare).stdout
    assert list(tmp_path.iterdir()) == []


def test_the_summary_gives_the_result_and_says_that_it_is_in_sample():
    text = gainline("replay", *SAMPLE).stdout
    assert text.startswith("2017020500: NE 34, ATL 28, final")
    assert "in sample" in text


def test_converted_messages_replay_to_the_same_updates(converted, tmp_path):
    assert set(converted[0]) == {"topic", "payload"}
    path = save(tmp_path / "game", [*converted[:9], "not json", "", *converted[9:]])
    again = gainline("replay", path, "--json", "--run", "same")
    direct = gainline("replay", *SAMPLE, "--json", "--run", "same")
    assert without(json_lines(again.stdout), "times") == without(json_lines(direct.stdout), "times")
    assert "line 10 is left out" in again.stderr


@pytest.mark.parametrize(("name", "read"), [("a.parquet", pl.read_parquet), ("a.csv", pl.read_csv)])
def test_a_table_has_one_row_a_play_with_corrections_applied(converted, tmp_path, name, read):
    topic, edited, deleted = converted[0]["topic"], converted[3]["payload"], converted[4]["payload"]
    corrections = [
        {"topic": topic, "payload": edited | {"revision": 1, "yards": 77, "text": "=1+1"}},
        {"topic": topic, "payload": {"type": "delete", "id": deleted["id"], "revision": 1}},
    ]
    gainline(
        "replay", save(tmp_path / "game", converted[::-1] + corrections), "--out", tmp_path / name
    )
    table = read(tmp_path / name)
    ids = [play.id for play in super_bowl().plays if play.id != deleted["id"]]
    assert table["play"].cast(pl.String).to_list() == ids
    assert table["yards"][2] == 77
    assert table["text"][2] == ("'=1+1" if name.endswith("csv") else "=1+1")


def test_each_run_of_a_file_starts_its_game_afresh(converted, tmp_path):
    second = [line | {"payload": line["payload"] | {"run": "two"}} for line in converted[:3]]
    text = gainline("replay", save(tmp_path / "runs", converted + second)).stdout
    assert text.startswith("2017020500: NE 0, ATL 0, in progress\n  2 plays")


def test_a_paced_replay_does_not_run_ahead():
    started_s = time.monotonic()
    lines = gainline("replay", *SAMPLE, "--speed", 2000).stdout.splitlines()
    assert time.monotonic() - started_s > 3600 / 2000
    assert "Q1 15:00" in lines[0]


def test_tracking_alone_gives_return_risk(opener_tracking):
    updates = json_lines(gainline("replay", opener_tracking, "--json").stdout)
    assert {u["game"] for u in updates} == {"2017090700"}
    assert {u.get("kind", u["signal"]) for u in updates} == {"return_risk", "punt"}


def test_a_closed_pipe_is_no_error():
    command = [*GAINLINE, "convert", "samples"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (0, b"")


def test_help_loads_nothing_heavy():
    code = "import sys, gainline.cli; print({'numpy', 'polars', 'msgspec'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("replay", "absent.csv"), "No such file"),
        (("replay", "samples", "--game", "nope"), "no game 'nope'"),
        (("replay", "samples", "--out", "a.xlsx"), ".parquet or .csv"),
        (("replay", "samples", "--speed", "0"), "positive number"),
        (("replay", "samples", "--mqtt", "nowhere"), "MQTT URL"),
        (("replay", "samples", "--models", "."), "holds no model"),
        (("run", "--mqtt", "mqtt://127.0.0.1:1", "--redis", "nowhere"), "Redis URL"),
        (("predict", "--down", "1"), "--distance, --yards-to-goal"),
        (("predict", *SITUATION, "--period", "5"), "overtime_possession"),
        (("predict", *SITUATION, "--clock", "16:00"), "clock"),
        (("predict", *SITUATION, "--clock", "00:02:00"), "may be 0:02 or 2:00"),
        (("predict", *SITUATION, "--clock", "2.30"), "M:SS"),
        (("predict", *SITUATION, "--home-score", "7"), "`period` and `clock`"),
        (("replay", "samples", "--game-as", "one"), "renames one game"),
        (("train", "football", "--out", "models"), "name play-by-play files"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(tmp_path, arguments, reason):
    done = gainline(*arguments, check=False, cwd=tmp_path)
    assert done.returncode == 2
    assert reason in done.stderr.splitlines()[-1]


def test_predict_gives_the_same_figures_for_flags_and_for_a_file(tmp_path):
    flags = ("--period", 4, "--clock", "2:30", "--possession", "away", "--home-score", 3)
    one = json.loads(gainline("predict", *SITUATION, *flags, "--json").stdout)
    path = save(
        tmp_path / "situations.csv",
        [
            "Down;Distance;Yards to goal;Period;Clock;Possession;Home score",
            "1;10;75;4;02:30:00;Away;3",
            "5;10;75;4;2:30;away;3",
            "1;10;75;4;150;away;three",
            "1;10;75;;150;away;3",
        ],
    )
    many = gainline("predict", path, "--json")
    assert json_lines(many.stdout) == [one]
    assert [f"row {row}" in many.stderr for row in (1, 2, 3, 4)] == [False, True, True, True]
    table = pl.read_csv(gainline("predict", path).stdout.encode())
    assert table["wp_home"].to_list() == [one["win_probability"]["home"]]


def test_predict_needs_no_clock_in_college_overtime():
    answering = ("--league", "cfb", "--period", 5, "--overtime-possession", 2, "--away-score", 7)
    chances = json.loads(gainline("predict", *SITUATION[:5], 25, *answering, "--json").stdout)
    assert 0.1 < chances["win_probability"]["home"] < 0.4


def test_a_team_name_stays_text_in_the_live_view(models):
    from msgspec.structs import replace

    game, view, console = super_bowl(), LiveView(), Console(width=80)
    events = [replace(game.info, home_team="[red]\x1b[2J"), *game.plays[:5]]
    for update in Subscriber(models, events).stream:
        view.take(encode(update))
    with console.capture() as drawn:
        console.print(view)
    assert "[red] [2J 0" in drawn.get()


def test_only_certainty_reads_as_0_or_100_percent():
    assert [percent(p) for p in (0, 0.004, 0.5, 0.996, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
