"""The rules of the game, one situation at a time."""

import pytest
from msgspec.structs import replace

from engine.events import GameStatus
from engine.timeline import MOMENTUM_HALF_LIFE_S
from tests.games import Subscriber, at, final, info, play, super_bowl


def ball(subscriber):
    state = subscriber.state
    return tuple(state[k] for k in ("phase", "possession", "down", "distance", "yards_to_goal"))


@pytest.mark.parametrize(
    ("kind", "before", "score", "facts", "expected"),
    [
        ("run", (1, 10, 75), (0, 0), {"yards": 4}, ("scrimmage", "home", 2, 6, 71)),
        ("pass", (3, 5, 20), (0, 0), {"yards": 14}, ("scrimmage", "home", 1, 6, 6)),
        ("run", (4, 2, 40), (0, 0), {"yards": 1}, ("scrimmage", "away", 1, 10, 61)),
        ("run", (1, 3, 3), (6, 0), {"yards": 3}, ("try", "home", None, None, None)),
        ("pass", (1, 10, 50), (0, 7), {"turnover": True}, ("kickoff", "away", None, None, 65)),
        ("field_goal", (4, 5, 20), (3, 0), {}, ("kickoff", "home", None, None, 65)),
        ("pass", (2, 9, 98), (0, 2), {"yards": -2}, ("kickoff", "home", None, None, 80)),
        ("punt", (4, 9, 70), (0, 0), {}, ("scrimmage", "away", None, None, None)),
        ("pass", (1, 10, 50), (0, 0), {"turnover": True}, ("scrimmage", "away", None, None, None)),
        ("run", (1, 10, 75), (0, 0), {}, ("scrimmage", "home", None, None, None)),
    ],
)
def test_the_rules_fill_in_what_follows_a_play(models, kind, before, score, facts, expected):
    event = play(1, kind, 2, 500, at((0, 0), "home", *before), at(score), **facts)
    subscriber = Subscriber(models, [info(), event])
    assert ball(subscriber) == expected
    unknown = expected[0] == "scrimmage" and expected[4] is None
    assert ("spot_unknown" in subscriber.state["flags"]) == unknown
    assert (subscriber.latest["run_forecast"]["mean"] is None) == (expected[2] is None)


def test_a_foul_on_a_try_leaves_it_the_same_sides_try(models):
    touchdown = play(1, "run", 2, 500, at((0, 0), "away", 1, 2, 2), at((0, 6)), yards=2)
    subscriber = Subscriber(
        models, [info(), touchdown, play(2, "penalty", 2, 495, at((0, 6), "away"))]
    )
    assert ball(subscriber)[:2] == ("try", "away")
    assert abs(subscriber.chances["added"]) < 0.01
    assert subscriber.latest["ex_try_set"]["value"] == 1


def test_the_other_side_receives_after_the_half_with_its_timeouts_back(models):
    opening = play(1, "kickoff", 1, 900, at(side="home"))
    knee = play(2, "kneel", 2, 9, at((7, 3), "away", 1, 10, 70), yards=-1, home_timeouts=0)
    subscriber = Subscriber(
        models, [info(), opening, knee, play(3, "period_end", 2, 0, after=at((7, 3)))]
    )
    assert subscriber.state["status"] == "halftime"
    assert ball(subscriber)[:2] == ("kickoff", "away")
    assert subscriber.state["home_timeouts"] == 3


def overtime(models, season, postseason, *plays):
    kickoff = play(1, "kickoff", 5, 600, at((20, 20), "away"), at((20, 20), "home", 1, 10, 75))
    return Subscriber(models, [info(season, postseason=postseason), kickoff, *plays])


@pytest.mark.parametrize(
    ("season", "postseason", "touchdown_ends_it", "field_goal_ends_it"),
    [
        (2009, True, True, True),
        (2011, False, True, True),
        (2010, True, True, False),
        (2016, False, True, False),
        (2022, False, True, False),
        (2022, True, False, False),
        (2025, False, False, False),
    ],
)
def test_an_opening_score_in_overtime(
    models, season, postseason, touchdown_ends_it, field_goal_ends_it
):
    snap = at((20, 20), "home", 4, 1, 20)
    for kind, points, ends_it in (
        ("run", 6, touchdown_ends_it),
        ("field_goal", 3, field_goal_ends_it),
    ):
        score = play(2, kind, 5, 400, snap, at((20 + points, 20)))
        subscriber = overtime(models, season, postseason, score)
        assert (subscriber.state["status"] == "final") == ends_it
        assert (subscriber.chances["home"] == 1) == ends_it


