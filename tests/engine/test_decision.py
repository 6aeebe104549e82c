from itertools import product
from statistics import mean

import pytest

from tests.games import Subscriber, at, info, play, signals_in, super_bowl, timeline

MIDGAME = {"period": 2, "clock": "10:00", "spread": 0, "season": 2024}
LATE = {"period": 4, "home_timeouts": 0, "away_timeouts": 0}


@pytest.fixture
def decide(models):
    def of(distance=None, yards_to_goal=None, down=4, **situation):
        ball = {"down": down, "distance": distance, "yards_to_goal": yards_to_goal}
        return signals_in(models, **MIDGAME | (ball if distance else {}) | situation)["decision"]

    return of


@pytest.mark.parametrize("league", ["nfl", "cfb"])
@pytest.mark.parametrize(
    ("distance", "yards_to_goal", "situation", "advice"),
    [
        (1, 40, {}, "go"),
        (1, 1, {}, "go"),
        (12, 75, {}, "punt"),
        (12, 15, {}, "field_goal"),
        (12, 75, LATE | {"clock": "1:00", "away_score": 4}, "go"),
        (12, 15, LATE | {"clock": "0:03", "away_score": 4}, "go"),
        (1, 15, LATE | {"clock": "0:03", "away_score": 2}, "field_goal"),
        (1, 20, {"clock": "0:02"}, "field_goal"),
        (8, 70, LATE | {"clock": "0:40", "home_score": 4}, "punt"),
    ],
)
def test_the_clear_calls(decide, league, distance, yards_to_goal, situation, advice):
    decision = decide(distance, yards_to_goal, league=league, **situation)
    assert (decision.situation, decision.advice) == ("fourth_down", advice)
    assert (decision.go_edge > 0) == (advice == "go")


def test_each_option_has_its_chances_for_home_and_away(decide):
    home, away = (decide(3, 36, possession=side, neutral_site=True) for side in ("home", "away"))
    for name in ("go", "punt", "field_goal"):
        ours, theirs = getattr(home, name), getattr(away, name)
        assert (ours.home, ours.away, ours.tie) == (theirs.away, theirs.home, theirs.tie)
        assert ours.home + ours.away + ours.tie == pytest.approx(1)
    worths = sorted(each.home + each.tie / 2 for each in (home.go, home.punt, home.field_goal))
    assert home.edge == pytest.approx(worths[2] - worths[1], abs=3e-4)
    assert 0.45 < home.go.success < 0.62
    assert home.punt.success is None


def test_a_kick_is_worth_what_the_engine_publishes_once_it_is_made_or_missed(models):
    snap = at((10, 10), "home", 4, 9, 30)
    setup = [info(spread=0), play(1, "timeout", 3, 400, after=snap)]
    option = Subscriber(models, setup).latest["decision"]["field_goal"]
    made, missed = (
        Subscriber(models, [*setup, play(2, "field_goal", 3, 400, snap, after)]).chances["home"]
        for after in (at((13, 10)), at((10, 10), "away", 1, 10, 62))
    )
    good = option["success"]
    assert option["home"] == pytest.approx(good * made + (1 - good) * missed, abs=5e-4)


@pytest.mark.parametrize("league", ["nfl", "cfb"])
def test_where_every_side_kicks_the_chance_is_near_that_of_the_kick(models, league):
    gaps = []
    for spot, period, lead, spread in product((75, 60, 15), (1, 2, 3), (0, 3, 7), (-6, 0, 3)):
        game = {"league": league, "period": period, "home_score": lead, "spread": spread}
        signals = signals_in(models, **MIDGAME | game, down=4, distance=10, yards_to_goal=spot)
        kick = getattr(signals["decision"], "punt" if spot > 50 else "field_goal")
        gaps.append(abs(signals["win_probability"].home - kick.home))
    assert mean(gaps) < 0.01
    assert max(gaps) < 0.035


@pytest.mark.parametrize("league", ["nfl", "cfb"])
@pytest.mark.parametrize(("possession", "behind"), [(1, 0), (2, 0), (2, 3), (3, 0)])
@pytest.mark.parametrize("spot", [10, 25])
def test_in_overtime_a_chance_is_no_less_than_the_field_goals(
    models, league, possession, behind, spot
):
    game = {"league": league, "period": 5, "clock": "6:00", "overtime_possession": possession}
    signals = signals_in(models, **game, away_score=behind, down=4, distance=9, yards_to_goal=spot)
    assert signals["win_probability"].home > signals["decision"].field_goal.home - 0.002


@pytest.mark.parametrize("league", ["nfl", "cfb"])
@pytest.mark.parametrize("clock", ["0:04", "0:05", "0:08", "0:40", "1:00"])
@pytest.mark.parametrize(("lead", "spot"), [(-2, 5), (-3, 5), (0, 25), (3, 85), (3, 55)])
def test_at_the_finish_a_chance_is_no_less_than_either_kicks(models, league, clock, lead, spot):
    game = LATE | {"league": league, "clock": clock, "home_score": 20 + lead, "away_score": 20}
    signals = signals_in(models, **game, down=4, distance=5, yards_to_goal=spot)
    kick = signals["decision"].punt if spot > 50 else signals["decision"].field_goal
    assert signals["win_probability"].home > kick.home - 0.01


