"""Where games are decided: the last kick, the kneel, the try, and overtime under each rule."""

from statistics import mean

import numpy as np
import pytest
from msgspec.structs import replace

from engine.scoring import score_steps
from engine.signals import signals_of
from engine.wire import GameKey
from replay.sources import read_documents
from tests.games import Subscriber, at, info, play, signals_in, timeline
from training.finished_games import finished_games

FIRST_DOWN = {"down": 1, "distance": 10, "yards_to_goal": 75, "spread": 0}
NO_TIMEOUTS = {"home_timeouts": 0, "away_timeouts": 0}
OVERTIME = {"period": 5, "clock": "10:00", "home_timeouts": 2, "away_timeouts": 2}


@pytest.fixture
def chances(models):
    def of(**situation):
        ball = FIRST_DOWN if "phase" not in situation else {"spread": 0}
        return signals_in(models, **ball | situation)["win_probability"]

    return of


def test_before_the_game_each_side_is_seen_alike(chances):
    neutral = {"phase": "toss", "neutral_site": True}
    even, home, away = (chances(**neutral, spread=spread) for spread in (0, 7, -7))
    assert even.home == pytest.approx(even.away, abs=2e-4)
    assert home.home == pytest.approx(away.away, abs=2e-4)
    assert 0.70 < home.home < 0.77
    assert 0.001 < even.tie < 0.01
    assert chances(**neutral, postseason=True).tie == 0


@pytest.mark.parametrize("league", ["nfl", "cfb"])
@pytest.mark.parametrize("yards_to_goal", [10, 25, 35])
def test_a_last_kick_is_worth_about_its_chance(models, chances, league, yards_to_goal):
    last = {"period": 4, "clock": "0:01", "away_score": 1, "league": league, **NO_TIMEOUTS}
    kick = models.football[league].kicking.field_goal(2026, yards_to_goal)
    assert chances(**last, yards_to_goal=yards_to_goal).home == pytest.approx(kick, abs=0.07)


def test_a_kick_of_53_yards_is_made_about_seven_times_in_ten(models):
    assert 0.62 < models.football["nfl"].kicking.field_goal(2024, 35) < 0.76


def test_a_last_snap_out_of_range_needs_a_miracle(chances):
    last = {"period": 4, "clock": "0:01", "away_score": 1, **NO_TIMEOUTS}
    assert chances(**last).home < 0.04


def test_kneeling_ends_a_game_and_a_punt_does_not(chances):
    late = {"period": 4, "clock": "1:00", "home_score": 3, "home_timeouts": 1, "away_timeouts": 0}
    assert 0.999 < chances(**late).home < 1
    assert 0.999 < chances(**late | {"clock": "1:55"}).home < 1
    assert 0.83 < chances(**late, down=4, yards_to_goal=55).home < 0.95
    assert chances(**late | {"away_timeouts": 3}).home < 0.97


def test_unknown_timeouts_are_not_taken_for_none(chances):
    assert 0.85 < chances(period=4, clock="1:55", home_score=3).home < 0.99


def test_the_half_is_worth_more_to_the_side_that_receives_after_it(chances):
    half = {"period": 2, "clock": "0:01", "yards_to_goal": 90}
    receives, kicks = (chances(**half, opening_receiver=side).home for side in ("away", "home"))
    assert 0.02 < receives - kicks < 0.1


@pytest.mark.parametrize("league", ["nfl", "cfb"])
@pytest.mark.parametrize(("field", "values"), [("spread", range(-9, 10)), ("home_score", range(8))])
def test_early_on_each_point_is_worth_about_the_same(chances, league, field, values):
    early = {"league": league, "period": 1, "clock": "8:00", "away_score": 3}
    steps = np.diff([chances(**early | {field: value}).home for value in values])
    assert steps.max() < (2.5 if (league, field) == ("cfb", "home_score") else 2) * steps.min()


def test_not_knowing_who_receives_favours_neither_side(chances):
    known = [chances(period=2, opening_receiver=side).home for side in ("home", "away")]
    assert chances(period=2).home == pytest.approx(mean(known), abs=2e-4)