def test_overtime_ends_when_the_answer_fails(models):
    subscriber = overtime(
        models,
        2024,
        False,
        play(2, "field_goal", 5, 400, at((20, 20), "home", 4, 5, 20), at((23, 20))),
        play(3, "kickoff", 5, 395, at((23, 20), "home"), at((23, 20), "away", 1, 10, 70)),
    )
    assert subscriber.state["status"] == "in_progress"
    subscriber.send(play(4, "pass", 5, 300, at((23, 20), "away", 4, 10, 70), yards=0))
    assert (subscriber.state["status"], subscriber.chances["home"]) == ("final", 1)


def test_a_postseason_game_has_no_tie(models):
    assert overtime(models, 2024, True).chances["tie"] == 0
    assert overtime(models, 2024, False).chances["tie"] > 0.01


def test_no_final_while_a_try_that_matters_is_pending(models):
    touchdown = play(1, "pass", 4, 3, at((14, 20), "home", 1, 9, 9), at((20, 20)), yards=9)
    subscriber = Subscriber(models, [info(), touchdown, final(20, 20)])
    assert (subscriber.state["status"], subscriber.state["phase"]) == ("in_progress", "try")
    assert subscriber.chances["tie"] < 0.05
    subscriber.send(play(2, "extra_point", 4, 0, at((20, 20), "home"), at((21, 20))))
    subscriber.send(final(21, 20, revision=1))
    assert (subscriber.state["status"], subscriber.chances["home"]) == ("final", 1)


def test_an_early_final_is_void_once_play_goes_past_it(models):
    touchdown = play(1, "pass", 4, 3, at((14, 21), "home", 1, 9, 9), at((20, 21)), yards=9)
    kick = play(2, "extra_point", 4, 0, at((20, 21), "home"), at((21, 21)))
    subscriber = Subscriber(models, [info(), touchdown, final(20, 21), kick])
    assert "final_disputed" in subscriber.state["flags"]
    assert {u["status"] for u in subscriber.stream[3:] if u["signal"] == "state"} == {"in_progress"}


def test_the_end_of_regulation_goes_by_its_own_score_though_a_play_was_lost(models):
    last = play(1, "run", 4, 20, at((17, 20), "home", 1, 10, 20), yards=2)
    subscriber = Subscriber(models, [info(), last, play(3, "period_end", 4, 0, after=at((20, 20)))])
    assert subscriber.state["phase"] == "toss"
    subscriber.send(play(3, "period_end", 4, 0, after=at((17, 20)), revision=2))
    assert subscriber.chances["away"] == 1


def test_a_delayed_start_shows_the_pre_game_chances(models):
    subscriber = Subscriber(models, [info(spread=7)])
    before = subscriber.chances["home"]
    subscriber.send(GameStatus(revision=1, status="delayed"))
    assert (subscriber.state["status"], subscriber.chances["home"]) == ("delayed", before)
    assert 0.68 < before < 0.80


def test_doubtful_data_is_flagged(models):
    first = play(1, "run", 1, 492, at((7, 0), "home", 1, 10, 75), yards=3)
    subscriber = Subscriber(models, [info(), first])
    subscriber.send(play(2, "run", 1, 492, at((7, 0), "home", 2, 7, 72), yards=3))
    assert subscriber.state["flags"] == ["clock_stale"]
    subscriber.send(
        play(3, "run", 1, None, at((0, 0), "home", 3, 4, 69), yards=3, home_timeouts=None)
    )
    assert set(subscriber.state["flags"]) == {"clock_unknown", "score_fell", "timeouts_unknown"}
    assert subscriber.state["clock_s"] is subscriber.state["home_timeouts"] is None


