import pytest

from streams.espn.clock import GameClock, Timed


def run(stated_s):
    return Timed(4, stated_s, "run", "home", yards=3)


def snaps_s(*rows, college=True):
    clock = GameClock(college, overtime_s=0)
    return [clock.at_snap(row) for row in rows]


@pytest.mark.parametrize("earlier", [(run(60), run(30)), (run(60), run(60))])
def test_a_college_kick_as_time_expires_has_one_snap_clock_made_or_missed(earlier):
    kicks = [Timed(4, 0, "field_goal", "home", scored=made, stops=True) for made in (True, False)]
    timeout = Timed(4, 3, "timeout")
    assert [snaps_s(*earlier, timeout, kick)[-1] for kick in kicks] == [3, 3]
    assert [snaps_s(*earlier, run(20), kick)[-1] for kick in kicks] == [4, 4]


def test_after_a_stopped_clock_a_college_snap_owes_nothing_to_its_own_row():
    earlier = run(600), run(570), Timed(4, 540, "pass", "home", stops=True)
    endings = run(521), Timed(4, 528, "pass", "home", 70, scored=True), Timed(4, 531, "punt")
    assert [snaps_s(*earlier, ending)[-1] for ending in endings] == [540] * 3


def test_a_running_college_clock_is_moved_back_to_the_snap_and_the_nfls_is_not():
    rows = run(600), run(570), run(540)
    assert snaps_s(*rows) == [600, 578, 548]
    assert snaps_s(*rows, college=False) == [600, 570, 540]


def test_a_stuck_clock_reaches_the_engine_as_it_is():
    punt, answer = Timed(4, 600, "punt", "home", stops=True), Timed(4, 480, "run", "away")
    assert snaps_s(run(600), run(600), punt, answer, answer) == [600, 600, 600, 480, 480]
