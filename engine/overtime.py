"""Counts overtime's possessions, and says when the rules end it.

A count that is too high would put a winner on air too soon, so every doubt leaves it low.
"""

from msgspec.structs import replace

from engine.college_overtime import possession_in_rounds, round_number, step_in_rounds
from engine.events import VAGUE_KINDS, Play, Side
from engine.rules import REGULATION_PERIODS, Rules
from engine.state import TOUCHDOWN_POINTS, Ball, GameState, scoring
from models.position import Overtime


def overtime_number(state: GameState, rules: Rules) -> int | None:
    if state.period <= REGULATION_PERIODS:
        return None
    if rules.overtime is Overtime.IN_ROUNDS:
        return round_number(max(state.overtime_possession, 1))
    return state.period - REGULATION_PERIODS


def possession_at_snap(previous: GameState, play: Play, ball: Ball, rules: Rules) -> int:
    if rules.overtime is Overtime.IN_ROUNDS:
        return possession_in_rounds(previous, play, ball)
    if play.period <= REGULATION_PERIODS:
        return 0
    count = previous.overtime_possession
    if previous.ball.stage == "over":
        # Another snap shows that the game was not over after all.
        return min(max(count, 1), 2)
    from_scrimmage = previous.ball.stage == ball.stage == "scrimmage"
    play_was_missed = from_scrimmage and ball.attacker != previous.ball.attacker
    return max(count + (play_was_missed and count == 1 and play.kind not in VAGUE_KINDS), 1)


def settle_overtime(
    previous: GameState, before: GameState, play: Play, after: GameState, rules: Rules
) -> tuple[GameState, GameState]:
    if rules.overtime is Overtime.IN_ROUNDS:
        return step_in_rounds(previous, before, play, after, rules)
    return before, _settle_timed(before, play, after, rules)


def _settle_timed(before: GameState, play: Play, after: GameState, rules: Rules) -> GameState:
    scorer, points = scoring(before, after.home_score, after.away_score)
    count = before.overtime_possession
    if after.ball.attacker != before.ball.attacker:
        count += bool(points) or play.kind not in VAGUE_KINDS
    elif play.turnover:
        # The other side had the ball, or muffed its chance of it, and lost it again.
        count += 2
    after = replace(after, overtime_possession=count)
    if play.under_review or not _is_over(before, after, scorer, points, rules):
        return after
    last = scorer if points else before.ball.attacker
    return replace(after, ball=Ball("over", last, touchdown=points >= TOUCHDOWN_POINTS))


def _is_over(before: GameState, after: GameState, scorer: Side, points: int, rules: Rules) -> bool:
    if after.home_score == after.away_score:
        return False
    if after.overtime_possession > 2:
        return True
    if not points or after.lead(scorer) < 0 or before.ball.stage == "try":
        return False
    if rules.overtime is Overtime.SUDDEN_DEATH or scorer != before.ball.attacker:
        return True
    winning_touchdown = points >= TOUCHDOWN_POINTS and rules.overtime is Overtime.MODIFIED
    return winning_touchdown or before.overtime_possession == 2
