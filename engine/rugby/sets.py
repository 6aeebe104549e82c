"""Counts sets and tackles: who has the ball after a play, where, and on which tackle."""

from msgspec.structs import replace

from engine.events import Side, opponent
from engine.rugby.events import KICKS, SHOTS, RugbyKind, RugbyPlay
from engine.rugby.rules import RugbyRules
from engine.rugby.state import Ball, MatchState, TackleSet
from models.rugby.scenes import FIELD_LENGTH_M, LAST_TACKLE, Choice

# With these, `team` is the side that gives the ball up. With other restarts it gets the ball.
_GIVES_THE_BALL = frozenset({"kickoff", "error", "handover", "drop_out"})
# Where the new set typically begins. Other restarts are where the ball was.
_RESTART_X = {"kickoff": 8.0, "drop_out": 62.0, "twenty_metre_restart": 20.0, "forty_twenty": 85.0}
_KICK_FOR_TOUCH_M, _NEAREST_TAP_X = 22, 90
_KICK_M, _NEAREST_CATCH_M = 40, 5
_ATTACKING_KICKS_FROM_X = 58


def set_after(
    state: MatchState, play: RugbyPlay, now_s: float, rules: RugbyRules
) -> tuple[TackleSet | None, bool]:
    """The set after a play that moves the ball, and whether its tackle count is a guess."""
    assert play.team is not None
    held, kind = state.set, play.kind
    if kind == "tackle" and play.tackle != LAST_TACKLE + 1:
        return _tackled(state, play, play.team, now_s)
    if kind in KICKS:
        return _kicked(state, play, play.team, now_s), False
    if kind == "try":
        own = held if held and held.ball and held.team == play.team else None
        own = own or _new_set(state, play.team, None, now_s)
        return replace(own, ball=None, scored=True, seen_s=now_s), False
    if kind in SHOTS:
        return held and replace(held, ball=None, seen_s=now_s), False
    return _restarted(state, play, play.team, now_s, rules), False


def restart_kind(state: MatchState, play: RugbyPlay, rules: RugbyRules) -> RugbyKind:
    """A ruck infringement is six again or a penalty, by the season and the place."""
    if play.kind == "ruck_infringement" and play.team:
        return "six_again" if _spot(state, play, play.team) >= rules.six_again_from_x else "penalty"
    return "handover" if play.kind == "tackle" and play.tackle == LAST_TACKLE + 1 else play.kind


def _new_set(state: MatchState, team: Side, ball: Ball | None, now_s: float) -> TackleSet:
    held = state.set
    # A set that is over ended in a score or with its period, so a kickoff came between.
    back_to_back = bool(held and held.ball and held.team == team)
    return TackleSet(held.number + 1 if held else 1, team, back_to_back, ball, now_s)


def _tackled(
    state: MatchState, play: RugbyPlay, team: Side, now_s: float
) -> tuple[TackleSet, bool]:
    assert play.x is not None
    held, tackle, guessed = state.set, play.tackle, False
    was = held.ball if held and held.team == team and held.ball and not held.ball.kick else None
    if was and not was.restart and held and play.set not in (None, held.number):
        was = None
    if tackle is None:
        tackle = 1 if was is None else 0 if was.zero_tackle_next else was.tackle + 1
        if tackle > LAST_TACKLE:
            # Nobody keeps the ball for a seventh play, so a restart was missed.
            tackle, guessed = 1, True
    ball = Ball(tackle, _in_field(play.x), play.y)
    if held and was and not was.restart and (tackle >= was.tackle or play.set == held.number):
        return replace(held, ball=ball, seen_s=now_s), guessed
    begun = held if held and was and was.restart else _new_set(state, team, None, now_s)
    return replace(
        begun,
        number=begun.number if play.set is None else play.set,
        ball=ball,
        seen_s=now_s,
        start_x=ball.x if tackle <= 1 else None,
    ), guessed


def _kicked(state: MatchState, play: RugbyPlay, team: Side, now_s: float) -> TackleSet:
    held = state.set
    if not (held and held.ball and held.team == team):
        unseen = Ball(LAST_TACKLE, _spot(state, play, team), restart=play.kind)
        held = _new_set(state, team, unseen, now_s)
    assert held.ball is not None
    attacks = held.ball.x >= _ATTACKING_KICKS_FROM_X
    attacks = attacks if play.kind == "kick" else play.kind == "attacking_kick"
    kick: Choice = "attacking_kick" if attacks else "defensive_kick"
    return replace(held, ball=replace(held.ball, kick=kick), seen_s=now_s)


def _restarted(
    state: MatchState, play: RugbyPlay, team: Side, now_s: float, rules: RugbyRules
) -> TackleSet:
    kind, was = restart_kind(state, play, rules), state.set.ball if state.set else None
    x = _spot(state, play, team)
    if kind in _GIVES_THE_BALL:
        team, x = opponent(team), FIELD_LENGTH_M - x
    if kind == "penalty":
        x = min(x + _KICK_FOR_TOUCH_M, _NEAREST_TAP_X)
    zero_tackle = kind == "six_again" or (
        kind == "twenty_metre_restart"
        and rules.zero_tackle_from_20
        and (rules.zero_tackle_after_knock_on or not (was and was.restart == "error"))
    )
    ball = Ball(0, _RESTART_X.get(kind, x), restart=kind, zero_tackle_next=zero_tackle)
    if state.set and was and was.restart and not was.kick and state.set.team == team:
        # An error and then its penalty or restart begin one set, not two.
        return replace(state.set, ball=ball, seen_s=now_s)
    begun = _new_set(state, team, ball, now_s)
    return replace(begun, back_to_back=False) if kind == "kickoff" else begun


def _spot(state: MatchState, play: RugbyPlay, team: Side) -> float:
    """Where the play happened, from `team`'s own line. Failing its word, where the ball was."""
    if play.x is not None:
        return _in_field(play.x)
    if not (state.set and (ball := state.set.ball)):
        return FIELD_LENGTH_M / 2
    x = min(ball.x + _KICK_M, FIELD_LENGTH_M - _NEAREST_CATCH_M) if ball.kick else ball.x
    return x if state.set.team == team else FIELD_LENGTH_M - x


def _in_field(x: float) -> float:
    return min(max(x, 0.0), float(FIELD_LENGTH_M))
