"""A game state, turned to face the attacker as the football network wants it."""

from engine.events import Side
from engine.rules import REGULATION_PERIODS, Overtime
from engine.state import GameState, Setup
from models.football_features import Snapshot
from models.play_time import PlayTime


def point_of_view(state: GameState) -> Side:
    return "home" if state.ball.stage == "toss" else state.ball.attacker


def snapshot(
    state: GameState, side: Side, setup: Setup, play_time: PlayTime, model_season: int
) -> Snapshot:
    ball, rules = state.ball, setup.rules
    assert ball.stage != "over"
    sign = 1 if side == "home" else -1
    lead = state.lead(side)
    timeouts, defence_timeouts = (state.home_timeouts, state.away_timeouts)[::sign]
    receives_second_half = 0
    if state.period <= 2 and state.opening_receiver:
        receives_second_half = -1 if state.opening_receiver == side else 1
    overtime = state.period > REGULATION_PERIODS
    unanswerable = rules.overtime is Overtime.SUDDEN_DEATH or state.overtime_possession > 1
    if rules.overtime is Overtime.IN_ROUNDS:
        unanswerable = state.overtime_possession > 0 and state.overtime_possession % 2 == 0
    return Snapshot(
        stage=ball.stage,
        down=ball.down,
        distance=ball.distance,
        yards_to_goal=ball.yards_to_goal,
        period=state.period,
        snap_clock_s=state.clock_s,
        since_snap_s=play_time.used_s(
            state.pace, state.period, state.clock_s, lead, defence_timeouts
        ),
        lead=lead,
        timeouts=timeouts,
        defence_timeouts=defence_timeouts,
        at_home=0 if setup.neutral_site else sign,
        receives_second_half=receives_second_half,
        spread=None if setup.spread is None else sign * setup.spread,
        total=setup.total,
        season=model_season,
        touchback_yards_to_goal=rules.touchback_yards_to_goal,
        touchdown_wins=overtime
        and (lead > -6 or rules.overtime is Overtime.IN_ROUNDS)
        and (unanswerable or rules.overtime is Overtime.MODIFIED),
        field_goal_wins=overtime and lead > -3 and unanswerable,
        ties_stand=rules.ties_stand,
        overtime_in_rounds=rules.overtime is Overtime.IN_ROUNDS,
    )