def test_the_chance_at_the_whistle_is_that_of_the_last_kick_to_come(models):
    spot = at((20, 22), "home", 2, 10, 14)
    game = Subscriber(
        models, [info(), play(1, "spike", 4, 6, at((20, 22), "home", 1, 10, 14), spot)]
    )
    whistle = game.chances["home"]
    game.send(play(2, "field_goal", 4, 4, spot, at((23, 22))))
    assert whistle == pytest.approx(game.chances["before"]["home"], abs=0.02)


def test_options_that_are_out_of_the_question_are_null(decide):
    assert decide(5, 70).field_goal is None
    assert decide(5, 10).punt is None
    behind = {"period": 5, "overtime_possession": 2, "away_score": 3}
    assert (decide(5, 70, **behind).advice, decide(5, 70, **behind).edge) == ("go", None)
    assert decide(20, 35, league="cfb", period=5, overtime_possession=1).punt is None


def test_a_field_goal_that_wins_overtime_is_kicked_and_one_that_loses_it_is_not(decide):
    answer = {"period": 5, "overtime_possession": 2, "season": 2025}
    wins, loses = (decide(2, 10, **answer, away_score=points) for points in (0, 7))
    assert (wins.advice, loses.advice) == ("field_goal", "go")
    assert wins.field_goal.home > wins.field_goal.success
    assert loses.field_goal.home == 0.0001


@pytest.mark.parametrize(
    ("lead", "advice"),
    [(-2, "two_point"), (1, "two_point"), (5, "two_point"), (0, "extra_point"), (3, "extra_point")],
)
def test_one_point_or_two_late_on(decide, lead, advice):
    decision = decide(phase="try", **LATE, clock="1:30", home_score=20 + lead, away_score=20)
    assert (decision.situation, decision.advice, decision.go) == ("try", advice, None)


def test_a_college_try_must_be_for_two_in_later_overtimes(decide):
    opening = {"phase": "try", "league": "cfb", "period": 5, "home_score": 6}
    first, second = (decide(**opening, overtime_possession=count) for count in (1, 3))
    assert first.extra_point is not None
    assert (second.extra_point, second.advice) == (None, "two_point")


def test_third_down_previews_the_fourth(decide):
    third = decide(7, 62, down=3)
    assert (third.situation, third.advice, third.go) == ("third_down", None, None)
    assert [(each.distance, each.yards_to_goal) for each in third.previews] == [
        (distance, 55 + distance) for distance in range(1, 11)
    ]
    assert 1 < third.go_within < 7
    assert third.text == f"Go on 4th and {third.go_within} or less"
    for preview in third.previews:
        fourth = decide(preview.distance, preview.yards_to_goal, clock="9:40")
        assert preview.go_edge == pytest.approx(fourth.go_edge, abs=0.002)
        assert (preview.advice == "go") == (preview.distance <= third.go_within)


def test_previews_stay_on_the_field_and_take_in_a_long_incompletion(decide):
    assert [each.yards_to_goal for each in decide(4, 99, down=3).previews] == [96, 97, 98, 99]
    assert decide(22, 60, down=3).previews[-1].distance == 22


@pytest.mark.parametrize("period", [2, 4, 5])
def test_no_preview_where_it_matters_whether_the_third_down_stops_the_clock(decide, period):
    late = {"period": period, "clock": "0:20", "overtime_possession": 3 if period == 5 else None}
    third = decide(8, 70, down=3, **late)
    assert (third.situation, third.text, third.previews) == (None, None, ())
    assert decide(8, 70, **late).advice == "punt"
    assert decide(8, 70, down=3, **late | {"period": 3, "overtime_possession": None}).previews


def test_advice_comes_with_each_choice_and_leaves_the_air_after_it(models):
    published = timeline(Subscriber(models, super_bowl().events()).stream)
    situations = {3: "third_down", 4: "fourth_down"}
    for (play_id, signal), state in published.items():
        if signal == "state":
            expected = "try" if state["phase"] == "try" else situations.get(state["down"])
            if expected == "third_down" and state["period"] in (2, 4) and state["clock_s"] < 60:
                expected = None
            assert published[play_id, "decision"]["situation"] == expected


def test_no_advice_where_the_spot_is_unknown(models):
    vague = play(1, "run", 2, 500, at((0, 0), "home", 3, 5, 50))
    assert Subscriber(models, [info(), vague]).latest["decision"]["situation"] is None


def test_a_side_that_must_go_is_not_told_of_a_limit(decide):
    third = decide(15, 60, down=3, **LATE, clock="1:10", away_score=7)
    assert (third.go_within, third.text) == (15, "Go on 4th down, even with 15 to go")


@pytest.mark.parametrize("league", ["nfl", "cfb"])
def test_in_a_rout_the_winner_kicks_and_the_loser_goes(decide, league):
    rout = {"league": league, "period": 4, "clock": "5:00"}
    assert decide(1, 80, **rout, home_score=35).advice == "punt"
    assert decide(10, 80, down=3, **rout, home_score=35).go_within == 0
    assert decide(10, 80, **rout, away_score=35).advice == "go"


@pytest.mark.parametrize(("clock_s", "score"), [(5, (18, 20)), (35, (20, 18))])
def test_no_advice_for_a_snap_that_will_not_come(models, clock_s, score):
    timeouts = {"home_timeouts": 0, "away_timeouts": 0}
    run = play(1, "run", 4, clock_s, at(score, "home", 3, 5, 20), yards=1, **timeouts)
    assert Subscriber(models, [info(), run]).latest["decision"]["situation"] is None
