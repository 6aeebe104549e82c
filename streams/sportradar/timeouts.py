"""Timeouts left, which Sportradar states only in the text of the row that uses one."""

import re

from engine.events import Side
from engine.rules import REGULATION_PERIODS, TIMEOUTS_PER_HALF, half_of
from streams.sportradar.shapes import Entry, Summary
from streams.sportradar.teams import side_named, side_of

_NUMBER = re.compile(r"timeout #(\d)", re.IGNORECASE)
_CALLER = re.compile(r"timeout (?:#\d )?(?:by )?([^,{(]{1,40}?)(?: at \d|[,{(]|\.? *$|\. )", re.I)
_CHALLENGER = re.compile(r"(?:^|\. )([^.]{1,40}) challenged")
_UNCHARGED = re.compile(r"two.minute|official|injury|\btv\b|media", re.IGNORECASE)


class Timeouts:
    """Is shown a game's rows in order. A count is None while it cannot be known."""

    def __init__(self, summary: Summary, in_overtime: int | None) -> None:
        self._summary, self._in_overtime = summary, in_overtime
        self._half: int | None = None
        self._allowed: int | None = None
        self.left: dict[Side, int | None] = {}

    def enter(self, period: int) -> None:
        if half_of(period) != self._half:
            self._half = half_of(period)
            self._allowed = self._in_overtime if period > REGULATION_PERIODS else TIMEOUTS_PER_HALF
            self.left = {"home": self._allowed, "away": self._allowed}

    def charge(self, entry: Entry, text: str) -> bool:
        """Takes off the timeout that the row uses, and says whether it uses one."""
        number = _NUMBER.search(text)
        teams = [stat.team for stat in entry.statistics or () if stat.stat_type == "timeout"]
        called = entry.event_type == "timeout" and not _UNCHARGED.search(text)
        if not (number or teams or called):
            return False
        names = [*_CALLER.findall(text), *_CHALLENGER.findall(text)]
        sides = [side_of(team, self._summary) for team in teams]
        sides += [side_named(name, self._summary) for name in names]
        side = next(filter(None, sides), None)
        if side is None or self._allowed is None:
            self.left = {"home": None, "away": None}
        elif number:
            self.left[side] = max(self._allowed - int(number[1]), 0)
        elif left := self.left[side]:
            self.left[side] = left - 1
        return True
