"""Situations that engines are known to get wrong, beyond those beside each rule's own tests."""

import gzip

import pytest
from msgspec.structs import replace

from engine.events import GameStatus
from engine.wire import GameKey
from streams.espn.summary import read_summary
from tests.games import Subscriber, at, final, info, play


def test_a_touchdown_as_the_half_ends_stays_with_its_side_through_the_try(models):
    opening = play(1, "kickoff", 1, 900, at(side="home"))
    touchdown = play(2, "pass", 2, 3, at((7, 7), "away", 1, 9, 9), at((7, 13)), yards=9)
    end = play(3, "period_end", 2, 0, after=at((7, 13)))
    kick = play(4, "extra_point", 2, 0, at((7, 13), "away"), at((7, 14)))
    subscriber = Subscriber(models, [info(spread=0), opening])
    for event in (touchdown, end, kick):
        subscriber.send(event)
        assert 0.62 < subscriber.chances["away"] < 0.8


def test_the_chance_after_a_punt_is_the_chance_before_the_next_snap(models):
    received = at((28, 7), "away", 1, 10, 80)
    punt = play(1, "punt", 4, 600, at((28, 7), "home", 4, 8, 60), received)
    subscriber = Subscriber(models, [info(spread=3), punt])
    after_punt = subscriber.chances["home"]
    subscriber.send(play(2, "run", 4, 590, received, yards=2))
    assert subscriber.chances["before"]["home"] == pytest.approx(after_punt, abs=0.001)


def test_back_to_back_timeouts_keep_the_ball_and_whole_chances(models):
    run = play(1, "run", 4, 50, at((17, 20), "home", 1, 10, 40), yards=4)
    subscriber = Subscriber(models, [info(), run])
    for number, left in ((2, (2, 3)), (3, (2, 2))):
        timeouts = dict(zip(("home_timeouts", "away_timeouts"), left, strict=True))
        subscriber.send(play(number, "timeout", 4, 44, after=at((17, 20)), **timeouts))
        assert sum(subscriber.chances[k] for k in ("home", "away", "tie")) == pytest.approx(1)
        assert (subscriber.state["down"], subscriber.state["away_timeouts"]) == (2, left[1])


def test_a_safety_kick_is_better_for_the_receivers_than_a_kickoff(models):
    safety = play(1, "run", 2, 600, at((0, 0), "home", 1, 10, 99), at((0, 2)), yards=-1)
    from_the_35 = replace(safety, after=at((0, 2), "home", spot=65, phase="kickoff"))
    free, usual = (
        Subscriber(models, [info(2018), e]).latest["ex_try_set"] for e in (safety, from_the_35)
    )
    assert free["team"] == usual["team"] == "away"
    assert free["expected_points"] > usual["expected_points"] + 0.2


def test_an_onside_kick_lost_or_recovered(models):
    def after(ball, **facts):
        kick = play(1, "kickoff", 4, 50, at((20, 25), "home"), ball, home_timeouts=0, **facts)
        return Subscriber(models, [info(), kick])

    lost = after(at((20, 25), "away", 1, 10, 45))
    won = after(at((20, 25), "home", 1, 10, 54), turnover=True)
    assert lost.chances["home"] < 0.02 < 0.1 < won.chances["home"]
    assert won.latest["ex_try_set"]["team"] == "home"
    assert won.latest["momentum"]["set"] is not None
    lost.send(final(20, 25))
    assert (lost.chances["home"], lost.chances["away"]) == (0, 1)


@pytest.mark.parametrize(("season", "own_yard_line"), [(2023, 25), (2024, 30), (2025, 35)])
def test_a_kickoff_with_no_spot_is_scored_as_that_seasons_touchback(models, season, own_yard_line):
    kick = play(1, "kickoff", 1, 900, at(side="home"))
    touchback = replace(kick, after=at((0, 0), "away", 1, 10, 100 - own_yard_line))
    unsaid, said = (Subscriber(models, [info(season), e]) for e in (kick, touchback))
    assert unsaid.latest["ex_try_set"] == said.latest["ex_try_set"]


def test_a_pick_six_with_no_try_takes_the_feeds_score(models):
    pick = play(1, "pass", 2, 400, at((0, 0), "home", 2, 8, 60), at((0, 6)), turnover=True)
    kickoff = play(2, "kickoff", 2, 390, at((0, 7), "away"), at((0, 7), "home", 1, 10, 75))
    state = Subscriber(models, [info(), pick, kickoff]).state
    assert (state["away_score"], state["possession"], state["down"]) == (7, "home", 1)


