"""The papers' figures, on their own seasons."""

import numpy as np
import polars as pl
import pytest

from models.ratings.statistics import EFFICIENCY, TURNOVER_RATE, UNRESTRICTED_CHOICE
from replay.results.sources import read_results
from training.ratings import prediction, rush_pass
from training.ratings.seasons import played_seasons
from training.ratings.selection import select
from training.ratings.tables import complementary_table


@pytest.fixture(scope="module")
def college(data):
    tables = sorted((data / "college/skripnikov").glob("IMPUTED_*"))
    return list(played_seasons(read_results(tables, pytest.fail)))


def test_rush_versus_pass_is_reproduced(data):
    games = read_results(
        [data / "nfl/nfl_team_stats_2002-2023.csv.gz"], pytest.fail, seasons=range(2002, 2009)
    )
    found = rush_pass.study([*map(rush_pass.BoxScores, played_seasons(games))], "nfl")
    assert (found["games"], found["games_forecast"]) == (1869, 1755)
    gaps = [abs(row["accuracy"] - row["paper"]) for row in found["foresight"] if row["paper"]]
    assert len(gaps) == 16
    assert sum(gap <= 2 for gap in gaps) >= 14
    score, *yardage = np.reshape([row["accuracy"] for row in found["foresight"]], (5, 4))
    rush_yards, pass_yards, per_rush, per_pass = yardage
    assert (rush_yards > pass_yards).all()
    assert (per_pass > per_rush).all()
    assert found["mixes"]["rush_yards"][::100] == pytest.approx([rush_yards[3], score[3]])
    assert [*found["r_squared"].values()] == pytest.approx(
        [0.3225, 0.0554, 0.0254, 0.4655], abs=1e-4
    )
    shares = {row["outgained_in"]: row["share"] for row in found["win_shares"]["yards"]}
    assert (shares["rushing"], shares["passing"]) == pytest.approx((0.727, 0.554), abs=1e-3)


def test_every_seasons_ratings_are_the_authors(data, college):
    published = pl.read_parquet(data / "college/skripnikov/author_rankings.parquet").filter(
        up_to_week="MAX",
        method="Gaussian_Adj_Opp_and_Other_BallSide_EFFICIENCY",
        file="BENCH=FALSE_IMPUTED_EFFICIENCY_Off_w_ST.Pts.csv",
    )
    assert len(college) == 11
    for season in college:
        teams = complementary_table(season, "points", None, linear=True)["teams"]
        for ours, side in (("offence", "Offense"), ("defence", "Defense")):
            theirs = published.filter(season=season.year, side=side).select("Team", "Value")
            found = {team["team"]: team[ours] for team in teams}
            assert found == pytest.approx(dict(theirs.rows()), abs=1e-6, rel=0)


def test_selection_finds_turnovers_for_points(college):
    chosen = [[c.chosen for c in select(s.rows("points", EFFICIENCY), 0)] for s in college]
    seasons = np.sum(chosen, axis=0)
    assert (seasons[:, EFFICIENCY.index(TURNOVER_RATE)] >= 10).all()
    assert EFFICIENCY[seasons.sum(axis=0).argmax()] == TURNOVER_RATE


def test_the_adjustment_does_not_improve_forecasts_and_counts_worsen_them(college):
    adjustments = {"rate": [TURNOVER_RATE], "counts": UNRESTRICTED_CHOICE}
    plain, _, rate, counts = prediction.compare(college, "points_margin", adjustments)
    assert abs(rate["rmse_change"]) < 2 * rate["standard_error"]
    assert counts["rmse_change"] > 2 * counts["standard_error"]
    assert plain["rmse_change"] > 0
