"""The clock at each snap, and each row's place in the game.

An NFL row has the clock at the snap, unless it scores. A college feed keeps its clock in one of two
ways. Either every play from scrimmage has the clock at its end, or only scores and field goal
attempts do, and the rest repeat the clock of the drive's start or of the latest timeout.
"""

import re
from typing import NamedTuple

from engine.events import MARKER_KINDS, PlayKind, Side
from engine.rules import PERIOD_S, REGULATION_PERIODS
from streams.espn.kinds import CARRIES
from streams.espn.shapes import Row

_CLOCK = re.compile(r"([0-9]{1,2}):([0-5][0-9])")
_ORDERS_PER_PERIOD = 1000
_ORDER_STEP = 2**-10
_KICK_S = 4
_PUNT_S = 9
_SHORTEST_PLAY_S = 4
_RUNNER_YARDS_PER_S = 10
# A college scorer notes a clock that is still running some seconds after the whistle.
_LATE_NOTE_S = 4
# A college row with no clock reads 0:00. No single play comes to that from further out.
_LONGEST_PLAY_S = 45


class Timed(NamedTuple):
    """What a row tells of the clock."""

    period: int
    stated_s: int | None
    kind: PlayKind
    side: Side | None = None
    yards: int | None = None
    scored: bool = False
    # An incomplete pass or a change of possession: the clock stands until the next snap.
    stops: bool = False


class GameClock:
    def __init__(self, college: bool, overtime_s: int) -> None:
        self._college, self._overtime_s = college, overtime_s
        self._latest = Timed(0, None, "period_end")
        self._latest_s = PERIOD_S
        self._every_play_timed = False
        self._order = 0.0

    def at_snap(self, row: Timed) -> int | None:
        if row.period != self._latest.period:
            self._latest = Timed(row.period, None, "period_end")
            self._latest_s = self._overtime_s if row.period > REGULATION_PERIODS else PERIOD_S
        if self._college and row.period > REGULATION_PERIODS:
            return None
        if row.kind == "period_end":
            return 0
        earlier, earlier_s, stated_s = self._latest, self._latest_s, row.stated_s
        blank = self._college and stated_s == 0 and earlier_s > _LONGEST_PLAY_S and not row.scored
        if stated_s is None or blank or not 0 <= stated_s <= PERIOD_S:
            return None
        self._latest, self._latest_s = row, stated_s
        if self._college and _is_plain(earlier) and _is_plain(row) and earlier.side == row.side:
            self._every_play_timed = stated_s != earlier_s
        if not self._is_at_whistle(row):
            return stated_s
        if self._stood_since(earlier) and 0 <= earlier_s - stated_s <= _LONGEST_PLAY_S:
            return earlier_s
        return max(stated_s, min(stated_s + _duration_s(row), earlier_s))

    def _is_at_whistle(self, row: Timed) -> bool:
        if row.kind in MARKER_KINDS or row.kind in ("extra_point", "two_point"):
            return False
        if row.scored or (self._college and row.kind == "field_goal"):
            return True
        return self._every_play_timed and row.kind != "kickoff"

    def _stood_since(self, earlier: Timed) -> bool:
        """Whether the next snap's clock is this row's, and so needs nothing of its own play."""
        if not self._college:
            return False
        if earlier.kind in MARKER_KINDS or earlier.scored:
            return True
        if earlier.kind == "kickoff":
            # A clock that sticks mostly leaves the return out.
            return not self._every_play_timed
        return earlier.stops and self._is_at_whistle(earlier)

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


def shown_s(row: Row) -> int | None:
    shown = _CLOCK.fullmatch(row.clock.display_value or "") if row.clock else None
    return int(shown[1]) * 60 + int(shown[2]) if shown else None


def _is_plain(row: Timed) -> bool:
    return row.kind in CARRIES and not row.scored


def _duration_s(row: Timed) -> int:
    if row.kind == "field_goal":
        return _KICK_S
    running_s = round(min(abs(row.yards or 0), 110) / _RUNNER_YARDS_PER_S)
    if row.scored:
        return _SHORTEST_PLAY_S + running_s
    if row.kind == "punt":
        return _PUNT_S
    if row.kind not in CARRIES:
        return 0
    return _SHORTEST_PLAY_S + running_s + (0 if row.stops else _LATE_NOTE_S)
