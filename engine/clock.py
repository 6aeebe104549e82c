"""The clock at each snap, where a feed's own clock sticks or is missing.

Many college feeds repeat one clock for a whole drive, and set it only when a possession begins, at
a timeout, or because of how a play ended. Between those the clock is run down by typical seconds.
A clock that was set because of a play counts only after that play, or its snap would tell the end.
"""

from typing import NamedTuple

from engine.events import VAGUE_KINDS, Play
from engine.rules import PERIOD_S, REGULATION_PERIODS, Rules
from engine.state import GameState
from models.play_time import urgency_window
from models.position import Pace

# Mean seconds from snap to snap, in the college games of 2019 whose clock runs. While the clock is
# running they go by `urgency_window`.
_RUNNING_S = (32, 18, 27, 19, 36, 39)
# A kickoff counts for nothing, since a clock that repeats after one may be a touchback's.
_STOPPED_S = {
    Pace.INCOMPLETE: 5,
    Pace.SPIKE: 2,
    Pace.POSSESSION_ENDED: 6,
    Pace.PUNT: 10,
    Pace.PENALTY: 12,
}
_HURRIED_PLAY_S = 7
# The median, from the snap of a play that leaves the clock running.
_UNTIL_TIMEOUT_S = 12
# That there is another snap says that time was left, so the estimate slows as the period ends.
_MOST_SHARE_OF_CLOCK = 0.4
LEAST_ESTIMATE_S = 10
# One repeat is a slip. The count has a ceiling, so that a refold soon comes out as before.
_REPEATS_TO_STICK = 2
_MOST_REPEATS = 4
_USES_TIME = frozenset({Pace.RUNNING, Pace.OUT_OF_BOUNDS, Pace.INCOMPLETE, Pace.SPIKE})
_HANDS_OVER = frozenset({Pace.POSSESSION_ENDED, Pace.PUNT, Pace.KICKOFF})


class Reading(NamedTuple):
    seconds: float
    estimated: bool


class Clocks(NamedTuple):
    """The clock for the states before and after a play, and what to remember of the feed's."""

    before: Reading
    after: Reading
    feed_s: float
    repeats: int


def clocks_of_play(previous: GameState, play: Play, pace: Pace, rules: Rules) -> Clocks:
    """`pace` is the play's own."""
    stated_s, repeats = play.clock_s, previous.clock_repeats
    if play.period != previous.period or not rules.has_clock(play.period):
        reading = _first_reading(play, rules)
        return Clocks(reading, reading, reading.seconds, repeats)
    if stated_s is None or stated_s == previous.feed_clock_s:
        # A foul may share its clock with the plays on either side.
        overdue = previous.pace in _USES_TIME and play.kind not in VAGUE_KINDS
        if stated_s is None or overdue or _sticks(previous) or previous.clock_estimated:
            reading = _run_down(previous)
        else:
            reading = Reading(stated_s, False)
        repeats = min(repeats + (overdue and stated_s is not None), _MOST_REPEATS)
        return Clocks(reading, reading, previous.feed_clock_s, repeats)
    stated = Reading(stated_s, False)
    if not repeats or _opens_possession(previous, play):
        return Clocks(stated, stated, stated_s, repeats)
    # A play that stops the clock may be the very reason that the feed has set it.
    prompted = _sticks(previous) and pace is not Pace.RUNNING
    # Even a clock that sticks is set at a score, so that says nothing of its recovery.
    repeats -= pace is not Pace.POSSESSION_ENDED
    return Clocks(_run_down(previous) if prompted else stated, stated, stated_s, repeats)


def clock_of_stoppage(previous: GameState, play: Play, rules: Rules) -> tuple[Reading, float]:
    """The clock at a timeout or a period's end, and the feed's latest."""
    stated_s = play.clock_s
    if play.period != previous.period or not rules.has_clock(play.period):
        reading = _first_reading(play, rules)
        return reading, reading.seconds
    doubted = _sticks(previous) or previous.clock_estimated
    if stated_s is None or (stated_s == previous.feed_clock_s and doubted):
        return _run_down(previous, _UNTIL_TIMEOUT_S), previous.feed_clock_s
    return Reading(stated_s, False), stated_s


def _first_reading(play: Play, rules: Rules) -> Reading:
    if play.clock_s is not None:
        return Reading(play.clock_s, False)
    length_s = rules.overtime_s if play.period > REGULATION_PERIODS else PERIOD_S
    return Reading(length_s, rules.has_clock(play.period))


def _sticks(state: GameState) -> bool:
    return state.clock_repeats >= _REPEATS_TO_STICK


def _opens_possession(previous: GameState, play: Play) -> bool:
    """Whether the row is a kickoff, a try or a first snap, whose clock is set whatever happens."""
    assert play.before is not None
    ball = previous.ball
    unmoved = ball.down == 1 and ball.yards_to_goal == previous.possession_start_yards_to_goal
    return (
        ball.stage != "scrimmage"
        or ball.attacker != play.before.possession
        or play.kind == "kickoff"
        or previous.pace in _HANDS_OVER
        or (unmoved and previous.pace is Pace.NONE and previous.clock_estimated)
    )


def _run_down(state: GameState, most_s: float = PERIOD_S) -> Reading:
    """The clock at the snap that follows `state`."""
    clock_s = state.clock_s
    if state.pace in (Pace.NONE, Pace.KICKOFF):
        return Reading(clock_s, state.clock_estimated)
    used_s = min(_typical_s(state), most_s, int(clock_s * _MOST_SHARE_OF_CLOCK))
    return Reading(max(clock_s - used_s, min(clock_s, LEAST_ESTIMATE_S)), True)


def _typical_s(state: GameState) -> int:
    attacker = state.ball.attacker
    defence_timeouts = state.away_timeouts if attacker == "home" else state.home_timeouts
    window = urgency_window(state.period, state.clock_s, state.lead(attacker), defence_timeouts)
    # Late in a half the clock waits for the snap after a foul or a run out of bounds.
    if window and state.pace in (Pace.PENALTY, Pace.OUT_OF_BOUNDS):
        return _HURRIED_PLAY_S
    return _STOPPED_S.get(state.pace, _RUNNING_S[window])
