"""A large job gives the same result on every core as on one."""

import json

import polars as pl
import pytest

from gainline import cores
from gainline.cli import main
from tests.games import without


@pytest.fixture
def on_cores(monkeypatch, capfdbinary):
    def run(count, *arguments):
        monkeypatch.setattr(cores, "_PLAYS_TO_START", 1)
        monkeypatch.setattr(cores, "_MOST_PROCESSES", count)
        monkeypatch.setattr("os.sched_getaffinity", lambda _: range(count), raising=False)
        assert main(list(map(str, arguments))) == 0
        return capfdbinary.readouterr()

    return run


def test_a_replay_of_both_sports(on_cores, tmp_path):
    found = []
    for count in (1, 2):
        out = tmp_path / f"{count}.parquet"
        said = on_cores(
            count, "replay", "samples", "nrl-sample", "--run", "a", "--json", "--out", out
        )
        found.append(without(map(json.loads, said.out.splitlines()), "times"))
        assert said.err.count(b"in sample") == 1
    assert found[0] == found[1]
    assert pl.read_parquet(tmp_path / "1.parquet").equals(pl.read_parquet(tmp_path / "2.parquet"))


def test_a_table_of_situations(on_cores, tmp_path):
    rows = (f"{n},{1 + n % 4},{1 + n % 9},{10 + n % 89}" for n in range(1500))
    (table := tmp_path / "t.csv").write_text("\n".join(["id,down,distance,yards_to_goal", *rows]))
    one, two = (on_cores(count, "predict", table).out for count in (1, 2))
    assert (one, one.count(b"\n")) == (two, 1501)
