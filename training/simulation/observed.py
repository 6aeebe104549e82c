"""Real plays, as the moves that the simulator makes: what was called, what came of it, how long."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.events import MARKER_KINDS
from engine.positions import position_of
from engine.state import TOUCHDOWN_POINTS, GameState, Step
from engine.transitions import keeps_possession
from models.kicking import KEPT, TOUCHDOWN_AGAINST
from models.position import UNKNOWN_TIMEOUTS, Pace, Position, as_rows, kicking_off, touchdown
from training.finished_games import FinishedGame

LONGEST_GAP_S = 50
# A kickoff that leaves the receivers this close was onside, or as good as.
_SHORT_FIELD_YARDS_TO_GOAL = 58
_LEADS_THAT_ASK_FOR_TWO = (-10, -5, -2, 1, 5, 12)


class Move(IntEnum):
    # From scrimmage.
    GAIN = 0
    INCOMPLETE = 1
    TURNOVER = 2
    KNEEL = 3
    SPIKE = 4
    PUNT = 5
    FIELD_GOAL = 6
    OFFENCE_FOUL = 7
    DEFENCE_FOUL = 8
    FIRST_DOWN_BY_FOUL = 9
    # On a kickoff.
    RECEIVED = 10
    SHORT_FIELD = 11
    RECOVERED = 12
    RETURNED_TO_SCORE = 13
    # On a try.
    EXTRA_POINT = 14
    TWO_POINT = 15
    # Between a whistle and the next snap.
    NO_TIMEOUT = 16
    OFFENCE_TIMEOUT = 17
    DEFENCE_TIMEOUT = 18


class Observed(NamedTuple):
    """`amount` is yards, seconds, an ending, or 1 for a kick or try that is good."""

    rows: NDArray[np.float32]
    move: NDArray[np.int32]
    amount: NDArray[np.int32]
    stops_clock: NDArray[np.int32]

    def of(self, *moves: Move) -> tuple[Position, NDArray[np.int32]]:
        chosen = np.isin(self.move, moves)
        return Position(*self.rows[chosen].T), self.amount[chosen]


def observe(games: Sequence[FinishedGame]) -> Observed:
    rows, labels = [], []
    for game in games:
        if moves := list(_moves(game)):
            rows.append(as_rows([position for position, *_ in moves]))
            labels.append(np.array([label for _, *label in moves], np.int32))
    return Observed(np.concatenate(rows), *np.concatenate(labels).T)


def _moves(game: FinishedGame) -> Iterator[tuple[Position, Move, int, bool]]:
    def seen(state: GameState) -> Position:
        # A down played with no time left is taken to have a second.
        return position_of(state, game.setup, game.season).but(clock_s=max(state.clock_s, 1))

    def untimed(state: GameState) -> bool:
        return not game.setup.rules.has_clock(state.period)

    snaps = [step for step in game.steps if step.play and step.play.kind not in MARKER_KINDS]
    for step in snaps:
        if step.before.ball.known and step.after.ball.known and (made := _snap_move(step)):
            yield seen(step.before), *made, step.after.pace is Pace.OUT_OF_BOUNDS
    for step, following in pairwise(snaps):
        if following.before.ball.stage != "try" and (tried := _folded_try(step)):
            yield touchdown(seen(step.before)), *tried, False
    if not has_running_clock(game):
        return
    for step, following in pairwise(snaps):
        whistle, snap = step.after, following.before
        if whistle.pace is Pace.NONE or not has_real_clocks(step, following):
            continue
        if whistle.ball.stage in ("over", "toss") or not whistle.ball.known or untimed(whistle):
            continue
        now, timeouts = seen(whistle), (snap.home_timeouts, snap.away_timeouts)
        if whistle.ball.attacker == "away":
            timeouts = timeouts[::-1]
        if whistle.ball.stage == "try":
            # A try takes no time, so the touchdown's seconds are counted up to the kickoff.
            now, timeouts = kicking_off(now, 1), timeouts[::-1]
        gap_s = now.clock_s - max(snap.clock_s, 1)
        if snap.period != whistle.period or snap.clock_s == 0 == snap.ball.down:
            gap_s, timeouts = now.clock_s, (now.timeouts, now.defence_timeouts)
        known = None not in timeouts and UNKNOWN_TIMEOUTS not in (
            now.timeouts,
            now.defence_timeouts,
        )
        if known and 0 <= gap_s <= LONGEST_GAP_S:
            yield now, _timeout_move(now, *timeouts), gap_s, False
    if snaps and not untimed(snaps[-1].after) and _ran_out_the_clock(snaps[-1]):
        now = seen(snaps[-1].after)
        yield now, Move.NO_TIMEOUT, now.clock_s, False


def has_running_clock(game: FinishedGame) -> bool:
    """A clock that sticks is set at timeouts and scores, so its true gaps are no fair sample."""
    return sum(step.after.clock_estimated for step in game.steps) < len(game.steps) / 10


def has_real_clocks(*steps: Step) -> bool:
    return not any(step.before.clock_estimated or step.after.clock_estimated for step in steps)


def _ran_out_the_clock(last: Step) -> bool:
    state = last.after
    in_play = state.ball.stage in ("scrimmage", "kickoff") and state.pace is not Pace.NONE
    known = None not in (state.home_timeouts, state.away_timeouts) and has_real_clocks(last)
    return in_play and known and state.period >= 4 and state.clock_s <= LONGEST_GAP_S


def _timeout_move(now: Position, timeouts: int | None, defence_timeouts: int | None) -> Move:
    if timeouts is not None and timeouts < now.timeouts:
        return Move.OFFENCE_TIMEOUT
    if defence_timeouts is not None and defence_timeouts < now.defence_timeouts:
        return Move.DEFENCE_TIMEOUT
    return Move.NO_TIMEOUT


def _snap_move(step: Step) -> tuple[Move, int] | None:
    assert step.play is not None
    ball, kind = step.before.ball, step.play.kind
    points = step.after.lead(ball.attacker) - step.before.lead(ball.attacker)
    if ball.stage == "try":
        move = {"extra_point": Move.EXTRA_POINT, "two_point": Move.TWO_POINT}.get(kind)
        return (move, points > 0) if move else None
    if ball.stage == "kickoff":
        return _kickoff_move(step, points) if kind == "kickoff" else None
    if (
        kind == "field_goal"
        and points >= 0
        and not keeps_possession(ball, step.play, step.after.ball)
    ):
        return Move.FIELD_GOAL, points == 3
    if kind in ("kneel", "spike"):
        return Move.KNEEL if kind == "kneel" else Move.SPIKE, 0
    if kind == "punt" or step.play.turnover:
        ending = _ending(step, points)
        return None if ending is None else (Move.PUNT if kind == "punt" else Move.TURNOVER, ending)
    return _carried_move(step, points)


def _folded_try(step: Step) -> tuple[Move, int] | None:
    """Some feeds count the try in with its touchdown. The score may tell which kind it was."""
    side, state = step.before.ball.attacker, step.before
    points = step.after.lead(side) - state.lead(side) - TOUCHDOWN_POINTS
    if not (0 <= points <= 2 and state.ball.stage == "scrimmage" and state.period <= 4):
        return None
    if state.period == 4 and state.lead(side) + TOUCHDOWN_POINTS in _LEADS_THAT_ASK_FOR_TWO:
        return (Move.EXTRA_POINT, 1) if points == 1 else (Move.TWO_POINT, points == 2)
    return (Move.EXTRA_POINT, points) if points < 2 and state.period <= 2 else None


def _kickoff_move(step: Step, points: int) -> tuple[Move, int] | None:
    ball = step.after.ball
    if points >= TOUCHDOWN_POINTS:
        return Move.RETURNED_TO_SCORE, 0
    if ball.stage != "scrimmage":
        return None
    if ball.attacker != step.before.ball.attacker:
        return Move.RECOVERED, ball.yards_to_goal
    short = ball.yards_to_goal <= _SHORT_FIELD_YARDS_TO_GOAL
    return Move.SHORT_FIELD if short else Move.RECEIVED, ball.yards_to_goal


def _ending(step: Step, points: int) -> int | None:
    ball = step.after.ball
    if points <= -TOUCHDOWN_POINTS:
        return TOUCHDOWN_AGAINST
    if ball.stage != "scrimmage":
        return None
    return ball.yards_to_goal - 1 + KEPT * (ball.attacker == step.before.ball.attacker)


def _carried_move(step: Step, points: int) -> tuple[Move, int] | None:
    assert step.play is not None
    before, after = step.before.ball, step.after.ball
    if points >= TOUCHDOWN_POINTS:
        return Move.GAIN, before.yards_to_goal
    if points == -2:
        return Move.GAIN, before.yards_to_goal - 100
    if after.stage != "scrimmage":
        return None
    kept = after.attacker == before.attacker
    yards = before.yards_to_goal - (after.yards_to_goal if kept else 100 - after.yards_to_goal)
    replayed = (after.down, after.distance) == (before.down, before.distance - yards)
    if kept and after.down == 1 and 0 <= yards < before.distance and not replayed:
        return Move.FIRST_DOWN_BY_FOUL, yards
    if kept and (step.play.kind == "penalty" or (after.down == before.down and yards < 0)):
        if yards > 0 and after.down == 1 and yards != 5:
            return Move.FIRST_DOWN_BY_FOUL, yards
        return Move.OFFENCE_FOUL if yards < 0 else Move.DEFENCE_FOUL, yards
    if step.play.kind not in ("run", "pass"):
        return None
    return Move.INCOMPLETE if step.play.kind == "pass" and not yards else Move.GAIN, yards
