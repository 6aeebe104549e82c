"""The shipped rugby model moves the right way, everywhere."""

from itertools import pairwise

import pytest

from gainline.rugby.situations import parse_situation, signals_at

CLOCKS = [(1, 2400), (1, 600), (2, 2400), (2, 900), (2, 240), (2, 30), (2, 0)]


def published(models, signal, field, situations):
    found = signals_at([parse_situation(each) for each in situations], models)
    return [getattr(signals[signal], field) for signals in found]


def rises(values, slack=0.0):
    return all(later >= earlier - slack for earlier, later in pairwise(values))


@pytest.mark.parametrize(
    "ball", [{}, {"tackle": 2, "x": 80}, {"tackle": 4, "x": 15, "possession": "away"}]
)
def test_a_point_more_or_a_better_prior_never_hurts(models, ball):
    for period, clock_s in CLOCKS:
        when = {"period": period, "clock_s": clock_s, "away_score": 30, **ball}
        leads = [when | {"home_score": score} for score in range(61)]
        assert rises(published(models, "win_probability", "home", leads), slack=0.0002)
        priors = [when | {"home_score": 28, "spread": spread} for spread in range(-20, 21, 5)]
        assert rises(published(models, "win_probability", "home", priors), slack=0.0002)


def test_ex_try_set_rises_up_the_field_and_falls_with_each_tackle(models):
    for tackle in range(6):
        spots = [{"tackle": tackle, "x": x} for x in range(10, 100, 10)]
        assert rises(published(models, "ex_try_set", "value", spots), slack=0.002)
    for x in (20, 50, 80):
        counts = [{"tackle": tackle, "x": x} for tackle in range(5, -1, -1)]
        assert rises(published(models, "ex_try_set", "value", counts))


def test_even_sides_on_neutral_ground_are_even(models):
    even = [{"neutral_site": True, "spread": 0}, {"neutral_site": True}]
    home, away = (published(models, "win_probability", side, even) for side in ("home", "away"))
    assert home == pytest.approx(away, abs=0.0002)


def test_two_scores_behind_with_a_minute_left_is_all_but_lost(models):
    late = {"period": 2, "clock_s": 60, "home_score": 10}
    one, two = published(
        models, "win_probability", "home", [late | {"away_score": n} for n in (14, 22)]
    )
    assert 0.02 < one < 0.2
    assert two < 0.01


def test_an_unknown_team_or_season_is_the_leagues_average(models):
    ball = {"tackle": 1, "x": 60, "spread": 2}
    others = [ball, ball | {"home_team": "Perth Bears"}, ball | {"season": 2040}]
    assert len(set(published(models, "win_probability", "home", others))) == 1
