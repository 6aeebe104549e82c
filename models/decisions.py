"""Go, punt or kick, and one point or two: each choice's outcomes, weighed by win probability."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models import position as rules
from models.along_field import BETWEEN_KNOTS, KNOTS, SPOTS
from models.enquiry import Enquiry
from models.football import GAINS, FootballModel
from models.lookahead import NEAREST_PUNT_YARDS_TO_GOAL, Choice, Lookahead, Option, is_over
from models.position import SCRIMMAGE, TRY, Pace, Position
from models.run_forecast import RunModel

Options = dict[Choice, Option]
# A win's chance, with a tie as half a win.
Worths = dict[Choice, float]

# A third down looks ahead to fourth downs of up to this distance, and to one with no gain.
PREVIEWED_YARDS = 10
_LEAST_KICK_CHANCE = 0.01
_TYPICAL_FOUL_YARDS = 10
# With the clock running and no timeout, one snap cannot follow another sooner than this.
_HURRIED_SNAP_S = 9
# Otherwise a side that must snap again finds a way to, with about this much left.
_LAST_SNAP_S = 3

# Every option is a weighted mean of these outcomes, so the weights are tables. A punt's are those
# of `punt_weights`: the receivers' ball, the ball kept, and a return to the end.
_KEPT = slice(len(KNOTS), 2 * len(KNOTS))
_PUNTED = slice(0, _KEPT.stop + 1)
_STOPPED = slice(_PUNTED.stop, _PUNTED.stop + len(KNOTS))
_TOUCHDOWN, _KICKED, _OUTCOMES = range(_STOPPED.stop, _STOPPED.stop + 3)
# By yards to goal less one: the yards to goal after each gain. By distance less one: which convert.
_ENDS = np.clip(SPOTS[:, None] - GAINS, 0, 99)
_CONVERTS = (SPOTS[:, None] <= GAINS).astype(np.float64)
_WORTH = np.array([[1], [0.5], [0]])


class FourthDown(NamedTuple):
    distance: int
    yards_to_goal: int
    worths: Worths


class Advice(NamedTuple):
    """`options` on a fourth down or a try; on a third down, `previews`."""

    options: Options
    previews: Sequence[FourthDown] = ()


def calls_for_advice(now: Position) -> bool:
    if now.stage != TRY and (now.stage != SCRIMMAGE or now.down < 3):
        return False
    runs_out = now.pace == Pace.RUNNING and now.timeouts == 0 and now.clock_s <= _HURRIED_SNAP_S
    return not ((runs_out and rules.ends_on_clock(now)) or is_over(now))


def advise(enquiry: Enquiry, now: Position, runs: RunModel) -> Callable[[], Advice]:
    if now.stage == TRY:
        options = enquiry.ahead.try_options(now)
        return lambda: Advice(options())
    football, marker = enquiry.model, now.yards_to_goal - now.distance
    snap, distances = _fourth_downs(now, football)
    # Where sides seldom go for it, a fourth down's gain is that of fake kicks, so use a third's.
    rows = enquiry.ask([snap.but(down=3)], [(each, marker + each) for each in distances])
    outcomes, may_punt = _outcomes(snap, enquiry.ahead), rules.may_punt(snap)
    made, foul = football.kicking.field_goals(now.season), football.first_down_by_foul

    def open_choices(spot: int) -> list[tuple[int, Choice]]:
        choices: list[tuple[int, Choice]] = [(0, "go")]
        if may_punt and spot >= NEAREST_PUNT_YARDS_TO_GOAL:
            choices.append((1, "punt"))
        if made[spot - 1] >= _LEAST_KICK_CHANCE:
            choices.append((2, "field_goal"))
        return choices

    def weighed() -> Advice:
        short = np.array(distances) - 1
        spots = short + marker
        # The network's gain is pooled with the skew-t's where a side is likely to run.
        running = football.run_weight.take(short, mode="clip")[:, None]
        gains = (1 - running) * enquiry.shapes.gain[rows]
        gains = gains + running * runs.on_third_down(short, spots, GAINS)
        chances = outcomes() @ _WORTH if now.down == 3 else outcomes()
        by_choice = _weights(football, now.season, now.overtime).take(spots, axis=0) @ chances
        by_end = (_by_end(marker) @ chances).take(_ENDS.take(spots, axis=0), axis=0)
        by_choice[:, :1] += (1 - foul) * (gains[:, None] @ by_end)
        if now.down == 3:
            previews = [
                FourthDown(
                    distance,
                    marker + distance,
                    {choice: worths[at] for at, choice in open_choices(marker + distance)},
                )
                for distance, worths in zip(distances, by_choice[..., 0].tolist(), strict=True)
            ]
            return Advice({}, previews)
        converts = foul + (1 - foul) * float(gains[0] @ _CONVERTS[now.distance - 1])
        successes, [each] = (converts, None, made[now.yards_to_goal - 1]), by_choice.tolist()
        choices = open_choices(now.yards_to_goal)
        return Advice({choice: Option(each[at], successes[at]) for at, choice in choices})

    return weighed


def _fourth_downs(now: Position, football: FootballModel) -> tuple[Position, list[int]]:
    """The snap to weigh, and its distances. They share a clock and a line to gain."""
    used_s, distances = football.play_time.used_s, [now.distance]
    snap = _after(now, used_s(now))
    marker = now.yards_to_goal - now.distance
    if now.down == 3:
        failures = (snap.but(pace=pace) for pace in (Pace.INCOMPLETE, Pace.RUNNING))
        snap = _after(snap, sum(map(used_s, failures)) / 2)
        distances = sorted({*range(1, min(PREVIEWED_YARDS, 99 - marker) + 1), now.distance})
    return snap.but(down=4, distance=distances[0], yards_to_goal=marker + distances[0]), distances


def _after(now: Position, used_s: float) -> Position:
    clock_s = max(now.clock_s - used_s, min(now.clock_s, _LAST_SNAP_S))
    return now.but(clock_s=clock_s, pace=Pace.NONE)


def _outcomes(snap: Position, ahead: Lookahead) -> Callable[[], NDArray[Any]]:
    ended = snap.but(pace=Pace.POSSESSION_ENDED)
    punted, stopped = ahead.punting(snap), ahead.losing_the_ball(ended)
    touchdown = ahead.chances(rules.touchdown(ended))
    kicked = ahead.against(rules.kicking_off(ended, 3))
    return lambda: np.concatenate([punted(), stopped(), [touchdown(), kicked()]])


@lru_cache(maxsize=16)
def _weights(football: FootballModel, season: int, overtime: int) -> NDArray[np.float64]:
    """By yards to goal less one: of a first down by a foul, of a punt, and of a field goal."""
    weights = np.zeros((len(SPOTS), 3, _OUTCOMES))
    after_foul = np.maximum(SPOTS - _TYPICAL_FOUL_YARDS, (SPOTS + 1) // 2)
    weights[:, 0, _KEPT] = football.first_down_by_foul * BETWEEN_KNOTS[after_foul - 1]
    weights[:, 1, _PUNTED] = football.punt_weights
    weights[:, 2, _KICKED] = good = football.kicking.field_goal(season, SPOTS)
    missed = BETWEEN_KNOTS[rules.missed_kick_spot(SPOTS, overtime) - 1]
    weights[:, 2, _STOPPED] = (1 - good[:, None]) * missed
    return weights


@cache
def _by_end(marker: int) -> NDArray[np.float64]:
    """By the yards to goal at which a play ends: a touchdown, a first down, or short of one."""
    weights = np.zeros((len(SPOTS) + 1, _OUTCOMES))
    weights[0, _TOUCHDOWN] = 1
    weights[1 : marker + 1, _KEPT] = BETWEEN_KNOTS[:marker]
    weights[marker + 1 :, _STOPPED] = BETWEEN_KNOTS[::-1][marker:]
    return weights
