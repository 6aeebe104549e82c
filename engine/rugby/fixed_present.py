"""A match's present under an operator's fixes. The plays stay as the feed gave them."""

from collections.abc import Callable

from msgspec.structs import replace

from engine.events import GameStatus
from engine.fixes import Fixes, status_with
from engine.rugby.events import RugbyFix
from engine.rugby.rules import HALVES, RugbyRules, elapsed_s, period_length_s
from engine.rugby.state import Ball, MatchState, MatchStep, RugbyFlag, TackleSet
from engine.rugby.transitions import unknowns
from engine.state import Standing


def fixed_step(
    fixes: Fixes,
    fed: MatchStep,
    status: GameStatus | None,
    last: MatchStep | None,
    rules: RugbyRules,
    standing_step: Callable[[GameStatus, MatchStep | None], MatchStep | None],
) -> MatchStep:
    """`fed` is the present by the feed alone, from its `status` and its `last` play."""
    points = fixes.points
    assert points is not None
    if isinstance(fixes.situation, RugbyFix):
        return _by_hand(fixes.situation, points, fed, rules)
    if "plays_behind" in fed.flags:
        return _rescored(fed, points, rules)
    last = last and _rescored(last, points, rules)
    return standing_step(status_with(status, points), last) or last or fed


def _rescored(step: MatchStep, points: tuple[int, int], rules: RugbyRules) -> MatchStep:
    if points == (step.after.home_score, step.after.away_score):
        return replace(step, play=None)
    before, after = (
        replace(state, home_score=points[0], away_score=points[1])
        for state in (step.before, step.after)
    )
    if after.period_over:
        over = rules.ends_match(after.period, after.lead("home"))
        after = replace(after, over=over and not after.conversion_can_decide)
    elif not after.lead("home"):
        after = replace(after, over=False)
    if step.before.lead("home") != step.after.lead("home"):
        # The fix overrules what this play scored, so what the play was worth is unknown.
        before = after
    standing: Standing = "in_progress" if step.standing == "final" else step.standing
    return MatchStep(None, before, after, "final" if after.over else standing, step.flags)


def _by_hand(
    fix: RugbyFix, points: tuple[int, int], fed: MatchStep, rules: RugbyRules
) -> MatchStep:
    assert fix.period is not None
    resting = fix.status == "halftime"
    period, length_s = 1 if resting else fix.period, period_length_s(fix.period)
    clock_s = 0.0 if resting else length_s if fix.clock_s is None else min(fix.clock_s, length_s)
    now_s, held = elapsed_s(period, clock_s), None
    if fix.possession and fix.tackle is not None and fix.x is not None and not resting:
        number = fed.after.set.number + 1 if fed.after.set else 1
        held = TackleSet(number, fix.possession, False, Ball(fix.tackle, fix.x, fix.y), now_s)
    state = MatchState(
        period=period,
        clock_s=clock_s,
        home_score=points[0],
        away_score=points[1],
        set=held,
        tracked=held is not None,
        absences=tuple(absence for absence in fed.after.absences if absence.until_s > now_s),
        home_penalties=fed.after.home_penalties,
        away_penalties=fed.after.away_penalties,
        period_over=resting,
    )
    is_ahead = fix.status != "final" if fed.after.over else fed.after.elapsed_s > now_s
    flags: tuple[RugbyFlag, ...] = ("feed_ahead",) if is_ahead else ()
    if fix.lacks_clock(fix.clock_s) and rules.has_clock(period):
        flags += ("clock_unknown",)
    standing: Standing = fix.status or "in_progress"
    may_draw = rules.draws_stand and (period > HALVES or rules.golden_point_from is None)
    if standing == "final" and (state.lead("home") or may_draw):
        state, flags = replace(state, over=True, set=None, tracked=False), ()
    elif standing == "final":
        standing, flags = "in_progress", (*flags, "final_disputed")
    return MatchStep(None, state, state, standing, (*flags, *unknowns(state)))