@pytest.mark.parametrize("period", [2, 4])
@pytest.mark.parametrize("down", [1, 4])
def test_on_a_last_snap_a_bad_spot_costs_nothing(chances, period, down):
    last = chances(period=period, clock="0:01", down=down, yards_to_goal=80, neutral_site=True)
    assert last.home == pytest.approx(last.away, abs=0.04)
    # Level chances may differ by the unit of rounding.
    assert last.home > last.away - 2e-4


@pytest.mark.parametrize(("season", "league"), [(2024, "nfl"), (2023, "cfb")])
def test_a_winning_play_under_review_is_not_yet_counted(models, season, league):
    answer = play(2, "pass", 5, 400, at((20, 23), "home", 3, 9, 9), at((26, 23)), yards=9)
    opening = play(1, "field_goal", 5, 500, at((20, 20), "away", 4, 5, 20), at((20, 23)))
    events = [info(season), opening, replace(answer, under_review=True)]
    game = Subscriber(models, events, GameKey(league, "game"))
    assert (game.chances["home"], game.chances["added"]) == (game.chances["before"]["home"], 0)
    assert game.chances["home"] < 0.9
    game.send(replace(answer, revision=1))
    assert game.chances["home"] == 1


def test_a_comeback_past_the_end_of_the_grid_leaves_a_whole_distribution(models):
    rout = {"league": "cfb", "period": 1, "clock": "900", "away_score": 61, "spread": 70}
    line = signals_in(models, **FIRST_DOWN | rout)["scoreline"]
    assert -121 < line.q10 <= line.q50 <= line.q90


def test_a_tying_touchdown_at_zero_is_worth_its_extra_point(chances):
    last = {"phase": "try", "period": 4, "clock": "0:00", "away_score": 20}
    assert chances(**last, home_score=20).home == pytest.approx(0.975, abs=0.015)
    assert chances(**last, home_score=19).home == pytest.approx(0.47, abs=0.04)
    assert chances(**last, home_score=18).home == pytest.approx(0.23, abs=0.03)
    assert chances(**last, home_score=17).home == 0.0001


def test_a_false_start_on_a_try_barely_moves_the_chance(models):
    touchdown = play(1, "run", 3, 500, at((7, 10), "home", 1, 3, 3), at((13, 10)), yards=3)
    foul = play(2, "penalty", 3, 495, at((13, 10), "home"))
    kick = play(3, "extra_point", 3, 495, at((13, 10), "home"), at((14, 10)))
    game, seen = Subscriber(models, [info(spread=0)]), []
    for event in (touchdown, foul, kick):
        game.send(event)
        seen.append(game.chances["home"])
    assert max(seen) - min(seen) < 0.01


def test_a_side_that_must_kick_onside_has_a_small_chance(chances):
    kick = {"phase": "kickoff", "period": 4, "clock": "0:50", "away_score": 5, **NO_TIMEOUTS}
    assert 0.005 < chances(**kick).home < 0.06


def test_the_first_possession_of_overtime_is_worth_less_than_the_third(chances):
    def worth(season, possession):
        now = chances(**OVERTIME, season=season, overtime_possession=possession)
        return now.home + now.tie / 2

    assert worth(2025, 1) < worth(2019, 1) < worth(2019, 3) - 0.02
    assert worth(2009, 1) == pytest.approx(worth(2019, 3), abs=0.03)
    assert worth(2025, 1) == pytest.approx(0.5, abs=0.05)


def test_a_touchdown_can_be_answered_under_the_rules_of_2025(models, chances):
    answer = OVERTIME | {"season": 2025, "overtime_possession": 2, "clock": "6:00"}
    down_3, down_7 = (chances(**answer, away_score=points) for points in (3, 7))
    assert 0.05 < down_7.home < down_3.home < 0.45
    assert 0.03 < down_7.tie < 0.2
    assert 0.1 < chances(**answer, away_score=7, postseason=True).home < 0.3
    line = signals_in(models, **FIRST_DOWN | answer, away_score=7)["scoreline"]
    assert (line.q10, line.q50) == (-7, -7)
    assert 0 <= line.q90 <= 3


