"""From a table's rows to a match's plays, with the scores that only show as jumps put back in."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Any

import msgspec
from msgspec.structs import replace

from engine.events import Side
from engine.rugby.events import RugbyKind, RugbyPlay
from engine.rugby.rules import elapsed_s, period_length_s
from models.rugby.scenes import GOAL_POINTS, TRY_POINTS
from replay.files import InputError, Report

_TIME = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?(?:[.,]\d+)?")
# More than this between two rows is a gap in the file, not a try or two.
_MOST_POINTS_IMPLIED = 12


def clocks_left_s(
    times: Sequence[str | None], periods: Sequence[int | None], report: Report
) -> list[float | None]:
    """From the time played, in each period or in the match.

    A spreadsheet saves 38:24 as 38:24:00 if it takes it for hours, and as 00:38:24 if not.
    """
    found = [_TIME.fullmatch(time or "") for time in times]
    if unread := [time for time, each in zip(times, found, strict=True) if time and not each]:
        problem = f"the time {unread[0][:20]!r} is not minutes and seconds, such as 38:24"
        if len(unread) > len(times) // 10:
            raise InputError(problem)
        report(problem)
    has_hours = any(each and each[3] not in (None, "00") for each in found)
    played: dict[int, dict[int, int]] = {}
    for row, (each, period) in enumerate(zip(found, periods, strict=True)):
        if each and period:
            first, second, third = (int(part or 0) for part in each.groups())
            is_hours = has_hours and each[3] and first <= 1
            played_s = 3600 * first + 60 * second + third if is_hours else 60 * first + second
            played.setdefault(period, {})[row] = played_s
    clocks_s: dict[int, float] = {}
    for period, times_s in played.items():
        steps_s = [later - earlier for earlier, later in pairwise(times_s.values())]
        if sum(step_s < 0 for step_s in steps_s) > max(len(steps_s) // 2, 1):
            raise InputError("its times count down: give the time played, or seconds in `clock_s`")
        start_s = elapsed_s(period, period_length_s(period))
        start_s *= median(times_s.values()) > start_s
        for row, played_s in times_s.items():
            clocks_s[row] = min(
                max(start_s + period_length_s(period) - played_s, 0), period_length_s(period)
            )
    return [clocks_s.get(row) for row in range(len(times))]


def checked_play(fields: dict[str, Any], row: int, report: Report) -> RugbyPlay | None:
    try:
        return msgspec.convert({"revision": 0, "order": 0, **fields}, RugbyPlay)
    except msgspec.ValidationError as error:
        report(f"row {row} is left out: {error}")
        return None


def with_implied_plays(plays: Sequence[RugbyPlay], report: Report) -> list[RugbyPlay]:
    """Numbers the plays, and adds each score and end of a period that only the next row shows.

    A score takes the clock of the row before it, since the next row's is not known by then.
    """
    if not plays:
        raise InputError("it has no usable row")
    whole = [plays[0]]
    for play in _each_id_once(plays, report)[1:]:
        last = whole[-1]
        if play.kind in ("tackle", "period_end"):
            whole += _scores(last, play)
        if play.period > last.period and last.kind != "period_end":
            whole.append(_after(whole[-1], f"{last.id}-end", "period_end", clock_s=0))
        whole.append(play)
    return [replace(play, order=order) for order, play in enumerate(whole, 1)]


def _each_id_once(plays: Sequence[RugbyPlay], report: Report) -> list[RugbyPlay]:
    """Drops a row that repeats an id, which would replace the first."""
    first: dict[str, RugbyPlay] = {}
    for play in plays:
        if first.setdefault(play.id, play) != play:
            report(f"a second row with the id {play.id} is left out")
    return list(first.values())


def _scores(last: RugbyPlay, play: RugbyPlay) -> Iterator[RugbyPlay]:
    gained: dict[Side, int] = {
        "home": play.home_score - last.home_score,
        "away": play.away_score - last.away_score,
    }
    if min(gained.values()) < 0 or sum(gained.values()) > _MOST_POINTS_IMPLIED:
        return
    row, count = last.id, 0
    for side in sorted(gained, key=lambda side: side != last.team):
        converting = last.kind == "try" and last.team == side
        for kind, points in _ways_to_score(gained[side], converting):
            score, count = f"{side}_score", count + 1
            total = {score: getattr(last, score) + points}
            last = _after(last, f"{row}-score-{count}", kind, team=side, **total)
            yield last


def _ways_to_score(points: int, converting: bool) -> Iterator[tuple[RugbyKind, int]]:
    """The likeliest: tries first, each converted if the points allow."""
    while points > 0:
        kind: RugbyKind = "field_goal"
        worth = 1
        if converting and points >= GOAL_POINTS and points not in (TRY_POINTS, TRY_POINTS + 1):
            kind, worth = "conversion", GOAL_POINTS
        elif points >= TRY_POINTS:
            kind, worth = "try", TRY_POINTS
        elif points >= GOAL_POINTS:
            kind, worth = "penalty_goal", GOAL_POINTS
        yield kind, worth
        points, converting = points - worth, kind == "try"


def _after(last: RugbyPlay, play_id: str, kind: RugbyKind, **fields: Any) -> RugbyPlay:
    blank = dict.fromkeys(("team", "tackle", "x", "y", "set", "text"))
    return replace(last, id=play_id[-64:], kind=kind, **blank | fields)
