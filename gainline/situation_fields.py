"""A situation's words and clock as people write them, in any sport."""

import re
import unicodedata
from typing import Any, Literal, get_args

import msgspec

from engine.events import Side
from engine.wire import LEAGUES

TypedPhase = Literal["scrimmage", "kickoff", "try", "toss"]

# Left out, these default to the start of a game. A blank in a column of them is a mistake.
_NEVER_UNKNOWN = ("phase", "period", "clock", "clock_s", "possession", "home_score", "away_score")
_CHOICES = {
    "phase": get_args(TypedPhase),
    "league": LEAGUES,
    "possession": get_args(Side),
    "opening_receiver": get_args(Side),
}
_CLOCK = re.compile(r"(\d{0,2})(?::([0-5]\d))(?::([0-5]\d))?")


def given_fields(fields: dict[str, Any], longest_clock_min: int) -> dict[str, Any]:
    """Those that are not blank, with the words and the clock read."""
    given = {name: value for name, value in fields.items() if value is not None}
    if blank := [name for name in _NEVER_UNKNOWN if name in fields and name not in given]:
        raise msgspec.ValidationError(f"`{blank[0]}` is blank")
    for name in given.keys() & _CHOICES.keys():
        given[name] = _choice(name, given[name])
    if "clock" in given:
        given["clock_s"] = _clock_s(given.pop("clock"), longest_clock_min)
    scored = any(str(given.get(name, 0)) != "0" for name in ("home_score", "away_score"))
    has_no_clock = given.get("league") == "cfb" and "overtime_possession" in given
    if scored and not {"period", *(() if has_no_clock else ("clock_s",))} <= given.keys():
        raise msgspec.ValidationError("a score means little without `period` and `clock`")
    return given


def _choice(name: str, text: str) -> str:
    word, choices = unicodedata.normalize("NFKC", text).lower(), _CHOICES[name]
    if word not in choices:
        raise msgspec.ValidationError(f"`{name}` is {text[:20]!r}: write {' or '.join(choices)}")
    return word


def _clock_s(text: str, longest_min: int) -> int:
    if text.isdecimal():
        return int(text)
    if not (match := _CLOCK.fullmatch(text)):
        raise msgspec.ValidationError(
            f"`clock` is {text[:20]!r}: write it as M:SS, or whole seconds"
        )
    first, second, third = (int(part or 0) for part in match.groups())
    # A spreadsheet saves 2:30 as 02:30:00 if it takes it for hours, and as 00:02:30 if not.
    if match[3] and not first and not third and 0 < second <= longest_min:
        raise msgspec.ValidationError(
            f"`clock` {text} may be 0:{second:02d} or {second}:00: give seconds in `clock_s`"
        )
    if third and first:
        raise msgspec.ValidationError(f"`clock` {text} is longer than a period")
    return 60 * second + third if third else 60 * first + second
