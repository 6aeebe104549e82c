import json

import numpy as np
import polars as pl
import pytest

from gainline.cli import main
from training.runs.plays import ordinary_runs
from training.runs.study.pairs import matched_pairs, pair_tables
from training.runs.study.points import with_own_epa
from training.runs.study.trends import cooks_distances


def simulated_runs(effect_yards):
    """Outside runs are called with more to go, where every run gains more."""
    random, count = np.random.default_rng(0), 4000
    distance = random.integers(1, 16, count)
    outside = random.random(count) < distance / 16
    return pl.DataFrame(
        {
            "season": 2020,
            **{side: random.choice([*"ABCD"], count) for side in ("team", "defence")},
            **{"down": random.integers(1, 5, count), "distance": distance, "outside": outside},
            "yards_to_goal": random.integers(20, 99, count),
            "lead": random.integers(-7, 8, count),
            "yards": distance // 3 + effect_yards * outside + random.integers(-4, 5, count),
        }
    ).with_row_index("id")


def test_a_pair_shares_its_teams_and_kind_of_down_and_no_run_is_used_twice():
    outside, inside = matched_pairs(simulated_runs(0), 1.0)
    exact = "team", "defence", pl.col("down") >= 3
    assert outside.select(exact).equals(inside.select(exact))
    assert outside["outside"].all()
    assert not inside["outside"].any()
    assert pl.concat([outside, inside])["id"].n_unique() == 2 * outside.height > 2000


def test_close_pairs_find_the_effect_that_loose_ones_overstate():
    effects = pair_tables(simulated_runs(1))["matched_pairs"].rows_by_key("caliper", named=True)
    [close], [loose] = effects[0.5], effects[None]
    assert close["low"] < 1 < close["high"] < loose["low"]
    assert close["worst_imbalance"] < 0.1 < loose["worst_imbalance"]


def test_cooks_distance_is_how_far_the_line_moves_without_the_point():
    x, y = np.random.default_rng(0).normal(size=(2, 12))
    whole = np.polyval(np.polyfit(x, y, 1), x)
    moved = whole - np.polyval(np.polyfit(x[1:], y[1:], 1), x)
    expected = moved @ moved / (2 * ((y - whole) ** 2).sum() / 10)
    assert cooks_distances(pl.DataFrame({"x": x, "y": y}))[0] == pytest.approx(expected)


def test_the_engines_epa_agrees_with_nflverses(data, models, tmp_path):
    plays = pl.read_parquet(data / "nfl/nflverse/full_layout_2025_weeks01-02.parquet")
    plays.filter(pl.col("game_id").rank("dense") <= 4).write_parquet(path := tmp_path / "a.parquet")
    runs = ordinary_runs([path], pytest.fail)
    own = with_own_epa(runs, models, pytest.fail)["epa"]
    assert own.count() == runs.height > 100
    assert np.corrcoef(own, runs["epa"])[0, 1] > 0.9


def test_the_study_of_the_papers_seasons(data, tmp_path, capsys):
    seasons = [pl.read_parquet(data / f"nfl/pbp/pbp_{year}.parquet") for year in (2017, 2018)]
    plays = pl.concat(seasons, how="diagonal_relaxed").with_columns(
        pl.col("rusher_player_name").replace("T.Gurley", "=$\\Gurley$\x1b"),
        epa=pl.col("yards_gained") / 10,
    )
    plays.write_parquet(path := tmp_path / "plays.parquet")
    assert not main(["analyze", "runs", str(path), "--json", "--out", str(tmp_path / "study")])
    found = json.loads(capsys.readouterr().out)
    tables = found["tables"]
    assert found["commonest_state"] == {"down": 1, "distance": 10, "yards_to_goal": 75}
    assert (found["epa_from"], tables["teams"][0]["team"]) == ("file", "LA")
    r = {(row["shift"], row["against"]): row["r"] for row in tables["correlations"]}
    assert min(r[name, "paper_shift"] for name in ("xi", "omega", "alpha")) > 0.75
    assert r["omega", "outside_share"] == pytest.approx(0.448, abs=0.05)
    assert r["alpha", "epa_per_carry"] == pytest.approx(r["alpha", "yards_per_carry"], abs=0.01)
    effect = tables["matched_pairs"][0]
    assert 0 < effect["low"] < 0.503 < effect["high"] < 1
    assert tables["runner_trend"][-1]["r"] == pytest.approx(0.40, abs=0.05)
    counts = pl.DataFrame(tables["yards_in_every_state"]).sum()
    assert counts["expected"].item() == pytest.approx(counts["observed"].item(), rel=0.001)
    assert "'=$" in (tmp_path / "study" / "runners.csv").read_text()
    assert len(list((tmp_path / "study").glob("*.png"))) == 5


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda plays: plays.head(900), (), "too few runs to study"),
        (lambda plays: plays.drop("run_gap"), (), "needs: run_gap"),
        (lambda plays: plays.with_columns(run_gap=None), (), "run_gap is missing or unknown"),
        (lambda plays: plays.with_columns(run_gap=pl.lit("C")), (), "10,425 runs are left out"),
        (lambda plays: plays.with_columns(run_gap=pl.lit("Guard")), (), "never tackle or end"),
        (lambda plays: plays, ("--team", "XYZ"), "'XYZ' is none of ARI"),
        (lambda plays: plays, ("--season", "2016-17"), "no run of 2016"),
    ],
)
def test_a_study_that_cannot_be_made_says_why(
    season_2017, tmp_path, capsys, change, options, cause
):
    change(pl.read_parquet(season_2017)).write_parquet(path := tmp_path / "plays.parquet")
    assert main(["analyze", "runs", str(path), *options]) == 2
    assert cause in capsys.readouterr().err
