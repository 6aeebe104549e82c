import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from models.ratings import classic
from models.ratings.complementary import fit, rows_of, spline_basis
from models.ratings.pairings import Pairings

TEAMS = 7
team, score = st.integers(0, TEAMS - 1), st.integers(-5, 70)
schedules = st.lists(
    st.tuples(team, team, score, score).filter(lambda game: game[0] != game[1]),
    min_size=1,
    max_size=12,
)


def season(results, teams=TEAMS):
    table = np.array(results)
    games = Pairings(teams, table[:, :2].astype(np.int64), np.zeros(len(table), bool))
    return games, table[:, 2:].astype(float)


def rated(method, results, teams=TEAMS):
    games, scores = season(results, teams)
    return classic.rate(method, games, [(1.0, scores)])["rating"]


def test_massey_recovers_ratings_that_explain_every_margin():
    results = [(0, 1, 13, 10), (1, 2, 9, 3), (2, 0, 1, 10)]
    assert rated("massey", results, 3) == pytest.approx([4, 1, -5])


def test_keener_of_one_game_is_the_root_of_its_rewards():
    # x = 25 / 40, so h = 3/4 for the winner and 1/4 for the loser.
    winner, loser = rated("keener", [(0, 1, 24, 14)], 2)
    assert winner / loser == pytest.approx(3**0.5, rel=0.01)


def test_offense_defense_recovers_the_factors_of_every_score():
    offence, defence = np.array([6, 3, 2, 4]), np.array([2, 5, 7, 3])
    pairs = [(i, j) for i in range(4) for j in range(i)]
    games, scores = season(
        [(i, j, offence[i] * defence[j], offence[j] * defence[i]) for i, j in pairs], 4
    )
    found = classic.rate("offense-defense", games, [(1.0, scores)])
    assert found["offence"] / found["offence"][0] == pytest.approx(offence / 6, rel=1e-3)
    assert found["defence"] / found["defence"][0] == pytest.approx(defence / 2, rel=1e-3)


def test_offense_defense_is_not_misled_by_a_team_that_played_once():
    offence, defence = np.array([6, 3, 2, 4, 1]), np.array([2, 5, 7, 3, 9])
    pairs = [(i, j) for i in range(4) for j in range(i)] * 3 + [(2, 4)]
    results = [(i, j, offence[i] * defence[j], offence[j] * defence[i]) for i, j in pairs]
    ratings = rated("offense-defense", results, 5)
    assert ratings / ratings[0] == pytest.approx(offence / defence / 3, rel=0.01)


def test_markov_mixes_its_statistics_by_their_weights():
    games, scores = season([(0, 1, 7, 3)], 2)
    # The loser votes for the winner, and the winner for both: two thirds to one.
    assert classic.markov(games, scores) == pytest.approx([4 / 3, 2 / 3], abs=0.001)
    mixed = classic.rate("markov", games, [(0.75, scores), (0.25, scores[:, ::-1])])
    assert mixed["rating"] == pytest.approx([7 / 6, 5 / 6], abs=0.001)


@pytest.mark.parametrize("method", classic.METHODS)
def test_an_unlinked_group_is_rated_as_if_alone_and_an_idle_team_as_average(method):
    close, rout = (0, 1, 21, 20), (2, 3, 50, 3)
    ratings = rated(method, [close, rout], 5)
    assert ratings[:2] == pytest.approx(rated(method, [close], 2))
    assert min(ratings[0], ratings[2]) > ratings[4] > max(ratings[1], ratings[3])


@pytest.mark.parametrize("method", classic.METHODS)
@settings(max_examples=15)
@given(results=schedules, order=st.permutations(range(TEAMS)))
def test_any_schedule_has_finite_ratings_that_ignore_how_teams_are_numbered(method, results, order):
    ratings = rated(method, results)
    renamed = rated(method, [(order[a], order[h], y, x) for h, a, x, y in reversed(results)])
    assert np.isfinite(ratings).all()
    assert renamed[order] == pytest.approx(ratings, rel=1e-4, abs=1e-6)


@settings(max_examples=40)
@given(results=schedules, linear=st.booleans())
def test_any_schedule_has_adjusted_ratings_with_idle_teams_at_the_average(results, linear):
    games, scores = season(results)
    found = fit(rows_of(games, scores, [scores % 4]), linear=linear)
    assert np.abs([found.offence, found.defence]).max() < 1e5
    assert found.offence.mean() == pytest.approx(found.defence.mean(), abs=1e-5)
    idle = games.games_played() == 0
    assert found.offence[idle] == pytest.approx([found.offence.mean()] * idle.sum(), abs=1e-5)


def test_the_spline_basis_spans_scipys_natural_cubic_splines():
    values = np.random.default_rng(0).gamma(2, 30, 200)
    knots = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
    splines = CubicSpline(knots, np.eye(5), bc_type="natural")(values)
    basis, centred = spline_basis(values), splines - splines.mean(axis=0)
    assert basis.T @ basis / 200 == pytest.approx(np.eye(4))
    assert basis @ (basis.T @ centred) / 200 == pytest.approx(centred)


def test_repeated_knots_are_merged():
    assert spline_basis(np.array([0.0] * 20 + [1, 2])).shape == (22, 1)
    assert spline_basis(np.ones(9)).shape == (9, 0)
