"""College rules, by season."""

import pytest
from msgspec.structs import replace

from engine.wire import GameKey
from tests.games import Subscriber, at, final, info, play

COLLEGE = GameKey("cfb", "game")
OTHER = {"home": "away", "away": "home"}


class Overtime:
    """Plays college overtime as a feed gives it: no clock, and every period numbered 5."""

    def __init__(self, models, season):
        self.score, self.plays = {"home": 20, "away": 20}, 1
        regulation = play(1, "period_end", 4, 0, after=at((20, 20)))
        self.game = Subscriber(models, [info(season), regulation], COLLEGE)

    def snap(self, side, kind, points=0, down=1, scorer=None, **facts):
        before = at(
            tuple(self.score.values()), side, *(() if kind == "two_point" else (down, 10, 25))
        )
        self.score[scorer or side] += points
        self.plays += 1
        event = play(self.plays, kind, 5, None, before, at(tuple(self.score.values())), **facts)
        self.game.send(replace(event, home_timeouts=None, away_timeouts=None))
        return self.game.state

    def tied_rounds(self, count, first="home"):
        for _ in range(count):
            self.snap(first, "field_goal", 3)
            self.snap(first := OTHER[first], "field_goal", 3)
        return first


def test_the_overtimes_number_comes_from_pairs_of_possessions(models):
    overtime = Overtime(models, 2019)
    sides = ["home", "away", "away", "home", "home"]
    states = [overtime.snap(side, "run", 7) for side in sides]
    assert [state["overtime"] for state in states] == [1, 2, 2, 3, 3]
    assert [state["phase"] for state in states] == ["scrimmage", "toss"] * 2 + ["scrimmage"]
    assert [states[-1][name] for name in ("possession", "yards_to_goal")] == ["away", 25]
    assert "clock_unknown" not in states[-1]["flags"]
    assert overtime.game.chances["tie"] == 0
    assert overtime.snap("away", "pass", down=4, yards=0)["status"] == "final"
    assert overtime.game.chances["home"] == 1


def test_the_answering_side_wins_without_a_try(models):
    overtime = Overtime(models, 2023)
    overtime.snap("home", "field_goal", 3)
    assert overtime.snap("away", "run", 6)["status"] == "final"


def test_a_touchdown_under_review_does_not_end_the_game(models):
    overtime = Overtime(models, 2023)
    overtime.snap("home", "field_goal", 3)
    state = overtime.snap("away", "run", 6, under_review=True)
    assert (state["status"], state["flags"][-1]) == ("in_progress", "under_review")


def test_a_turnover_ends_a_possession_and_a_return_for_a_score_ends_the_game(models):
    state = Overtime(models, 2023).snap("home", "pass", turnover=True)
    assert (state["status"], state["possession"], state["yards_to_goal"]) == (
        "in_progress",
        "away",
        25,
    )
    returned = Overtime(models, 2023).snap("home", "pass", 6, scorer="away", turnover=True)
    assert returned["status"] == "final"


def test_a_lost_play_or_a_missing_try_does_not_upset_the_count(models):
    overtime = Overtime(models, 2018)
    overtime.snap("home", "run", 6)
    overtime.snap("away", "run", 6)
    assert overtime.snap("away", "run", yards=1)["overtime"] == 2
    assert overtime.snap("home", "field_goal", 3)["status"] == "final"


@pytest.mark.parametrize(("season", "first_forced"), [(2018, 3), (2020, 3), (2021, 2)])
def test_when_a_side_must_go_for_two(models, season, first_forced):
    for number in (first_forced - 1, first_forced):
        overtime = Overtime(models, season)
        state = overtime.snap(overtime.tied_rounds(number - 1), "run", 6)
        assert (state["phase"], state["must_go_for_two"]) == ("try", number == first_forced)


@pytest.mark.parametrize(("season", "number"), [(2019, 5), (2021, 3)])
def test_late_overtimes_are_two_point_plays_alone(models, season, number):
    overtime = Overtime(models, season)
    first = overtime.tied_rounds(number - 1)
    state = overtime.snap(first, "two_point", 2)
    assert (state["overtime"], state["phase"], state["possession"]) == (number, "try", OTHER[first])
    assert overtime.snap(OTHER[first], "two_point", 2)["overtime"] == number + 1
    overtime.snap(OTHER[first], "two_point")
    assert overtime.snap(first, "two_point", 2)["status"] == "final"


