"""From the state after one play, through the next play, to the state after that.

A play's own facts always win. The earlier state only fills in what the play leaves out, and carries
what no single play can know: who received first, and where and which this possession is.
"""

from msgspec.structs import replace

from engine.clock import clocks_of_play
from engine.events import MARKER_KINDS, PHASE_OF_KIND, VAGUE_KINDS, Play, Situation
from engine.next_ball import ball_by_rule, placed
from engine.overtime import possession_at_snap, settle_overtime
from engine.rules import Rules, half_of
from engine.state import Ball, Flag, GameState, Stage, Step, scoring, unknowns
from engine.stoppages import through_stoppage
from models.position import Pace


def advance(previous: GameState, play: Play, rules: Rules) -> Step:
    if play.kind in MARKER_KINDS:
        return through_stoppage(previous, play, rules)
    assert play.before is not None
    assert play.after is not None
    before = _at_snap(previous, play, play.before, rules)
    after = _at_whistle(before, play, play.after, rules)
    before, after = _with_clocks(previous, play, before, after, rules)
    if before.overtime_possession:
        before, after = settle_overtime(previous, before, play, after, rules)
    flags = unknowns(after)
    if play.under_review:
        flags += ("under_review",)
    if rules.has_clock(play.period):
        flags += _clock_flags(play, after)
    if _score_fell(previous, before) or _score_fell(before, after):
        flags += ("score_fell",)
    elif scoring(previous, before.home_score, before.away_score)[1]:
        flags += ("score_jumped",)
    return Step(
        play, before, after, "final" if after.ball.stage == "over" else "in_progress", flags
    )


def _with_clocks(
    previous: GameState, play: Play, before: GameState, after: GameState, rules: Rules
) -> tuple[GameState, GameState]:
    clocks = clocks_of_play(previous, play, after.pace, rules)
    before = replace(before, clock_s=clocks.before.seconds, clock_estimated=clocks.before.estimated)
    return before, replace(
        after,
        clock_s=clocks.after.seconds,
        clock_estimated=clocks.after.estimated,
        feed_clock_s=clocks.feed_s,
        clock_repeats=clocks.repeats,
    )


def _clock_flags(play: Play, after: GameState) -> tuple[Flag, ...]:
    if play.clock_s is None:
        return ("clock_unknown",)
    return ("clock_stale",) if after.clock_estimated else ()


def _at_snap(previous: GameState, play: Play, seen: Situation, rules: Rules) -> GameState:
    stage: Stage | None = PHASE_OF_KIND.get(play.kind) or seen.phase
    if stage is None:
        undecided = play.kind in VAGUE_KINDS and seen.down is None
        carries_on = undecided and previous.ball.stage in ("kickoff", "try")
        stage = previous.ball.stage if carries_on else "scrimmage"
    ball = placed(stage, seen, previous.ball, rules)
    same_half = half_of(previous.period) == half_of(play.period)
    same_attacker = same_half and ball.attacker == previous.ball.attacker
    if stage != "scrimmage":
        start = None
    elif same_attacker and previous.possession_start_yards_to_goal is not None:
        start = previous.possession_start_yards_to_goal
    else:
        # With earlier plays missing, a first down may lie anywhere in its possession.
        carries_on = same_attacker and previous.ball.stage == "scrimmage" and previous.ball.known
        begins = ball.down == 1 and ball.known and previous.ball.stage != "toss" and not carries_on
        start = ball.yards_to_goal if begins else None
    opens = stage == "kickoff" and play.period == 1 and previous.ball.stage == "toss"
    opens = opens and seen.home_score == seen.away_score == 0
    return GameState(
        period=play.period,
        clock_s=previous.clock_s,
        pace=Pace.NONE,
        ball=ball,
        home_score=seen.home_score,
        away_score=seen.away_score,
        home_timeouts=play.home_timeouts,
        away_timeouts=play.away_timeouts,
        opening_receiver=ball.attacker if opens else previous.opening_receiver,
        possession_start_yards_to_goal=start,
        overtime_possession=possession_at_snap(previous, play, ball, rules),
    )


def _at_whistle(before: GameState, play: Play, seen: Situation, rules: Rules) -> GameState:
    scorer, points = scoring(before, seen.home_score, seen.away_score)
    by_rule = ball_by_rule(before.ball, play, scorer, points, rules)
    ball = placed(seen.phase or ("scrimmage" if seen.down else by_rule.stage), seen, by_rule, rules)
    if ball.stage != "scrimmage":
        start = None
    elif keeps_possession(before.ball, play, ball):
        start = before.possession_start_yards_to_goal
    else:
        start = ball.yards_to_goal if ball.known else None
    return replace(
        before,
        pace=_pace(before.ball, play, ball),
        ball=ball,
        home_score=seen.home_score,
        away_score=seen.away_score,
        possession_start_yards_to_goal=start,
    )


def keeps_possession(before: Ball, play: Play, after: Ball) -> bool:
    """Whether a possession from scrimmage goes on. A ball lost and won back starts a new one."""
    same_side = before.attacker == after.attacker and not play.turnover
    return same_side and before.stage == after.stage == "scrimmage"


def _pace(before: Ball, play: Play, after: Ball) -> Pace:
    if before.stage == "try":
        return Pace.NONE
    if before.stage == "kickoff":
        return Pace.KICKOFF
    if not keeps_possession(before, play, after):
        return Pace.PUNT if play.kind == "punt" else Pace.POSSESSION_ENDED
    if play.kind in VAGUE_KINDS:
        return Pace.PENALTY
    if play.kind == "spike":
        return Pace.SPIKE
    if play.kind == "pass" and not play.yards and play.clock_stopped is not False:
        return Pace.INCOMPLETE
    return Pace.OUT_OF_BOUNDS if play.clock_stopped else Pace.RUNNING


def _score_fell(earlier: GameState, later: GameState) -> bool:
    return later.home_score < earlier.home_score or later.away_score < earlier.away_score
