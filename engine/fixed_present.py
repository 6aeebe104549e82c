"""A football game's present under an operator's fixes. The plays stay as the feed gave them."""

from msgspec.structs import replace

from engine.college_doubts import breaks_rules, unplaced
from engine.events import FootballFix, GameStatus, Situation
from engine.fixes import Fixes, status_with
from engine.next_ball import placed, typical_ball
from engine.rules import PERIOD_S, REGULATION_PERIODS, Rules
from engine.standing import standing_step
from engine.state import Ball, Flag, GameState, Standing, Step, unknowns
from engine.stoppages import through_stoppage
from models.position import Pace

# About the length of a drive.
_FIRST_POSSESSION_S = 180
_OF_THE_STATE = frozenset({"spot_unknown", "timeouts_unknown", "overtime_unclear"})


def fixed_step(
    fixes: Fixes, fed: Step, status: GameStatus | None, last: Step | None, rules: Rules
) -> Step:
    """`fed` is the present by the feed alone, from its `status` and its `last` play."""
    step, points = fed, fixes.points
    if points and isinstance(fixes.situation, FootballFix):
        step = _by_hand(fixes.situation, points, fed, rules)
    elif points and "plays_behind" in fed.flags:
        step = _rescored(fed, points, rules)
    elif points:
        last = last and _rescored(last, points, rules)
        step = standing_step(status_with(status, points), last, rules) or last or fed
    if isinstance(fix := fixes.timeouts, FootballFix):
        step = replace(step, before=_timed(step.before, fix), after=_timed(step.after, fix))
    flags = tuple(flag for flag in step.flags if flag not in _OF_THE_STATE)
    return replace(step, play=None, flags=(*unknowns(step.after), *flags))


def _timed(state: GameState, fix: FootballFix) -> GameState:
    home, away = fix.home_timeouts, fix.away_timeouts
    return replace(
        state,
        home_timeouts=state.home_timeouts if home is None else home,
        away_timeouts=state.away_timeouts if away is None else away,
    )


def _rescored(step: Step, points: tuple[int, int], rules: Rules) -> Step:
    if points == step.after.scores:
        return step
    before, after = (_scored(state, points, rules) for state in (step.before, step.after))
    if step.play and step.play.kind == "period_end":
        # The score decides whether the game ends here, or goes to overtime.
        seen = Situation(home_score=points[0], away_score=points[1])
        return through_stoppage(before, replace(step.play, after=seen), rules)
    if step.before.scores != step.after.scores:
        # The fix overrules what this play scored, so what the play was worth is unknown.
        before = after
    reopened = step.standing == "final" and after.ball.stage != "over"
    return replace(
        step, before=before, after=after, standing="in_progress" if reopened else step.standing
    )


def _scored(state: GameState, points: tuple[int, int], rules: Rules) -> GameState:
    was_won = state.ball.stage == "over" and state.lead("home")
    state = replace(state, home_score=points[0], away_score=points[1])
    if was_won and not state.lead("home"):
        state = replace(state, ball=Ball("toss", state.ball.attacker, known=False))
    return _doubted(state, rules)


def _doubted(state: GameState, rules: Rules) -> GameState:
    return unplaced(state) if not rules.has_clock(state.period) and breaks_rules(state) else state


def _by_hand(fix: FootballFix, points: tuple[int, int], fed: Step, rules: Rules) -> Step:
    assert fix.period is not None
    period, clock_s, ball = fix.period, fix.clock_s, _ball(fix, rules)
    if fix.status == "halftime":
        period, clock_s, ball = 3, PERIOD_S, Ball("toss", "home")
    length_s = rules.overtime_s if period > REGULATION_PERIODS else PERIOD_S
    clock_s = length_s if clock_s is None else min(clock_s, length_s)
    state = GameState(
        period=period,
        clock_s=clock_s,
        feed_clock_s=clock_s,
        pace=Pace.NONE,
        ball=ball,
        home_score=points[0],
        away_score=points[1],
        # A feed that has died has not counted them since.
        home_timeouts=fix.home_timeouts,
        away_timeouts=fix.away_timeouts,
        opening_receiver=fed.after.opening_receiver,
    )
    flags: tuple[Flag, ...] = ("feed_ahead",) if _is_ahead(fed, state, fix) else ()
    if period > REGULATION_PERIODS:
        count = fix.overtime_possession or _likely_possession(state, rules)
        state = _doubted(replace(state, overtime_possession=count), rules)
        if fix.overtime_possession is None:
            flags += ("overtime_guessed",)
        if fix.clock_s is None and rules.has_clock(period):
            flags += ("clock_unknown",)
    standing: Standing = fix.status or "in_progress"
    may_tie = rules.ties_stand and (period > REGULATION_PERIODS or not rules.plays_overtime)
    if standing == "final" and (state.lead("home") or may_tie):
        over = replace(state, ball=Ball("over", ball.attacker), overtime_unclear=False)
        return Step(None, over, over, standing)
    if standing == "final":
        standing, flags = "in_progress", (*flags, "final_disputed")
    return Step(None, state, state, standing, flags)


def _ball(fix: FootballFix, rules: Rules) -> Ball:
    if fix.possession is None:
        return Ball("toss", "home", known=False)
    seen = Situation(
        home_score=0,
        away_score=0,
        possession=fix.possession,
        down=fix.down,
        distance=fix.distance,
        yards_to_goal=fix.yards_to_goal,
    )
    stage = fix.phase or "scrimmage"
    return placed(stage, seen, typical_ball(stage, fix.possession, rules), rules)


def _likely_possession(state: GameState, rules: Rules) -> int:
    """Only the side that answers can be behind."""
    answers = state.lead(state.ball.attacker) < 0 and state.ball.stage != "toss"
    overtime = state.period - REGULATION_PERIODS
    if not rules.has_clock(state.period):
        return 2 * overtime - 1 + answers
    is_late = overtime > 1 or rules.overtime_s - state.clock_s > _FIRST_POSSESSION_S
    return 3 if is_late and not state.lead("home") else 1 + answers


def _is_ahead(fed: Step, state: GameState, fix: FootballFix) -> bool:
    if fed.standing == "final":
        return fix.status != "final"
    return (fed.after.period, -fed.after.clock_s) > (state.period, -state.clock_s)
