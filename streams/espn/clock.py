"""The clock at each snap, and each row's place in the game."""

import re

from engine.events import MARKER_KINDS, PlayKind
from engine.rules import PERIOD_S, REGULATION_PERIODS
from streams.espn.shapes import Row

_CLOCK = re.compile(r"([0-9]{1,2}):([0-5][0-9])")
_ORDERS_PER_PERIOD = 1000
_ORDER_STEP = 2**-10
_KICK_S = 4
_SHORTEST_TOUCHDOWN_S = 4
_RUNNER_YARDS_PER_S = 10
# A college row with no clock reads 0:00. No single play comes to that from further out.
_LONGEST_PLAY_TO_ZERO_S = 45


class GameClock:
    def __init__(self, college: bool, overtime_s: int) -> None:
        self._college, self._overtime_s = college, overtime_s
        self._period = 0
        self._latest_s = PERIOD_S
        self._order = 0.0

    def at_snap(self, row: Row, kind: PlayKind, scored: bool) -> int | None:
        period = row.period.number
        if period != self._period:
            self._period = period
            self._latest_s = self._overtime_s if period > REGULATION_PERIODS else PERIOD_S
        if self._college and period > REGULATION_PERIODS:
            return None
        stated_s = 0 if kind == "period_end" else _stated_s(row)
        if stated_s is None or kind == "period_end":
            return stated_s
        earlier_s = self._latest_s
        if self._college and stated_s == 0 and earlier_s > _LONGEST_PLAY_TO_ZERO_S and not scored:
            return None
        self._latest_s = stated_s
        if not scored or kind in MARKER_KINDS or kind in ("extra_point", "two_point"):
            return stated_s
        # A scoring row has the clock at the whistle.
        return max(stated_s, min(stated_s + _duration_s(row, kind), earlier_s))

    def order(self, period: int, clock_s: int | None, closes: bool) -> float:
        """Game time, raised where needed to follow the row before.

        So a row that is inserted moves only those that share its clock.
        """
        start = period * _ORDERS_PER_PERIOD
        if closes:
            # The row that ends the game is sometimes listed before the last snaps.
            return max(start + _ORDERS_PER_PERIOD - 1.0, self._order + _ORDER_STEP)
        by_clock = start + (0 if clock_s is None else PERIOD_S - clock_s)
        self._order = max(float(by_clock), self._order + _ORDER_STEP)
        return self._order


def _stated_s(row: Row) -> int | None:
    shown = _CLOCK.fullmatch(row.clock.display_value or "") if row.clock else None
    if shown is None:
        return None
    seconds = int(shown[1]) * 60 + int(shown[2])
    return seconds if seconds <= PERIOD_S else None


def _duration_s(row: Row, kind: PlayKind) -> int:
    if kind == "field_goal":
        return _KICK_S
    return _SHORTEST_TOUCHDOWN_S + round(min(abs(row.stat_yardage or 0), 110) / _RUNNER_YARDS_PER_S)
