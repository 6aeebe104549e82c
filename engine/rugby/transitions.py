"""Folds one play into the match: the clock, the score, who is off, and whether it is over."""

from math import inf

from msgspec.structs import replace

from engine.events import Side
from engine.rugby.events import MARKERS, RugbyPlay
from engine.rugby.rules import SIN_BIN_S, RugbyRules, elapsed_s, period_length_s
from engine.rugby.sets import restart_kind, set_after
from engine.rugby.state import Absence, MatchState, MatchStep, RugbyFlag
from engine.state import Standing
from models.rugby.scenes import GOAL_POINTS, TRY_POINTS

# With no clock, a play is taken to come this long after the last, but never to end the period.
_TYPICAL_PLAY_S, _LEAST_ESTIMATE_S = 12, 60
# Longer than any stoppage in play. After it, the last known place of the ball says nothing.
_TACKLES_STALE_AFTER_S = 150
# A conversion that is not reported within this was missed.
_CONVERSION_WITHIN_S = 180
_MOST_PLAYERS_OFF = 10
_POINTS = {
    "try": (TRY_POINTS, TRY_POINTS + GOAL_POINTS),
    "conversion": (GOAL_POINTS,),
    "penalty_goal": (GOAL_POINTS,),
    "field_goal": (1, 2),
}


def advance(previous: MatchState, play: RugbyPlay, rules: RugbyRules) -> MatchStep:
    clock_s = _clock_s(previous, play)
    now_s, flags = elapsed_s(play.period, clock_s), _score_flags(previous, play, rules)
    held, tracked = previous.set, previous.tracked
    if held and now_s - held.seen_s > _TACKLES_STALE_AFTER_S and play.kind in MARKERS:
        tracked = False
    if held and held.ball and (play.period != previous.period or "score_jumped" in flags):
        held = replace(held, ball=None)
    carried = replace(previous, set=held)
    if play.kind not in MARKERS:
        held, guessed = set_after(carried, play, now_s, rules)
        tracked |= play.kind == "tackle"
        if guessed:
            flags += ("tackle_guessed",)
    penalised = play.team if restart_kind(carried, play, rules) == "penalty" else None
    state = MatchState(
        period=play.period,
        clock_s=clock_s,
        home_score=play.home_score,
        away_score=play.away_score,
        set=held,
        tracked=tracked,
        converting=_converting(previous, play, now_s, rules),
        try_at_s=now_s if play.kind == "try" else previous.try_at_s,
        absences=_absences(previous, play, now_s),
        home_penalties=previous.home_penalties + (penalised == "home"),
        away_penalties=previous.away_penalties + (penalised == "away"),
        period_over=play.kind == "period_end"
        or (previous.period_over and play.period == previous.period and play.kind != "tackle"),
        simulated=play.simulated,
    )
    over = _is_over(previous, state, rules) and not play.under_review
    if over or state.period_over:
        state = replace(state, over=over, set=held and replace(held, ball=None))
    if play.clock_s is None and play.kind != "period_end" and rules.has_clock(play.period):
        flags += ("clock_unknown",)
    if play.under_review:
        flags += ("under_review",)
    return MatchStep(play, previous, state, _standing(state), (*flags, *unknowns(state)))


def unknowns(state: MatchState) -> tuple[RugbyFlag, ...]:
    if not state.tracked:
        return ("no_tackles",)
    return ("spot_unknown",) if state.ball and state.ball.restart else ()


def _clock_s(previous: MatchState, play: RugbyPlay) -> float:
    length_s = period_length_s(play.period)
    if play.kind == "period_end":
        return 0.0
    if play.clock_s is not None:
        return min(play.clock_s, length_s)
    if play.period != previous.period:
        return length_s
    return max(previous.clock_s - _TYPICAL_PLAY_S, min(previous.clock_s, _LEAST_ESTIMATE_S))


def _gained(previous: MatchState, play: RugbyPlay) -> dict[Side, int]:
    return {
        "home": play.home_score - previous.home_score,
        "away": play.away_score - previous.away_score,
    }


def _score_flags(previous: MatchState, play: RugbyPlay, rules: RugbyRules) -> tuple[RugbyFlag, ...]:
    flags: tuple[RugbyFlag, ...] = ()
    gained = _gained(previous, play)
    if min(gained.values()) < 0:
        flags += ("score_fell",)
    own = gained.pop(play.team) if play.team else 0
    # A feed may leave a conversion out, and show its points on the next row.
    allowed = (*_POINTS.get(play.kind, ()), GOAL_POINTS * (play.team == previous.converting))
    if (own > 0 and own not in allowed) or any(
        points > GOAL_POINTS * (side == previous.converting) for side, points in gained.items()
    ):
        flags += ("score_jumped",)
    if (play.kind == "six_again" and rules.six_again_from_x == inf) or (
        play.kind == "field_goal" and own > rules.most_for_a_field_goal
    ):
        flags += ("against_rules",)
    return flags


def _converting(
    previous: MatchState, play: RugbyPlay, now_s: float, rules: RugbyRules
) -> Side | None:
    gained = _gained(previous, play)
    if play.kind == "try" and play.team:
        unconverted = gained[play.team] == TRY_POINTS and not rules.is_golden_point(play.period)
        return play.team if unconverted else None
    waits = play.kind in MARKERS and play.period == previous.period and not any(gained.values())
    return (
        previous.converting if waits and now_s - previous.try_at_s <= _CONVERSION_WITHIN_S else None
    )


def _absences(previous: MatchState, play: RugbyPlay, now_s: float) -> tuple[Absence, ...]:
    absences = tuple(absence for absence in previous.absences if absence.until_s > now_s)
    if play.team and play.kind in ("sin_bin", "send_off"):
        absences += (Absence(play.team, now_s + SIN_BIN_S if play.kind == "sin_bin" else inf),)
    return absences[-_MOST_PLAYERS_OFF:]


def _is_over(previous: MatchState, state: MatchState, rules: RugbyRules) -> bool:
    lead = state.lead("home")
    # A lead that was there before golden point began shows a missing play, not a winner.
    if rules.is_golden_point(state.period) and lead:
        return previous.lead("home") == 0 or previous.over or state.period_over
    return (
        state.period_over
        and rules.ends_match(state.period, lead)
        and not state.conversion_can_decide
    )


def _standing(state: MatchState) -> Standing:
    if state.over:
        return "final"
    return "halftime" if state.period_over and state.period == 1 else "in_progress"
