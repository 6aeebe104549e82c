"""From the state after one play, through the next play, to the state after that.

A play's own facts always win. The earlier state only fills in what the play leaves out, and carries
what no single play can know: who received first, and where and which this possession is.
"""

from msgspec.structs import replace

from engine.events import Phase, Play, Side, Situation, opponent
from engine.next_ball import ball_by_rule, kickoff_to, typical_ball
from engine.rules import PERIOD_S, REGULATION_PERIODS, TIMEOUTS_PER_HALF, Overtime, Rules
from engine.state import TOUCHDOWN_POINTS, Ball, Flag, GameState, Stage, Step, scoring
from models.play_time import Pace

_PHASE_OF_KIND: dict[str, Phase] = {"kickoff": "kickoff", "extra_point": "try", "two_point": "try"}
_MAY_BE_ANY_PHASE = ("penalty", "other")


def advance(previous: GameState, play: Play, rules: Rules) -> Step:
    if play.kind == "timeout":
        after = _at_stoppage(previous, play, rules)
    elif play.kind == "period_end":
        after = _after_period(replace(_at_stoppage(previous, play, rules), clock_s=0), play, rules)
    else:
        return _through_snap(previous, play, rules)
    if after.ball.stage == "over":
        return Step(play, previous, after, "final")
    at_the_half = play.period == 2 and after.period == 3
    return Step(
        play, previous, after, "halftime" if at_the_half else "in_progress", _unknown(after)
    )


def _through_snap(previous: GameState, play: Play, rules: Rules) -> Step:
    assert play.before is not None
    assert play.after is not None
    before = _at_snap(previous, play, play.before, rules)
    after = _at_whistle(before, play, play.after, rules)
    flags = _unknown(after)
    if play.clock_s is None:
        flags += ("clock_unknown",)
    elif previous.pace is Pace.RUNNING and (previous.period, previous.clock_s) == (
        play.period,
        play.clock_s,
    ):
        flags += ("clock_stale",)
    if _score_fell(previous, before) or _score_fell(before, after):
        flags += ("score_fell",)
    elif scoring(previous, before.home_score, before.away_score)[1]:
        flags += ("score_jumped",)
    return Step(
        play, before, after, "final" if after.ball.stage == "over" else "in_progress", flags
    )


def _at_snap(previous: GameState, play: Play, seen: Situation, rules: Rules) -> GameState:
    stage: Stage | None = _PHASE_OF_KIND.get(play.kind) or seen.phase
    if stage is None:
        undecided = play.kind in _MAY_BE_ANY_PHASE and seen.down is None
        carries_on = undecided and previous.ball.stage in ("kickoff", "try")
        stage = previous.ball.stage if carries_on else "scrimmage"
    ball = _placed(stage, seen, previous.ball, rules)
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
    overtime_possession = 0
    if play.period > REGULATION_PERIODS:
        overtime_possession = previous.overtime_possession
        if not overtime_possession or (not same_attacker and stage != "try"):
            overtime_possession += 1
    opens = stage == "kickoff" and play.period == 1 and previous.ball.stage == "toss"
    opens = opens and seen.home_score == seen.away_score == 0
    return GameState(
        period=play.period,
        clock_s=_clock_s(previous, play, rules),
        pace=Pace.NONE,
        ball=ball,
        home_score=seen.home_score,
        away_score=seen.away_score,
        home_timeouts=play.home_timeouts,
        away_timeouts=play.away_timeouts,
        opening_receiver=ball.attacker if opens else previous.opening_receiver,
        possession_start_yards_to_goal=start,
        overtime_possession=overtime_possession,
    )


def _at_whistle(before: GameState, play: Play, seen: Situation, rules: Rules) -> GameState:
    scorer, points = scoring(before, seen.home_score, seen.away_score)
    by_rule = ball_by_rule(before.ball, play, scorer, points, rules)
    ball = _placed(
        seen.phase or ("scrimmage" if seen.down else by_rule.stage), seen, by_rule, rules
    )
    changed_hands = ball.attacker != before.ball.attacker
    if ball.stage != "scrimmage":
        start = None
    elif keeps_possession(before.ball, play, ball):
        start = before.possession_start_yards_to_goal
    else:
        start = ball.yards_to_goal if ball.known else None
    after = replace(
        before,
        pace=_pace(before.ball, play, ball),
        ball=ball,
        home_score=seen.home_score,
        away_score=seen.away_score,
        possession_start_yards_to_goal=start,
    )
    if not before.overtime_possession:
        return after
    after = replace(after, overtime_possession=before.overtime_possession + changed_hands)
    if _ends_overtime(before, after, scorer, points, rules):
        return replace(after, ball=Ball("over", scorer if points else before.ball.attacker))
    return after


def keeps_possession(before: Ball, play: Play, after: Ball) -> bool:
    """Whether a possession from scrimmage goes on. A ball lost and won back starts a new one."""
    same_side = before.attacker == after.attacker and not play.turnover
    return same_side and before.stage == after.stage == "scrimmage"


