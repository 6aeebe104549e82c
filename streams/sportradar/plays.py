"""Sportradar's entries as plays. A play is read from itself and the rows before it, never after."""

import math
import re
from collections.abc import Iterable
from typing import Any

import msgspec

from engine.events import PHASE_OF_KIND, Phase, Play, PlayKind, Side, opponent
from engine.rules import PERIOD_S, REGULATION_PERIODS, rules_for
from models.position import PUNT_TOUCHBACK_YARDS_TO_GOAL
from streams.documents import Report
from streams.sportradar.shapes import Entry, Spot, Statistic, Summary
from streams.sportradar.teams import side_of
from streams.sportradar.timeouts import Timeouts

Scores = tuple[int, int]
Fields = dict[str, Any]

_KIND_OF_PLAY_TYPE: dict[str, PlayKind] = {
    "rush": "run",
    "pass": "pass",
    "punt": "punt",
    "field_goal": "field_goal",
    "kickoff": "kickoff",
    "free_kick": "kickoff",
    "extra_point": "extra_point",
    "conversion": "two_point",
    "penalty": "penalty",
}
_POINTS_OF_KIND = {"field_goal": 3, "extra_point": 1, "two_point": 2}
_CLOCK = re.compile(r"(\d{0,2}):([0-5]\d)")
_OUT_OF_BOUNDS = re.compile(r"(pushed|ran) (ob|out of bounds)")
_TOUCHBACK_SPOT = re.compile(r"touchback to the \w+ (\d\d)")
# Tries and kickoffs both have down 0, so a foul before one is placed by its spot.
_FARTHEST_TRY_YARDS = 40
# From this season an NFL kickoff has two touchback spots.
_LANDING_ZONE_SEASON = 2024
_LONGEST_TEXT = 2000


class _OddEntryError(Exception):
    """One entry cannot be made into a play."""


def plays_of(
    entries: Iterable[Entry], summary: Summary, league: str, report: Report
) -> list[tuple[Entry, Play]]:
    reader = _Reader(summary, league)
    plays = []
    for entry in sorted(entries, key=lambda entry: (_period(entry), _order(entry), entry.id)):
        try:
            if play := reader.read(entry):
                plays.append((entry, play))
        except (_OddEntryError, msgspec.ValidationError) as error:
            report(f"play {entry.id[:64]!r} is left out: {error}")
    return plays