def test_set_momentum_is_unknown_when_the_start_of_the_drive_was_missed(models):
    plays = super_bowl().plays
    assert Subscriber(models, plays[2:3]).latest["momentum"]["set"] is None
    assert Subscriber(models, plays[:3]).latest["momentum"]["set"] is not None


def test_match_momentum_halves_in_its_half_life(models):
    long_pass = play(1, "pass", 1, 800, at((0, 0), "away", 1, 10, 90), yards=80)
    subscriber = Subscriber(models, [info(), long_pass])
    surge = subscriber.latest["momentum"]["match"]
    assert surge == pytest.approx(-subscriber.latest["ex_try_set"]["points_added"], abs=0.006)
    assert surge < -3
    subscriber.send(play(2, "timeout", 1, 800 - MOMENTUM_HALF_LIFE_S, after=at()))
    assert subscriber.latest["momentum"]["match"] == pytest.approx(surge / 2, abs=0.01)


def test_a_replay_of_a_training_season_says_so(models):
    game = super_bowl()
    assert Subscriber(models, [game.info]).state["in_sample"]
    assert not Subscriber(models, [replace(game.info, season=2030)]).state["in_sample"]


def test_a_corrected_final_outlasts_a_resend_of_the_plays(models):
    knee = play(1, "kneel", 4, 20, at((27, 20), "home", 1, 10, 70), yards=-1)
    subscriber = Subscriber(models, [info(), knee, final(24, 20, revision=1)])
    assert subscriber.send(replace(knee, revision=2)) == []
    assert (subscriber.state["status"], subscriber.state["home_score"]) == ("final", 24)


def test_a_tie_is_final_though_the_feed_has_no_clock(models):
    last = play(2, "run", 5, None, at((20, 20), "home", 1, 10, 75), yards=2)
    assert overtime(models, 2024, False, last, final(20, 20)).chances["tie"] == 1


def test_a_stoppage_after_missed_plays_states_only_what_it_knows(models):
    old = play(1, "run", 2, 30, at((0, 0), "home", 1, 10, 10), yards=6)
    subscriber = Subscriber(models, [info(), old, play(9, "timeout", 4, 100, after=at((28, 3)))])
    assert (subscriber.state["home_score"], subscriber.state["down"]) == (28, None)
    assert "spot_unknown" in subscriber.state["flags"]
    assert subscriber.chances["home"] > 0.97
    subscriber.send(play(10, "timeout", 4, 90, after=at((28, 3), "away", 2, 4, 60)))
    assert ball(subscriber) == ("scrimmage", "away", 2, 4, 60)


def test_a_game_under_way_with_no_plays_invents_no_clock(models):
    state = Subscriber(models, [info(), GameStatus(revision=1, status="in_progress")]).state
    assert (state["status"], state["period"], state["flags"]) == ("delayed", None, ["no_plays"])


def test_a_mislabelled_foul_does_not_end_overtime(models):
    kick = play(2, "field_goal", 5, 400, at((20, 20), "home", 4, 5, 20), at((23, 20)))
    foul = play(3, "penalty", 5, 395, at((23, 20), "away"))
    kickoff = play(4, "kickoff", 5, 395, at((23, 20), "home"), at((23, 20), "away", 1, 10, 70))
    stream = overtime(models, 2024, False, kick, foul, kickoff).stream
    assert "final" not in {update.get("status") for update in stream}


def test_a_muffed_punt_in_overtime_was_the_receivers_chance(models):
    recovered = at((20, 20), "home", 1, 10, 30)
    punt = play(2, "punt", 5, 500, at((20, 20), "home", 4, 9, 70), recovered, turnover=True)
    kick = play(3, "field_goal", 5, 490, recovered, at((23, 20)))
    assert overtime(models, 2020, False, punt, kick).chances["home"] == 1


def test_a_winning_touchdown_adds_points_and_stays_a_touchdown_at_the_final(models):
    subscriber = Subscriber(models, super_bowl().events()[:-1])
    assert subscriber.latest["ex_try_set"]["points_added"] > 0
    subscriber.send(super_bowl().status)
    assert [subscriber.latest["ex_try_set"][name] for name in ("team", "value")] == ["away", 1]
