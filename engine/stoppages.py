"""Timeouts and the ends of periods: rows of the log at which no ball is put in play."""

from msgspec.structs import replace

from engine.clock import clock_of_stoppage
from engine.events import Play, opponent
from engine.next_ball import kickoff_to, placed
from engine.rules import PERIOD_S, REGULATION_PERIODS, TIMEOUTS_PER_HALF, Rules, half_of
from engine.state import Ball, GameState, Stage, Standing, Step, unknowns
from models.position import Pace


def through_stoppage(previous: GameState, play: Play, rules: Rules) -> Step:
    after = _at_stoppage(previous, play, rules)
    if play.kind == "period_end":
        after = _after_period(_with_clock(after, 0), play, rules)
    standing: Standing = "in_progress"
    if after.ball.stage == "over":
        standing = "final"
    elif (play.period, after.period) == (2, 3):
        standing = "halftime"
    # Where plays are missing, the state before them is not what this row changed.
    follows = (previous.period, previous.home_score, previous.away_score) == (
        play.period,
        after.home_score,
        after.away_score,
    )
    return Step(play, previous if follows else after, after, standing, unknowns(after))


def _at_stoppage(previous: GameState, play: Play, rules: Rules) -> GameState:
    seen, ball = play.after, previous.ball
    assert seen is not None
    same_half = half_of(previous.period) == half_of(play.period)
    same_score = (previous.home_score, previous.away_score) == (seen.home_score, seen.away_score)
    if not (same_half and same_score):
        ball = Ball("toss", ball.attacker, known=False)
    # Between college overtimes a feed still shows the last one's spot.
    between_rounds = ball.stage == "toss" and not rules.has_clock(play.period)
    if seen.possession and ball.stage != "over" and not between_rounds:
        carries_on = ball.stage != "toss" and not seen.down
        stage: Stage = seen.phase or (ball.stage if carries_on else "scrimmage")
        ball = placed(stage, seen, ball, rules)
    timeouts = (previous.home_timeouts, previous.away_timeouts) if same_half else (None, None)
    same_possession = (ball.stage, ball.attacker) == (previous.ball.stage, previous.ball.attacker)
    clock, feed_clock_s = clock_of_stoppage(previous, play, rules)
    return replace(
        previous,
        period=play.period,
        clock_s=clock.seconds,
        clock_estimated=clock.estimated,
        feed_clock_s=feed_clock_s,
        pace=Pace.NONE,
        ball=ball,
        home_score=seen.home_score,
        away_score=seen.away_score,
        home_timeouts=timeouts[0] if play.home_timeouts is None else play.home_timeouts,
        away_timeouts=timeouts[1] if play.away_timeouts is None else play.away_timeouts,
        possession_start_yards_to_goal=(
            previous.possession_start_yards_to_goal if same_possession else None
        ),
    )


def _after_period(state: GameState, play: Play, rules: Rules) -> GameState:
    if state.ball.stage in ("try", "over") or not rules.has_clock(play.period):
        return state
    last_attacker = state.ball.attacker
    if play.period == 2:
        first = state.opening_receiver
        ball = kickoff_to(opponent(first), rules) if first else Ball("toss", last_attacker)
        return _new_half(state, ball, PERIOD_S, TIMEOUTS_PER_HALF)
    if play.period < REGULATION_PERIODS or (
        play.period > REGULATION_PERIODS and not rules.ties_stand
    ):
        return replace(_with_clock(state, PERIOD_S), period=state.period + 1)
    tied = state.home_score == state.away_score
    if play.period == REGULATION_PERIODS and tied and rules.plays_overtime:
        toss = Ball("toss", last_attacker)
        return _new_half(state, toss, rules.overtime_s, rules.overtime_timeouts)
    return replace(state, ball=Ball("over", last_attacker))


def _new_half(state: GameState, ball: Ball, clock_s: int, timeouts: int) -> GameState:
    return replace(
        _with_clock(state, clock_s),
        period=state.period + 1,
        ball=ball,
        home_timeouts=timeouts,
        away_timeouts=timeouts,
        possession_start_yards_to_goal=None,
    )


def _with_clock(state: GameState, clock_s: int) -> GameState:
    return replace(state, clock_s=clock_s, clock_estimated=False, feed_clock_s=clock_s)
