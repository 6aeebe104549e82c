"""The shipped rugby model moves the right way, everywhere."""

from itertools import pairwise, product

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


@pytest.mark.parametrize("clock_s", [450, 200, 120, 30, 0])
def test_a_point_more_never_hurts_in_field_goal_range(models, clock_s):
    for tackle, x in product((2, 4, 5), (65, 85, 99)):
        when = {"period": 2, "clock_s": clock_s, "away_score": 20, "tackle": tackle, "x": x}
        leads = [when | {"home_score": score} for score in range(12, 29)]
        assert rises(published(models, "win_probability", "home", leads), slack=0.0003)


def finish(lead, clock_s, **more):
    return {"period": 2, "clock_s": clock_s, "home_score": 20 + lead, "away_score": 20, **more}


def test_a_side_that_needs_a_try_has_the_chance_that_ex_try_set_gives_it(models):
    late = [finish(-3, 20, tackle=4, x=85), finish(-3, 0, tackle=5, x=95)]
    tries = published(models, "ex_try_set", "value", late)
    assert published(models, "win_probability", "home", late) == pytest.approx(tries, abs=0.01)
    [early] = published(models, "ex_try_set", "value", [finish(-3, 1200, tackle=5, x=95)])
    assert tries[1] == pytest.approx(early, abs=0.02)


def test_one_point_behind_in_front_of_the_posts_has_the_field_goal(models):
    late = [finish(lead, 20, tackle=4, x=85) for lead in (-2, -1)]
    two, one = published(models, "win_probability", "home", late)
    assert one > two + 0.1


def test_a_leader_with_the_ball_at_the_siren_has_won(models):
    [home] = published(models, "win_probability", "home", [finish(4, 0, tackle=1, x=80)])
    assert home > 0.999


def test_a_player_more_counts_in_golden_point(models):
    level = [finish(0, 200, period=3, spread=0, away_players_off=off) for off in (0, 1)]
    even, one_more = published(models, "win_probability", "home", level)
    assert even + 0.1 < one_more < 0.7


@pytest.mark.parametrize(
    ("lead", "clock_s", "x", "advice", "unit"),
    [
        (0, 2000, 40, "defensive_kick", "points"),
        (-4, 20, 40, "run", "win_probability"),
        (-4, 20, 75, "run", "win_probability"),
        (2, 20, 20, "defensive_kick", "win_probability"),
        (0, 60, 80, "field_goal", None),
        (-1, 30, 80, "field_goal", None),
        (0, 60, 30, "defensive_kick", "win_probability"),
        (30, 100, 20, "defensive_kick", "points"),
    ],
)
def test_the_last_tackles_advice_plays_to_the_score(models, lead, clock_s, x, advice, unit):
    for side, scores in (("home", {}), ("away", {"home_score": 20, "away_score": 20 + lead})):
        last = [finish(lead, clock_s, tackle=5, x=x, possession=side) | scores]
        assert published(models, "decision", "advice", last) == [advice]
        assert published(models, "decision", "edge_unit", last) == [unit]


def test_an_unknown_team_or_season_is_the_leagues_average(models):
    ball = {"tackle": 1, "x": 60, "spread": 2}
    others = [ball, ball | {"home_team": "Perth Bears"}, ball | {"season": 2040}]
    assert len(set(published(models, "win_probability", "home", others))) == 1