class _Reader:
    def __init__(self, summary: Summary, league: str) -> None:
        self._summary, self._college = summary, league == "cfb"
        self._rules = rules_for(league, summary.season.year, summary.season.type == "PST")
        self._timeouts = Timeouts(summary, None if self._college else self._rules.overtime_timeouts)
        # College coverage varies: a feed that lists no timeouts must not read 3 all game.
        self._lists_timeouts = not self._college
        self._scores: Scores = (0, 0)

    def read(self, entry: Entry) -> Play | None:
        """None for a row that is no part of the game, such as a comment."""
        is_snap = entry.type == "play" or entry.play_type is not None
        if not is_snap and entry.event_type not in ("timeout", "period_end"):
            return None
        period, text = _period(entry), (entry.description or "")[:_LONGEST_TEXT]
        if not period or _order(entry) == math.inf:
            raise _OddEntryError("it has no period or no sequence")
        self._timeouts.enter(period)
        timeouts = dict(self._timeouts.left)
        charged = self._timeouts.charge(entry, text)
        clock_s = _clock_s(entry)
        if is_snap:
            fields = self._snap(entry, text)
        elif entry.event_type == "period_end":
            fields, clock_s = {"kind": "period_end", "after": _score(self._scores)}, 0
        elif charged:
            fields = {"kind": "timeout", "after": _score(self._scores)}
            timeouts = self._timeouts.left
        else:
            return None
        fields.update(id=entry.id, revision=0, order=entry.sequence, period=period)
        fields.update(clock_s=None if self._untimed(entry) else clock_s, text=text or None)
        self._lists_timeouts |= charged
        if self._lists_timeouts:
            fields.update(home_timeouts=timeouts["home"], away_timeouts=timeouts["away"])
        play = msgspec.convert(fields, Play)
        assert play.after is not None
        self._scores = play.after.home_score, play.after.away_score
        return play

    def _untimed(self, entry: Entry) -> bool:
        return self._college and _period(entry) > REGULATION_PERIODS

    def _snap(self, entry: Entry, text: str) -> Fields:
        start, end = entry.start_situation or Spot(), entry.end_situation or Spot()
        side = side_of(start.possession, self._summary)
        if side is None:
            raise _OddEntryError("neither side has the ball")
        if entry.home_points is None or entry.away_points is None:
            raise _OddEntryError("it has no score")
        # The text of a reversed play tells the first ruling too.
        ruling = re.split("reversed|overturned", text.lower())[-1]
        categories = {detail.category for detail in entry.details or ()}
        under_review = entry.official is False or "review_pending" in categories
        statistics = [
            stat for stat in entry.statistics or () if not (under_review or stat.nullified)
        ]
        kind = _KIND_OF_PLAY_TYPE.get(entry.play_type or "", "other")
        phase = PHASE_OF_KIND.get(kind) or self._phase(start, side, kind)
        if "no_play" in categories or ("no play" in ruling and "penalty" in ruling):
            kind = "penalty"
        elif phase == "try" and kind in ("run", "pass"):
            kind = "two_point"
        elif kind == "run" and ("kneel" in ruling or any(stat.kneel_down for stat in statistics)):
            kind = "kneel"
        elif kind == "pass" and "spike" in ruling:
            kind = "spike"
        lost = sum((stat.interception or 0) + (stat.lost or 0) for stat in statistics)
        after = entry.home_points, entry.away_points
        before = self._before(entry, after, kind, phase, side, lost, ruling)
        fields: Fields = {
            "kind": kind,
            "before": _score(before) | self._ball(start, phase),
            "after": _score(after),
            "under_review": under_review,
        }
        holder = side_of(end.possession, self._summary)
        if phase == "try" or before != after:
            # Only a kickoff's spot is news here. That of a try gives away whether it is a kick.
            touchdown = max(after[0] - before[0], after[1] - before[1]) == 6
            far = (self._yards_to_goal(end, holder) or 0) > _FARTHEST_TRY_YARDS
            if far and not (end.down or touchdown or self._untimed(entry)):
                fields["after"] |= self._ball(end, "kickoff")
        elif end.down and holder and (holder == side or not self._untimed(entry)):
            fields["after"] |= self._ball(end, "scrimmage")
            if fields["after"]["yards_to_goal"] is None and "touchback" in ruling:
                fields["after"]["yards_to_goal"] = self._touchback(kind, ruling)
        elif phase == "kickoff" and kind == "penalty":
            fields["after"] |= self._ball(end, "kickoff")
        if kind != "penalty" and phase != "try" and not under_review:
            kept = kind == "kickoff" and holder == side and bool(end.down) and before == after
            fields["turnover"] = bool(lost) or (kept and end != start)
        if kind in ("run", "pass", "kneel", "spike") and not under_review:
            fields["yards"] = _yards(statistics)
            fields["clock_stopped"] = (
                kind == "spike" or "incomplete" in ruling or bool(_OUT_OF_BOUNDS.search(ruling))
            )
        return fields

    def _before(
        self,
        entry: Entry,
        after: Scores,
        kind: PlayKind,
        phase: Phase,
        side: Side,
        balls_lost: int,
        ruling: str,
    ) -> Scores:
        """The feed states only the score after. Points of a missing play are not this one's."""
        end = entry.end_situation
        least, most = sorted((after[0] - self._scores[0], after[1] - self._scores[1]))
        possible = (1, 2) if phase == "try" else (2, 3, 6) if kind == "field_goal" else (2, 6)
        claimed = entry.scoring_play or "touchdown" in ruling or "safety" in ruling
        if least == 0 and most in possible and (claimed or not (end and end.down)):
            return self._scores
        if not entry.scoring_play or after == self._scores:
            return after
        kicked = kind in ("punt", "kickoff", "field_goal")
        if "touchdown" in ruling and phase != "try":
            points, defence = 6, (kicked + balls_lost) % 2 == 1
        elif "safety" in ruling and phase != "try":
            points, defence = 2, kind != "kickoff"
        else:
            points, defence = _POINTS_OF_KIND.get(kind, 0), False
        home = (opponent(side) if defence else side) == "home"
        before = (after[0] - points, after[1]) if home else (after[0], after[1] - points)
        return before if min(before) >= 0 else after

    def _phase(self, start: Spot, side: Side, kind: PlayKind) -> Phase:
        spot = self._yards_to_goal(start, side)
        if start.down != 0 or spot is None or kind in ("punt", "field_goal"):
            return "scrimmage"
        if spot <= _FARTHEST_TRY_YARDS:
            return "try"
        return "kickoff" if kind in ("penalty", "other") else "scrimmage"

    def _ball(self, spot: Spot, phase: Phase) -> Fields:
        side = side_of(spot.possession, self._summary)
        ball: Fields = {"phase": phase, "possession": side}
        if phase != "try":
            ball["yards_to_goal"] = self._yards_to_goal(spot, side)
        if phase == "scrimmage":
            ball.update(down=_within(spot.down, 4), distance=_within(spot.yfd, 99))
        return ball

    def _yards_to_goal(self, spot: Spot, side: Side | None) -> int | None:
        yardline = spot.location.yardline if spot.location else None
        half = side_of(spot.location, self._summary)
        if yardline is None or side is None or (half is None and yardline != 50):
            return None
        return _within(100 - yardline if half == side else yardline, 99)

    def _touchback(self, kind: PlayKind, ruling: str) -> int | None:
        """The feed ends a touchback at yard line 0. None where the rules leave the spot open."""
        if "penalty" in ruling:
            return None
        if stated := _TOUCHBACK_SPOT.search(ruling):
            return _within(100 - int(stated[1]), 99)
        if kind != "kickoff":
            return PUNT_TOUCHBACK_YARDS_TO_GOAL
        one_spot = self._college or self._summary.season.year < _LANDING_ZONE_SEASON
        return self._rules.touchback_yards_to_goal if one_spot else None


def _period(entry: Entry) -> int:
    return (entry.period and entry.period.ordinal) or 0


def _order(entry: Entry) -> float:
    known = entry.sequence is not None and math.isfinite(entry.sequence)
    return (entry.sequence or 0) if known else math.inf


def _clock_s(entry: Entry) -> int | None:
    clock = (entry.start_situation and entry.start_situation.clock) or entry.clock
    if not (match := _CLOCK.fullmatch(clock or "")):
        return None
    clock_s = int(match[1] or 0) * 60 + int(match[2])
    return clock_s if clock_s <= PERIOD_S else None


def _yards(statistics: list[Statistic]) -> int | None:
    gains = [
        stat.sack_yards if stat.sack else stat.yards or 0
        for stat in statistics
        if stat.stat_type in ("rush", "pass")
    ]
    total = sum(gain or 0 for gain in gains)
    return round(total) if gains and None not in gains and abs(total) < 100 else None


def _within(value: int | None, most: int) -> int | None:
    return value if value is not None and 1 <= value <= most else None


def _score(scores: Scores) -> Fields:
    return {"home_score": scores[0], "away_score": scores[1]}
