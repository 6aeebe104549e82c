"""Counts each side's timeouts, from the rows that charge one and from lost challenges."""

import re

from engine.events import Side
from engine.rules import REGULATION_PERIODS, TIMEOUTS_PER_HALF, half_of
from streams.documents import Report
from streams.espn.shapes import Row
from streams.espn.sides import Sides

_CALLED = re.compile(r"timeout (?:#([0-9]) by )?(.*?)(?:,? clock| at [0-9:]|\.?$)", re.IGNORECASE)
_CHALLENGED = " challenged the "
_CHARGED = re.compile(r"\(Timeout #([0-9])")


class Timeouts:
    def __init__(self, sides: Sides, per_overtime: int, report: Report) -> None:
        self._sides, self._per_overtime, self._report = sides, per_overtime, report
        # Some college feeds list no timeouts, so a count waits for the first.
        self._listed = not sides.college
        self._span = (0, 0)
        self._left: dict[Side, int | None] = {}
        self._charges: dict[Side, int] = {}
        self._allowed = TIMEOUTS_PER_HALF

    def left(self, side: Side) -> int | None:
        return self._left[side] if self._listed else None

    def enter(self, period: int) -> None:
        overtime = period > REGULATION_PERIODS
        # Playoff overtimes have halves of their own.
        span = half_of(period), (period - 1) // 2
        if span != self._span:
            self._span = span
            self._allowed = self._per_overtime if overtime else TIMEOUTS_PER_HALF
            left = None if overtime and self._sides.college else self._allowed
            self._left, self._charges = {"home": left, "away": left}, {"home": 0, "away": 0}

    def call(self, row: Row) -> bool:
        """False if no team called it."""
        called = _CALLED.match((row.text or "")[:200].strip())
        name = called[2] if called else ""
        if not name or name.lower().startswith(("at ", "other", "official", "media", "tv")):
            return False
        self._charge(row, name, int(called[1]) if called and called[1] else None)
        return True

    def settle_challenge(self, row: Row) -> None:
        if row.text and _CHALLENGED in row.text:
            play, _, review = row.text.rpartition(_CHALLENGED)
            if charged := _CHARGED.search(review):
                self._charge(row, re.split(r"[.)\]\n]", play[-64:])[-1], int(charged[1]))

    def _charge(self, row: Row, name: str, number: int | None) -> None:
        self._listed = True
        side = self._sides.named(name)
        if side is None:
            self._report(f"play {row.id}: a timeout by {name[:40]!r}, which is neither team")
            self._left = {"home": None, "away": None}
            return
        self._charges[side] += 1
        left = self._left[side]
        if number is None:
            self._left[side] = left - 1 if left else None
        elif max(number, self._charges[side]) <= self._allowed + 1:
            # One too many is real: an injury late in the half.
            self._left[side] = max(self._allowed - number, 0)
        else:
            self._left[side] = None
