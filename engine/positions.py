"""A game state, turned to face the attacker as the football models want it."""

from engine.college_overtime import round_number
from engine.events import Side
from engine.rules import REGULATION_PERIODS, Rules
from engine.state import GameState, Setup
from models import position
from models.position import (
    HOME_ADVANTAGE_POINTS,
    NEVER,
    UNKNOWN_TIMEOUTS,
    Overtime,
    Position,
    opening_turn,
)

_STAGES = {
    "scrimmage": position.SCRIMMAGE,
    "kickoff": position.KICKOFF,
    "try": position.TRY,
    "toss": position.TOSS,
}
# A score that breaks overtime's rules is trusted for no more than a field goal.
_MOST_DOUBTED_LEAD = 3


def point_of_view(state: GameState) -> Side:
    return "home" if state.ball.stage == "toss" else state.ball.attacker


def position_of(state: GameState, setup: Setup, model_season: int) -> Position:
    ball, side = state.ball, point_of_view(state)
    sign = 1 if side == "home" else -1
    timeouts, defence_timeouts = (state.home_timeouts, state.away_timeouts)[::sign]
    receives_second_half = 0
    if state.period <= 2 and state.opening_receiver:
        receives_second_half = -1 if state.opening_receiver == side else 1
    at_home = 0 if setup.neutral_site else sign
    lead, margin = state.lead(side), setup.expected_margin
    if state.overtime_unclear:
        lead = min(max(lead, -_MOST_DOUBTED_LEAD), _MOST_DOUBTED_LEAD)
    return Position(
        _STAGES[ball.stage],
        ball.down,
        ball.distance,
        ball.yards_to_goal,
        state.period,
        state.clock_s,
        state.pace,
        state.clock_estimated,
        lead,
        UNKNOWN_TIMEOUTS if timeouts is None else timeouts,
        UNKNOWN_TIMEOUTS if defence_timeouts is None else defence_timeouts,
        at_home,
        receives_second_half,
        HOME_ADVANTAGE_POINTS * at_home if margin is None else sign * margin,
        margin is not None,
        setup.total or 0,
        model_season,
        _turn(state, setup.rules),
        *rule_fields(setup.rules, round_number(max(state.overtime_possession, 1))),
    )


def rule_fields(rules: Rules, overtime_round: int = 1) -> tuple[int, ...]:
    """The fields that close a `Position`."""
    return (
        rules.kickoff_yards_to_goal,
        rules.touchback_yards_to_goal,
        rules.overtime,
        rules.overtime_s * rules.plays_overtime,
        rules.ties_stand,
        (rules.must_go_for_two_from or NEVER) - overtime_round,
        (rules.tries_only_from or NEVER) - overtime_round,
    )


def _turn(state: GameState, rules: Rules) -> int:
    if state.period <= REGULATION_PERIODS:
        return position.REGULATION
    earlier = max(state.overtime_possession - 1, 0)
    if rules.overtime is Overtime.IN_ROUNDS:
        return position.OPENING + earlier % 2
    turn: int = min(opening_turn(rules.overtime) + earlier, position.NEXT_SCORE_WINS)
    return turn
