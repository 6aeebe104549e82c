"""In process, so that JAX starts and compiles once."""

import json
from itertools import product

import numpy as np
import polars as pl
import pytest

from gainline.cli import main
from models.bundle import load_models
from models.run_curves import NO_SHIFT, RunCurves
from models.run_paper import PAPER_COEFFICIENTS
from models.skew_t import integrated_cdf
from training.runs.likelihood import League, log_chances
from training.runs.plays import STATE, ordinary_runs
from training.runs.teams import UNSHRUNK, fit_shifts, shifts_by_season, usage_weights

LEAGUE = League(PAPER_COEFFICIENTS, np.full(99, 0.01))
CURVES = RunCurves(*LEAGUE, integrated_cdf)
NFLVERSE_NAMES = {
    "team": "posteam",
    "distance": "ydstogo",
    "yards_to_goal": "yardline_100",
    "yards": "yards_gained",
}
ORDINARY = {
    **dict.fromkeys(("qb_scramble", "penalty", "score_differential"), 0),
    **{"qtr": 1, "quarter_seconds_remaining": 600, "play_type": pl.lit("run")},
}


def simulated(team, season, shift=NO_SHIFT, count=400, state=(1, 10, 75), curves=CURVES):
    yards, chances = curves.curve(*state, shift).distribution()
    drawn = np.random.default_rng([season, *state, *team.encode()]).choice(yards, count, p=chances)
    columns = dict(zip(STATE, state, strict=True))
    return pl.DataFrame({"team": team, "season": season, **columns, "yards": drawn})


def test_the_likelihood_is_that_of_the_published_distribution():
    runs = pl.DataFrame(
        [(1, 10, 75, 3), (1, 10, 75, -6), (1, 10, 75, 75), (4, 1, 1, 1), (2, 55, 99, 0)],
        ["down", "distance", "yards_to_goal", "yards"],
        orient="row",
    )
    fitted = np.exp(log_chances(runs, LEAGUE.parameters(runs), LEAGUE.mass(runs))[0])
    for (*state, yards), chance in zip(runs.rows(), fitted, strict=True):
        published = dict(zip(*CURVES.curve(*state).distribution(), strict=True))
        assert chance == pytest.approx(published[yards], rel=0.002)


def test_a_teams_shifts_are_recovered_and_shrinking_pulls_them_in():
    truth = (0.6, 1.2, 0.3, -0.5)
    runs = pl.concat([simulated("A", 2020, truth, 12_000), simulated("B", 2020, count=12_000)])
    free, shrunk = (
        fit_shifts(runs, LEAGUE, np.ones(runs.height), each, NO_SHIFT) for each in (UNSHRUNK, 0.01)
    )
    assert free["A"] == pytest.approx(truth, abs=0.25)
    assert free["B"] == pytest.approx(NO_SHIFT, abs=0.25)
    assert 0 < shrunk["A"][1] < free["A"][1] / 4


def test_weights_give_each_team_the_leagues_mix_of_downs():
    runs = pl.DataFrame(
        {
            "team": [*"AAAABBBB"],
            "down": [1, 1, 1, 3, 1, 3, 3, 3],
            "distance": 2,
            "yards_to_goal": 50,
        }
    )
    assert usage_weights(runs) == pytest.approx([2 / 3] * 3 + [2, 2] + [2 / 3] * 3)


def test_a_seasons_shifts_rest_on_earlier_seasons_alone():
    def fitted(last_shift):
        seasons = [simulated(team, year) for team in "AB" for year in (2018, 2019)]
        return shifts_by_season(pl.concat([*seasons, simulated("A", 2020, last_shift)]), LEAGUE)

    usual, transformed = fitted(NO_SHIFT), fitted((3, 0, 0, 0))
    assert list(usual) == [2019, 2020, 2021, 2022]
    assert (usual[2019], usual[2020]) == (transformed[2019], transformed[2020])
    assert transformed[2021].shifts["A"][0] > usual[2021].shifts["A"][0] + 0.3


def test_shifts_are_shrunk_only_as_far_as_the_seasons_held_out_ask():
    def deviation(gap):
        teams = {team: (gap * (index - 3.5), 0, 0, 0) for index, team in enumerate("ABCDEFGH")}
        runs = [simulated(team, year, teams[team]) for team in teams for year in (2018, 2019)]
        return shifts_by_season(pl.concat(runs), LEAGUE)[2020].deviation

    assert deviation(0) <= 0.05
    assert deviation(0.6) >= 0.4