def test_a_tie_grows_likelier_as_overtime_runs_out(chances):
    sudden_death = OVERTIME | {"overtime_possession": 3}
    ties = [chances(**sudden_death | {"clock": str(left_s)}).tie for left_s in (600, 240, 90, 3)]
    assert ties == sorted(ties)
    assert ties[0] < 0.1 < 0.9 < ties[-1]
    assert chances(**sudden_death | {"clock": "3"}, postseason=True).tie == 0


def test_a_long_fourth_down_late_in_overtime_has_three_outcomes(data, models):
    games = read_documents([data / "nfl/pbp/pbp_2021.parquet"], pytest.fail)
    game = next(game for game in games if game.key.game == "2021_10_DET_PIT")
    [punt] = [
        each.id
        for each in game.plays
        if each.period == 5 and each.before and (each.before.down, each.before.distance) == (4, 23)
    ]
    before = timeline(Subscriber(models, game.events()).stream)[punt, "win_probability"]["before"]
    assert before["tie"] > 0.3
    assert min(before.values()) > 0.08


def test_college_overtime_favours_the_side_that_knows_what_it_needs(chances):
    rounds = {"league": "cfb", "period": 5, "yards_to_goal": 25, "neutral_site": True}
    assert 0.41 < chances(**rounds, overtime_possession=1).home < 0.51
    by_deficit = [chances(**rounds, overtime_possession=2, away_score=n).home for n in (7, 3, 0)]
    assert 0.18 < by_deficit[0] < 0.32 < 0.55 < by_deficit[1] < 0.72 < by_deficit[2] < 0.92


def test_rounds_of_tries_alone_follow_from_the_chance_of_one(models, chances):
    good = float(models.football["cfb"].kicking.two_point(2026))
    tries = {"league": "cfb", "period": 5, "phase": "try"}
    assert chances(**tries, overtime_possession=5).home == pytest.approx(0.5, abs=1e-3)
    missed, made = (chances(**tries, overtime_possession=6, away_score=n).home for n in (0, 2))
    line = signals_in(models, **tries, overtime_possession=5)["scoreline"]
    assert (line.q10, line.q90) == (-2, 2)
    assert (missed, made) == pytest.approx((good + (1 - good) / 2, good / 2), abs=1e-3)


@pytest.mark.parametrize(
    "file",
    [
        "pbp/pbp_2023.parquet",
        "pbp/pbp_2024.parquet",
        "nflverse/full_layout_2025_weeks01-02.parquet",
    ],
)
def test_a_kickoff_adds_nothing_on_average_under_each_seasons_rule(data, models, file):
    kickoffs = [
        (step, game.setup)
        for game in finished_games([data / "nfl" / file], pytest.fail)
        for step in game.steps
        if step.play.kind == "kickoff"
    ]
    signals = [signals_of(scored, models) for scored in score_steps(kickoffs, models)]
    points = [each["ex_try_set"].points_added for each in signals]
    receivers = [1 if step.before.ball.attacker == "home" else -1 for step, _ in kickoffs]
    wins = [
        each["win_probability"].added * sign for each, sign in zip(signals, receivers, strict=True)
    ]
    # That is about two yards, where each change of rule moved a touchback by five.
    assert abs(mean(points)) < 0.15
    assert abs(mean(wins)) < 0.004


@pytest.mark.parametrize("behind", [4, 6, 7, 8])
@pytest.mark.parametrize("clock_s", [3, 15])
def test_overtimes_last_snap_for_a_touchdown_is_worth_what_going_for_it_is(models, behind, clock_s):
    last_snap = {"down": 4, "distance": 1, "yards_to_goal": 1, "clock_s": clock_s, "spread": 0}
    answering = {"period": 5, "overtime_possession": 2, "season": 2025, "away_score": behind}
    signals = signals_in(models, **last_snap, **answering, **NO_TIMEOUTS)
    chances, going = signals["win_probability"], signals["decision"].go
    for side in ("home", "away", "tie"):
        assert getattr(chances, side) == pytest.approx(getattr(going, side), abs=0.09), side
