"""College overtimes as ESPN scrambles them. Regulation ends 20-20."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.streams.test_espn_summary import (
    AWAY,
    HOME,
    RUN,
    RUSHING_TOUCHDOWN,
    TIMEOUT,
    folded,
    read,
    row,
    score_of,
    spot,
    summary,
)

BLOCKED_KICK, TWO_POINT = 18, 16


def snap(number, team, score, down=1, to_goal=25, gain=4, type_id=RUN, text="", **more):
    def at(down, distance, to_goal):
        return spot(team, down, distance, 100 - to_goal if team == HOME else to_goal)

    spots = {"start": at(down, 10, to_goal), "end": at(down + 1, 10 - gain, to_goal - gain)}
    return row(100 + number, type_id, text, score, "0:00", 5, statYardage=gain, **spots, **more)


def scores(number, team, score, down=2, to_goal=21, kick="(A Kick)"):
    text = f"Run {number} for a TD {kick}"
    return snap(number, team, score, down, to_goal, 0, RUSHING_TOUCHDOWN, text, scoringPlay=True)


def steps_of(rows, regulation=(20, 20)):
    document = summary([row(1, score=regulation, period=4), *rows], slug="college-football")
    for side in document["header"]["competitions"][0]["competitors"]:
        side.update(score=None, linescores=[{"displayValue": "5"}] * 4)
    return folded(read(document, lambda problem: None)).steps[1:]


def told(rows, **options):
    return [
        (int(step.play.id[-2:]), score_of(step.after), step.after.overtime_possession)
        for step in steps_of(rows, **options)
    ]


CLEAN = [
    snap(1, HOME, (20, 20)),
    scores(2, HOME, (27, 20)),
    snap(3, AWAY, (27, 20)),
    scores(4, AWAY, (27, 27)),
    snap(5, AWAY, (27, 27)),
]
TOLD = [(1, (20, 20), 1), (2, (27, 20), 2), (3, (27, 20), 2), (4, (27, 27), 3), (5, (27, 27), 3)]


@given(st.permutations(CLEAN))
def test_the_listing_does_not_matter(rows):
    assert told(rows) == TOLD


@given(st.lists(st.tuples(st.integers(0, 45), st.integers(0, 45)), min_size=2, max_size=2))
def test_a_snaps_own_figure_brings_no_points_where_no_row_is_lost(junk):
    rows = [snap(1, HOME, junk[0]), CLEAN[1], snap(3, AWAY, junk[1]), CLEAN[3]]
    assert [told(rows[:end]) for end in (1, 2, 3, 4)] == [TOLD[:end] for end in (1, 2, 3, 4)]


@pytest.mark.parametrize("number", [0, 9])
def test_a_score_entered_apart_from_its_snap_follows_its_possession(number):
    rows = [CLEAN[0], scores(number, HOME, (27, 20), down=0), *CLEAN[2:]]
    assert told(rows) == [TOLD[0], (number, (27, 20), 2), *TOLD[2:]]


def test_a_score_entered_apart_follows_the_snaps_that_show_it_too_soon():
    rows = [scores(0, HOME, (27, 20), down=0), snap(1, HOME, (27, 20))]
    assert told(rows) == [TOLD[0], (0, (27, 20), 2)]


def test_a_timeout_with_an_early_id_stays_where_it_is_listed():
    timeout = snap(0, AWAY, (27, 20), type_id=TIMEOUT, text="Timeout Cleveland, clock 00:00")
    assert [number for number, *_ in told([*CLEAN[:3], timeout])] == [1, 2, 3, 0]


@pytest.mark.parametrize("regulation", [(17, 20), (23, 20)])
def test_overtime_starts_from_the_line_score(regulation):
    assert told(CLEAN, regulation=regulation) == TOLD


def test_a_lost_score_is_taken_from_the_next_possession():
    assert told([CLEAN[0], CLEAN[2]]) == [TOLD[0], TOLD[2]]


def test_a_lost_answer_that_drew_level_opens_the_next_round():
    rows = [*CLEAN[:2], snap(3, AWAY, (27, 20), gain=23), CLEAN[4]]
    assert told(rows)[-1] == TOLD[-1]


def test_a_game_that_lists_only_some_scores_takes_their_figures():
    two = snap(3, AWAY, (33, 35), 0, 3, 0, TWO_POINT, scoringPlay=True)
    assert told([scores(1, HOME, (27, 20)), scores(2, AWAY, (27, 27)), two])[-1][1] == (33, 35)


def test_a_winning_try_retold_as_a_snap_does_not_reopen_the_game():
    winner = scores(4, AWAY, (27, 28), kick="(A run for Two-Point Conversion)")
    last = steps_of([*CLEAN[:3], winner, snap(5, AWAY, (27, 28), to_goal=3, gain=2)])[-1]
    assert (last.play.id, last.standing) == ("77104", "final")


def test_a_blocked_kick_on_third_down_ends_the_possession():
    blocked = snap(1, HOME, (20, 20), 3, 11, 0, BLOCKED_KICK, "A 28 yd FG BLOCKED")
    assert steps_of([blocked])[0].after.ball.attacker == "away"
