import random

import pytest
from msgspec.structs import replace

from engine.play_log import PlayLog
from tests.games import at, info, play

SEVEN = at((7, 0), "home", phase="kickoff")
OUTCOMES = {
    "touchdown": {"kind": "run", "after": SEVEN},
    "field goal": {"kind": "field_goal", "after": at((3, 0), "home", phase="kickoff")},
    "miss": {"kind": "field_goal", "after": at((0, 0), "away", 1, 10, 70)},
    "interception": {"kind": "pass", "after": at((0, 0), "away", 1, 10, 70), "turnover": True},
    "punt": {"kind": "punt", "after": at((0, 0), "away", 1, 10, 80)},
    "incomplete": {"kind": "pass", "yards": 0},
    "foul": {"kind": "penalty"},
}


def snap(number, clock_s, kind="run", period=1, side="home", **fields):
    before = at((0, 0), side, 1, 10, 99 - 2 * number)
    return play(number, kind, period, clock_s, before, **{"yards": 10} | fields)


def drive(*clocks_s, period=1):
    return [snap(number, clock_s, period=period) for number, clock_s in enumerate(clocks_s)]


def folded(plays):
    return PlayLog([info(), *plays], "cfb").steps


def clocks(plays):
    return [(step.before.clock_s, step.before.clock_estimated) for step in folded(plays)]


def test_a_stuck_clock_runs_down_until_the_feed_sets_it():
    assert clocks(drive(600, 600, 600, 520, 520)) == [
        *((600, False), (568, True), (536, True), (520, False), (488, True))
    ]


def test_a_missing_clock_runs_down_too():
    assert clocks(drive(600, None, 540)) == [(600, False), (568, True), (540, False)]


def test_a_foul_may_share_a_good_clock_with_the_plays_beside_it():
    plays = [snap(0, 600), snap(1, 600, "penalty"), snap(2, 600), snap(3, 570)]
    assert clocks(plays) == [(600, False)] * 3 + [(570, False)]


def test_an_estimate_slows_and_never_ends_the_period():
    steps = folded(drive(*[70] * 12, period=4))
    assert [step.before.clock_s for step in steps[:7]] == [70, 51, 32, 20, 12, 10, 10]
    assert (steps[-1].after.period, steps[-1].after.clock_s) == (4, 10)


@pytest.mark.parametrize(("stated_s", "expected"), [(500, (500, False)), (600, (524, True))])
def test_a_timeout_sets_the_clock_unless_it_is_stuck_too(stated_s, expected):
    timeout = play(3, "timeout", 1, stated_s, after=at())
    assert clocks([*drive(600, 600, 600), timeout, snap(4, stated_s)])[-1] == expected


def test_a_new_period_and_a_new_possession_begin_on_the_feeds_clock():
    stuck = drive(600, 600, 600)
    ending = play(3, "period_end", 1, 0, after=at())
    assert clocks([*stuck, ending, snap(4, 900, period=2)])[-1] == (900, False)
    punt, answer = snap(3, 600, **OUTCOMES["punt"]), snap(4, 470, "pass", side="away", yards=0)
    assert clocks([*stuck, punt, answer])[-1] == (470, False)


@pytest.mark.parametrize("outcome", OUTCOMES.values(), ids=OUTCOMES)
def test_a_clock_set_because_of_a_play_counts_only_after_it(outcome):
    stuck = drive(600, 600, 600)
    plain, fresh = folded([*stuck, snap(3, 600)])[-1], folded([*stuck, snap(3, 450, **outcome)])[-1]
    assert fresh.before == plain.before
    assert (fresh.after.clock_s, fresh.after.clock_estimated) == (450, False)


def test_a_feed_that_recovers_is_believed_again():
    plays = drive(*[800] * 8, 500, 470, 440)
    assert clocks([*plays, snap(11, 400, **OUTCOMES["touchdown"])])[-1] == (400, False)


def test_a_correction_is_refolded_only_as_far_as_the_next_fresh_clock():
    plays = drive(*[800] * 10, *[500] * 10, *[200] * 10)
    log = PlayLog([info(), *plays], "cfb")
    splice = log.accept(replace(plays[6], revision=1, kind="pass", yards=0))
    assert (splice.start, splice.stop) == (6, 10)


@pytest.mark.parametrize("seed", range(25))
def test_any_order_gives_the_same_clocks_and_none_passes_the_feeds(seed):
    rng, plays, clock_s = random.Random(seed), [], 900
    for number in range(45):
        clock_s = max(clock_s - rng.choice([0, 0, 0, 0, 5, 130]), 1)
        outcome = rng.choice([*OUTCOMES.values(), *[{}] * 14])
        plays.append(snap(number, rng.choice([*[clock_s] * 9, None]), period=4, **outcome))
    log = PlayLog([info()], "cfb")
    for each in rng.sample(plays, len(plays)):
        log.accept(each)
    assert log.steps == folded(plays)
    for step in log.steps:
        assert 0 < step.after.clock_s <= step.after.feed_clock_s
        assert step.before.clock_estimated or step.before.clock_s == step.play.clock_s
