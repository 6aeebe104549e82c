"""A game's date and week as a feed or a file gives them. One that is in doubt is left unknown."""

import re
from datetime import date

_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d)\2(\d\d)(?:\d\d$|$|[T ])")
_LAST_WEEK = 40


def first_date(*cells: str | None) -> str | None:
    """From a date or a time with the year first, or from an NFL game id such as 2017090700."""
    for cell in cells:
        if found := _YEAR_FIRST.match(cell or ""):
            try:
                return date(*map(int, found.group(1, 3, 4))).isoformat()
            except ValueError:
                continue
    return None


def possible_week(week: int | None) -> int | None:
    return week if week is not None and 0 <= week <= _LAST_WEEK else None