@pytest.mark.parametrize(("season", "timeouts"), [(2024, 1), (2025, None)])
def test_from_2025_a_fourth_overtime_brings_no_new_timeout(models, season, timeouts):
    overtime = Overtime(models, season)
    first = overtime.tied_rounds(2)
    assert overtime.game.state["home_timeouts"] == 1
    overtime.snap(first, "two_point")
    assert overtime.snap(OTHER[first], "two_point")["home_timeouts"] == timeouts


def test_an_answering_side_that_needs_only_a_field_goal_is_the_favourite(models):
    stopped, beaten = Overtime(models, 2022), Overtime(models, 2022)
    stopped.snap("home", "pass", turnover=True)
    beaten.snap("home", "run", 7)
    assert stopped.game.chances["away"] > 0.6
    assert beaten.game.chances["away"] < 0.4


@pytest.mark.parametrize(("season", "spot"), [(2006, 65), (2009, 70), (2024, 65)])
def test_the_kickoff_spot_by_season(models, season, spot):
    kick = play(1, "field_goal", 1, 500, at((0, 0), "home", 4, 5, 20), at((3, 0)))
    assert Subscriber(models, [info(season), kick], COLLEGE).state["yards_to_goal"] == spot


def test_a_final_stands_though_the_feed_left_out_the_last_failed_try(models):
    overtime = Overtime(models, 2022)
    overtime.snap(overtime.tied_rounds(2), "two_point", 2)
    overtime.game.send(final(*overtime.score.values()))
    assert overtime.game.state["status"] == "final"


def test_a_scrambled_score_decides_nothing(models):
    overtime = Overtime(models, 2022)
    overtime.snap("home", "run", 7)
    overtime.score["home"] -= 7
    assert overtime.snap("away", "run", 7)["status"] == "in_progress"


def send_snap(overtime, side, spot, after=()):
    score = tuple(overtime.score.values())
    overtime.plays += 1
    before = at(score, side, *spot)
    overtime.game.send(play(overtime.plays, "run", 5, None, before, at(score, *after), yards=0))
    return overtime.game.state


def assert_cautious(overtime):
    state = overtime.game.state
    assert (state["status"], state["possession"], state["phase"]) == ("in_progress", None, None)
    assert "overtime_unclear" in state["flags"]
    assert 0.05 < overtime.game.chances["home"] < 0.95


@pytest.mark.parametrize(("lead", "down"), [(3, 1), (7, 1), (14, 1), (-1, 4), (-4, 4)])
def test_a_snap_at_a_score_that_the_rules_cannot_produce_is_unclear(models, lead, down):
    overtime = Overtime(models, 2022)
    overtime.score["home"] += lead
    overtime.snap("home", "pass", down=down, yards=0)
    assert_cautious(overtime)


def test_a_snap_far_down_the_field_is_unclear(models):
    overtime = Overtime(models, 2022)
    send_snap(overtime, "home", (1, 10, 88))
    assert_cautious(overtime)


def test_a_possession_that_starts_over_is_unclear_until_the_other_side_snaps(models):
    overtime = Overtime(models, 2022)
    send_snap(overtime, "home", (1, 2, 2), ("home", 2, 2, 2))
    for down in (1, 2):
        overtime.snap("home", "run", down=down, yards=0)
        assert_cautious(overtime)
    state = overtime.snap("away", "run", yards=1)
    assert (state["possession"], "overtime_unclear" in state["flags"]) == ("away", False)


def test_a_snap_after_the_end_is_unclear(models):
    overtime = Overtime(models, 2022)
    overtime.snap("home", "field_goal", 3)
    assert overtime.snap("away", "pass", down=4, yards=0)["status"] == "final"
    overtime.snap("away", "run", yards=1)
    assert_cautious(overtime)


def test_a_late_rounds_try_may_come_as_an_ordinary_snap(models):
    overtime = Overtime(models, 2022)
    first = overtime.tied_rounds(2)
    state = send_snap(overtime, first, (1, 3, 3))
    assert (state["overtime"], state["phase"], state["possession"]) == (3, "try", OTHER[first])
