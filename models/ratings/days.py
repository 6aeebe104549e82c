"""Dates as whole days since 1970, and the days that a season can span."""

from datetime import date, timedelta

_EPOCH = date(1970, 1, 1)
_A_TUESDAY = 5
# No game of a season is played before the first of this month.
_OPENING_MONTH = {"nfl": 7, "cfb": 7, "nrl": 1}


def day_of(text: str) -> int:
    """Of YYYY-MM-DD. Raises ValueError if there is no such day."""
    return (date.fromisoformat(text) - _EPOCH).days


def date_of(day: int) -> str:
    return (_EPOCH + timedelta(day)).isoformat()


def week_of(day: int) -> int:
    """Weeks run from Tuesday to Monday, which keeps a round together in every league."""
    return (day - _A_TUESDAY) // 7


def opening_day(league: str, season: int) -> int:
    return (date(season, _OPENING_MONTH[league], 1) - _EPOCH).days


def season_of(league: str, day: int) -> int:
    when = _EPOCH + timedelta(day)
    return when.year - (when.month < _OPENING_MONTH[league])
