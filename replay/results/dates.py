"""A column of dates, however a spreadsheet has spelt them."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import polars as pl

from models.ratings.days import day_of
from replay.files import InputError, Report
from streams.game_dates import first_date

_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+")
_TIME_OR_ORDINAL = re.compile(r"\s\d{1,2}:\d\d.*$|(?<=\d)(st|nd|rd|th)\b")
_YEARS = ("%Y", "%y")
_PLAIN = [
    *(f"%d {month} {year}" for month in ("%b", "%B") for year in _YEARS),
    *(f"{month} %d {year}" for month in ("%b", "%B") for year in _YEARS),
    "%Y %m %d",
]
_DAY_FIRST, _MONTH_FIRST = ([f"{order} {year}" for year in _YEARS] for order in ("%d %m", "%m %d"))
# A spreadsheet counts days from the end of 1899.
_SERIAL = re.compile(r"([2-7]\d{4})([.,]\d+)?")
_SERIAL_OF_1970 = 25_569


def days_of(cells: pl.Series, path: Path, report: Report) -> pl.Series:
    """Days since 1970. Whether the day or the month comes first is settled for the whole column."""
    written: list[str] = cells.drop_nulls().unique(maintain_order=True).to_list()
    days = {cell: day for cell in written if (day := _plain_day(cell)) is not None}
    rest = [cell for cell in written if cell not in days]
    day_first, month_first = (
        {cell: day for cell in rest if (day := _day(cell, formats)) is not None}
        for formats in (_DAY_FIRST, _MONTH_FIRST)
    )
    if len(day_first) == len(month_first) and day_first != month_first:
        example = next(cell for cell in rest if day_first.get(cell) != month_first.get(cell))
        raise InputError(
            f"{path}: the date {example!r} could have its day or its month first. "
            "Write dates as YYYY-MM-DD"
        )
    days |= day_first if len(day_first) > len(month_first) else month_first
    if unread := [cell for cell in rest if cell not in days]:
        more = f", nor are {len(unread) - 1:,} more" * (len(unread) > 1)
        report(f"{path}: {unread[0][:40]!r} is not a date{more}. Write dates as YYYY-MM-DD")
    return cells.replace_strict(days, default=None, return_dtype=pl.Int64).cast(pl.Int64)


def _plain_day(cell: str) -> int | None:
    if serial := _SERIAL.fullmatch(cell):
        return int(serial[1]) - _SERIAL_OF_1970
    return day_of(date) if (date := first_date(cell)) else _day(cell, _PLAIN)


def _day(cell: str, formats: list[str]) -> int | None:
    text = _TIME_OR_ORDINAL.sub("", _WEEKDAY.sub("", cell.lower())).replace("sept ", "sep ")
    words = " ".join(re.findall(r"\w+", text))
    for each in formats:
        with suppress(ValueError):
            return day_of(datetime.strptime(words, each).date().isoformat())
    return None
