"""Go, punt or kick, and one point or two: each choice's outcomes, weighed by win probability."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models import position as rules
from models.football import GAINS, FootballModel
from models.lookahead import NEAREST_PUNT_YARDS_TO_GOAL, Choice, Lookahead, Option, is_over
from models.position import SCRIMMAGE, TRY, Pace, Position
from models.run_forecast import RunModel

Options = dict[Choice, Option]

# A third down looks ahead to fourth downs of up to this distance, and to one with no gain.
PREVIEWED_YARDS = 10
_LEAST_KICK_CHANCE = 0.01
_TYPICAL_FOUL_YARDS = 10
# With the clock running and no timeout, one snap cannot follow another sooner than this.
_HURRIED_SNAP_S = 9
# Otherwise a side that must snap again finds a way to, with about this much left.
_LAST_SNAP_S = 3


class FourthDown(NamedTuple):
    distance: int
    yards_to_goal: int
    options: Options


class Advice(NamedTuple):
    """`options` on a fourth down or a try; on a third down, `previews`."""

    options: Options
    previews: Sequence[FourthDown] = ()


def calls_for_advice(now: Position) -> bool:
    if now.stage != TRY and (now.stage != SCRIMMAGE or now.down < 3):
        return False
    runs_out = now.pace == Pace.RUNNING and now.timeouts == 0 and now.clock_s <= _HURRIED_SNAP_S
    return not ((runs_out and rules.ends_on_clock(now)) or is_over(now))


def advise(positions: Sequence[Position], football: FootballModel, runs: RunModel) -> list[Advice]:
    ahead = football.lookahead()
    fourth_downs = [_fourth_downs(now, football) for now in positions]
    snaps = [snap for each in fourth_downs for snap in each]
    gains = iter(_gains(snaps, football, runs) if snaps else ())
    pending = [
        _weigh(each, np.array([next(gains) for _ in each]), ahead, football)
        if each
        else _weigh_try(now, ahead)
        for now, each in zip(positions, fourth_downs, strict=True)
    ]
    ahead.answer()
    return [
        Advice({}, weighed()) if now.down == 3 else Advice(weighed()[0].options)
        for now, weighed in zip(positions, pending, strict=True)
    ]


def _fourth_downs(now: Position, football: FootballModel) -> list[Position]:
    """The snaps to weigh. They share a clock and a line to gain."""
    if now.stage == TRY:
        return []
    used_s, distances = football.play_time.used_s, [now.distance]
    snap = _after(now, used_s(now))
    marker = now.yards_to_goal - now.distance
    if now.down == 3:
        failures = (snap.but(pace=pace) for pace in (Pace.INCOMPLETE, Pace.RUNNING))
        snap = _after(snap, sum(map(used_s, failures)) / 2)
        distances = sorted({*range(1, min(PREVIEWED_YARDS, 99 - marker) + 1), now.distance})
    return [snap.but(down=4, distance=each, yards_to_goal=marker + each) for each in distances]


def _after(now: Position, used_s: float) -> Position:
    clock_s = max(now.clock_s - used_s, min(now.clock_s, _LAST_SNAP_S))
    return now.but(clock_s=clock_s, pace=Pace.NONE)


def _gains(snaps: Sequence[Position], football: FootballModel, runs: RunModel) -> NDArray[Any]:
    """The network's gain, pooled with the skew-t's where a side is likely to run.

    Both are a third down's. Where sides seldom go for it, a fourth down's is that of fake kicks.
    """
    distance, spot = np.array([(snap.distance, snap.yards_to_goal) for snap in snaps]).T
    weight = football.run_weight[np.minimum(distance, len(football.run_weight)) - 1, None]
    by_running = runs.on_third_down(distance, spot, GAINS)
    gains: NDArray[Any] = (1 - weight) * football.gains(
        [snap.but(down=3) for snap in snaps]
    ) + weight * by_running
    return gains


def _weigh_try(now: Position, ahead: Lookahead) -> Callable[[], list[FourthDown]]:
    options = ahead.try_options(now)
    return lambda: [FourthDown(0, 0, options())]


def _weigh(
    snaps: Sequence[Position], gains: NDArray[Any], ahead: Lookahead, football: FootballModel
) -> Callable[[], list[FourthDown]]:
    now, kicking = snaps[0], football.kicking
    ended = now.but(pace=Pace.POSSESSION_ENDED)
    converted = ahead.keeping_the_ball(now.but(pace=Pace.RUNNING))
    stopped, punted = ahead.losing_the_ball(ended), ahead.punting(now, converted)
    touchdown = ahead.chances(rules.touchdown(ended))
    kicked = ahead.against(rules.kicking_off(ended, 3))
    distance, spot = np.array([(snap.distance, snap.yards_to_goal) for snap in snaps]).T

    def weighed() -> list[FourthDown]:
        kept, lost = converted(), stopped()
        # By the yards to goal at which the play ends: a touchdown, a first down, or short of one.
        marker = spot[0] - distance[0]
        by_spot = np.concatenate([[touchdown()], kept[:marker], lost[::-1][marker:]])
        ends = np.minimum(np.maximum(spot[:, None] - GAINS, 0), 99)
        foul = football.first_down_by_foul
        go = (1 - foul) * (gains[:, None] @ by_spot[ends])[:, 0]
        go += foul * kept[np.maximum(spot - _TYPICAL_FOUL_YARDS, (spot + 1) // 2) - 1]
        converts = foul + (1 - foul) * (gains * (ends <= marker)).sum(axis=1)

        good = kicking.field_goal(now.season, spot)
        missed = lost[rules.missed_kick_spot(spot, now.overtime) - 1]
        field_goal = good[:, None] * kicked() + (1 - good[:, None]) * missed

        downs, may_punt = [], rules.may_punt(now)
        columns = (each.tolist() for each in (go, converts, punted(spot), field_goal, good))
        for snap, if_go, converted_share, if_punt, if_kick, made in zip(
            snaps, *columns, strict=True
        ):
            options: Options = {"go": Option(if_go, converted_share)}
            if may_punt and snap.yards_to_goal >= NEAREST_PUNT_YARDS_TO_GOAL:
                options["punt"] = Option(if_punt, None)
            if made >= _LEAST_KICK_CHANCE:
                options["field_goal"] = Option(if_kick, made)
            downs.append(FourthDown(snap.distance, snap.yards_to_goal, options))
        return downs

    return weighed