def test_a_touchdown_reversed_days_after_the_final(models):
    touchdown = play(1, "pass", 4, 4, at((10, 20), "home", 4, 9, 9), at((16, 20)), yards=9)
    subscriber = Subscriber(models, [info(), touchdown, final(16, 20)])
    days_later = 3 * 86400
    reversal = replace(touchdown, revision=days_later, after=at((10, 20)), yards=0)
    updates = subscriber.send(reversal, final(10, 20, days_later))
    [revised] = [u for u in updates if (u["signal"], u["play"]) == ("state", "1")]
    assert (revised["revised"], revised["current"], revised["home_score"]) == (True, False, 10)
    assert (subscriber.state["status"], subscriber.state["home_score"]) == ("final", 10)


def test_offsetting_fouls_and_the_replayed_down_are_both_kept(models):
    spot = at((0, 0), "home", 2, 7, 60)
    plays = [play(1, "penalty", 1, 500, spot, spot), play(2, "run", 1, 500, spot, yards=3)]
    states = [u for u in Subscriber(models, plays).stream if u["signal"] == "state"]
    assert [(state["play"], state["down"]) for state in states] == [("1", 2), ("2", 3)]


def test_a_stuck_clock_is_flagged_and_its_jump_adds_nothing_to_the_next_play(models):
    def run(number, clock_s):
        before = at((14, 10), "home", 1, 10, 90 - 10 * number)
        return play(number, "run", 4, clock_s, before, yards=10)

    stuck = Subscriber(models, [info(), *(run(n, 492) for n in range(1, 6)), run(6, 330)])
    flags = [u["flags"] for u in stuck.stream if u["signal"] == "state" and u["play"]]
    assert ["clock_stale" in each for each in flags] == [False, True, True, True, True, False]
    assert stuck.chances["added"] == Subscriber(models, [info(), run(6, 330)]).chances["added"]


def test_a_delay_in_one_game_does_not_touch_another(models):
    first = Subscriber(models, [info(), GameStatus(revision=1, status="in_progress")])
    second = Subscriber(models, key=GameKey("nfl", "other"))
    second.engine = first.engine
    second.send(info(), play(1, "run", 1, 895, at((0, 0), "home", 1, 10, 75), yards=3))
    assert (first.state["status"], second.state["status"]) == ("delayed", "in_progress")


@pytest.mark.parametrize(("season", "status"), [(2019, "in_progress"), (2024, "final")])
def test_a_preseason_tie_is_final_where_there_is_no_overtime(models, season, status):
    end = play(1, "period_end", 4, 0, after=at((17, 17)))
    game = Subscriber(models, [info(season, preseason=True), end, final(17, 17)])
    assert game.state["status"] == status


def test_three_real_college_overtimes_all_numbered_five(data, models):
    path = data / "feeds/espn/ncaaf_2019_BAY_TCU_3ot_summary_final.json.gz"
    game = read_summary(gzip.decompress(path.read_bytes()), pytest.fail)
    stream = Subscriber(models, game.events(), game.key).stream
    states = [u for u in stream if u["signal"] == "state" and u["period"] == 5 and u["play"]]
    numbers = [state["overtime"] for state in states]
    assert (numbers, set(numbers)) == (sorted(numbers), {1, 2, 3})
    assert [state["status"] for state in states].index("final") >= len(states) - 2
    assert (states[-1]["away_score"], states[-1]["home_score"]) == (29, 23)


def test_a_scoreboard_that_is_ahead_of_the_plays_gives_the_score(models):
    def scoreboard(home, away, revision):
        return GameStatus(revision=revision, status="in_progress", home_score=home, away_score=away)

    run = play(1, "run", 3, 500, at((7, 7), "home", 1, 10, 9), yards=4)
    game = Subscriber(models, [info(), run, scoreboard(0, 7, 1)])
    assert (game.state["play"], game.state["home_score"]) == ("1", 7)
    game.send(scoreboard(7, 24, 2))
    assert (game.state["away_score"], game.state["phase"], game.state["down"]) == (24, None, None)
    assert "plays_behind" in game.state["flags"]
    assert game.chances["away"] > 0.85
    game.send(play(9, "run", 4, 800, at((7, 24), "home", 1, 10, 75), yards=4))
    assert (game.state["play"], game.state["down"]) == ("9", 2)