def _ends_overtime(
    before: GameState, after: GameState, scorer: Side, points: int, rules: Rules
) -> bool:
    if after.home_score == after.away_score:
        return False
    if rules.overtime is Overtime.SUDDEN_DEATH or after.overtime_possession > 2:
        return True
    if not points or after.lead(scorer) < 0 or before.ball.stage == "try":
        return False
    winning_touchdown = points >= TOUCHDOWN_POINTS and rules.overtime is Overtime.MODIFIED
    return winning_touchdown or scorer != before.ball.attacker or before.overtime_possession == 2


def _placed(stage: Stage, seen: Situation, expected: Ball, rules: Rules) -> Ball:
    """The ball as the feed gives it, completed from `expected` where the two agree so far."""
    if seen.possession is None:
        attacker = expected.attacker
    else:
        attacker = opponent(seen.possession) if stage == "kickoff" else seen.possession
    if stage == "scrimmage" and seen.down and seen.distance and seen.yards_to_goal:
        distance = min(seen.distance, seen.yards_to_goal)
        return Ball(stage, attacker, seen.down, distance, seen.yards_to_goal)
    if (expected.stage, expected.attacker) != (stage, attacker):
        expected = typical_ball(stage, attacker, rules)
    if stage == "try":
        return expected
    spot = seen.yards_to_goal or expected.yards_to_goal
    if stage == "kickoff":
        return Ball(stage, attacker, yards_to_goal=spot)
    down, distance = seen.down or expected.down, min(seen.distance or expected.distance, spot)
    agrees = (down, distance, spot) == (expected.down, expected.distance, expected.yards_to_goal)
    return Ball(stage, attacker, down, distance, spot, known=expected.known and agrees)


def _at_stoppage(previous: GameState, play: Play, rules: Rules) -> GameState:
    score = play.after or play.before or previous
    home_timeouts, away_timeouts = play.home_timeouts, play.away_timeouts
    return replace(
        previous,
        period=play.period,
        clock_s=_clock_s(previous, play, rules),
        pace=Pace.NONE,
        home_score=score.home_score,
        away_score=score.away_score,
        home_timeouts=previous.home_timeouts if home_timeouts is None else home_timeouts,
        away_timeouts=previous.away_timeouts if away_timeouts is None else away_timeouts,
    )


def _after_period(state: GameState, play: Play, rules: Rules) -> GameState:
    if state.ball.stage in ("try", "over"):
        return state
    last_attacker = state.ball.attacker
    if play.period == 2:
        first = state.opening_receiver
        ball = kickoff_to(opponent(first), rules) if first else Ball("toss", last_attacker)
        return _new_half(state, ball, PERIOD_S, TIMEOUTS_PER_HALF)
    if play.period < REGULATION_PERIODS or (
        play.period > REGULATION_PERIODS and not rules.ties_stand
    ):
        return replace(state, period=state.period + 1, clock_s=PERIOD_S)
    # A score carried over from earlier plays may lack a lost one, so it decides nothing.
    if play.after is None and play.before is None:
        return state
    if play.period == REGULATION_PERIODS and state.home_score == state.away_score:
        toss = Ball("toss", last_attacker)
        return _new_half(state, toss, rules.overtime_s, rules.overtime_timeouts)
    return replace(state, ball=Ball("over", last_attacker))


def _new_half(state: GameState, ball: Ball, clock_s: int, timeouts: int) -> GameState:
    return replace(
        state,
        period=state.period + 1,
        clock_s=clock_s,
        ball=ball,
        home_timeouts=timeouts,
        away_timeouts=timeouts,
        possession_start_yards_to_goal=None,
    )


def _clock_s(previous: GameState, play: Play, rules: Rules) -> float:
    if play.clock_s is not None:
        return play.clock_s
    if play.period == previous.period:
        return previous.clock_s
    return rules.overtime_s if play.period > REGULATION_PERIODS else PERIOD_S


def _pace(before: Ball, play: Play, after: Ball) -> Pace:
    if before.stage == "try":
        return Pace.NONE
    if before.stage == "kickoff":
        return Pace.KICKOFF
    if not keeps_possession(before, play, after):
        return Pace.PUNT if play.kind == "punt" else Pace.POSSESSION_ENDED
    if play.kind in _MAY_BE_ANY_PHASE:
        return Pace.PENALTY
    if play.kind == "spike" or (
        play.kind == "pass" and not play.yards and play.clock_stopped is not False
    ):
        return Pace.INCOMPLETE
    return Pace.OUT_OF_BOUNDS if play.clock_stopped else Pace.RUNNING


def half_of(period: int) -> int:
    return min((period + 1) // 2, 3)


def _score_fell(earlier: GameState, later: GameState) -> bool:
    return later.home_score < earlier.home_score or later.away_score < earlier.away_score


def _unknown(state: GameState) -> tuple[Flag, ...]:
    flags: tuple[Flag, ...] = () if state.ball.known else ("spot_unknown",)
    if state.home_timeouts is None or state.away_timeouts is None:
        flags += ("timeouts_unknown",)
    return flags