def test_the_papers_seasons_hold_about_its_runs_however_often_a_file_is_named(data):
    paths = [data / f"nfl/pbp/pbp_{season}.parquet" for season in (2017, 2018, 2018)]
    runs = ordinary_runs(paths, pytest.fail)
    assert (runs.height, runs["team"].n_unique()) == (20_290, 32)
    assert runs["outside"].mean() == pytest.approx(0.46, abs=0.005)


def test_third_downs_are_forecast_as_loosely_as_the_docs_say(data, models):
    paths = [data / f"nfl/pbp/pbp_{season}.parquet" for season in range(2021, 2025)]
    third_downs = ordinary_runs(paths, pytest.fail).filter(down=3)

    def means(runs):
        rows = []
        for down, distance, spot, yards in runs.select(*STATE, "yards").rows():
            ours = models.runs.forecast(down, distance, spot)
            papers = models.runs.paper_curve(down, distance, spot).forecast(distance)
            rows.append((ours.first_down, yards >= distance, papers.first_down, ours.mean, yards))
        return np.mean(rows, axis=0)

    short, longer = (
        means(third_downs.filter(distance=1)),
        means(third_downs.filter(pl.col("distance") > 1)),
    )
    assert [*short[:3], *longer[:3]] == pytest.approx(
        [0.77, 0.73, 0.74, 0.49, 0.52, 0.46], abs=0.01
    )
    assert longer[3:] == pytest.approx([3.6, 4.4], abs=0.1)


def test_sampling_recovers_a_simulated_league_that_then_runs(tmp_path, capsys, monkeypatch):
    # So few draws pass for converged by luck on some processors.
    monkeypatch.setattr("training.runs.sampling.CONVERGED_R_HAT", 0)
    truth = PAPER_COEFFICIENTS.copy()
    truth[:4, 0] += 0.5
    curves = RunCurves(truth, LEAGUE.touchdown_mass, integrated_cdf)
    states = list(product(range(1, 5), (1, 6), (20, 75)))
    runs = pl.concat(
        simulated(team, season, (edge, 0, 0, 0), 200, state, curves)
        for team, edge in (("LAR", 0.4), ("OAK", -0.4))
        for season, state in product((2018, 2019), states)
    )
    runs.rename(NFLVERSE_NAMES).with_columns(**ORDINARY).write_csv(path := tmp_path / "own.csv")
    quick = ("--test-from", "2019", "--no-refit", "--effort", "0.04", "--json")
    assert not main(["train", "runs", str(path), "--out", str(tmp_path), *quick])
    printed = capsys.readouterr()
    card = json.loads(printed.out)
    assert (card["format"], card["seasons"]) == (2, [2018])
    sampling, held_out = card["scores"]["sampling"], card["scores"]["held_out"]
    mean, deviation = (
        np.transpose([list(each.values()) for each in sampling[name].values()])
        for name in ("posterior_mean", "posterior_deviation")
    )
    assert (np.abs(mean - truth) < 3.5 * deviation).all()
    assert deviation.max() < 0.4
    assert 0.9 < sampling["coefficients"]["r_hat"] < 1.5
    assert "raise --effort" in printed.err
    loss = {name: each["all_runs"] for name, each in held_out["negative_log_likelihood"].items()}
    assert loss["teams"] < loss["league"] < loss["paper"]
    model = load_models(tmp_path).runs
    assert set(model.shifts) == set(product(("LA", "LV"), (2019, 2020)))
    rams, league, raiders = (
        model.forecast(1, 6, 75, model.shift_of(team, 2019)).mean for team in ("LA", "KC", "LV")
    )
    assert rams > league > raiders
    assert model.curve(1, 6, 75).parameters == pytest.approx(curves.parameters(1, 6, 75), rel=0.25)


def test_a_file_of_few_runs_and_no_teams_still_trains(season_2017, tmp_path, capsys):
    week = pl.read_parquet(season_2017).filter(week=1)
    week.drop("posteam", "defteam", "game_id").write_csv(path := tmp_path / "a.csv")
    assert not main(["train", "runs", str(path), "--out", str(tmp_path)])
    assert "keeps the run paper's coefficients: a fit needs 2,000" in capsys.readouterr().err
    runs = load_models(tmp_path).runs
    assert not runs.shifts
    assert runs.curve(1, 10, 75).parameters == pytest.approx((0.221, 4.15, 1.811, 2.505), abs=0.001)
