"""From a table of snaps to events, for any source that gives only the situation before each play.

A play's `after` comes from the next row, and takes only what a live feed reports at the whistle:
the score, the side with the ball, the down and the spot. Never its clock or its timeouts.
"""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from engine.events import MARKER_KINDS, MOST_POINTS, Phase, Play, PlayKind, Side
from replay.files import InputError, Report

Scores = tuple[int, int]
# A complete file has the odd play that its columns describe badly, but never this many.
GAPS_OF_A_WHOLE_FILE = 4


class Row(Struct, kw_only=True):
    """One row, in the source's order, with the source's quirks already settled."""

    id: str
    order: float
    kind: PlayKind
    period: int | None
    clock_s: float | None = None
    phase: Phase | None = None
    possession: Side | None = None
    down: int | None = None
    distance: int | None = None
    yards_to_goal: int | None = None
    # Home then away, before the snap, where the row gives them.
    scores: Scores | None = None
    # What the row itself says was scored, for when the next row gives no score.
    points: Scores = (0, 0)
    # Its points are those of a touchdown and of the try.
    includes_try: bool = False
    # Its score is not where the row before left it, which is none of that play's doing.
    follows_gap: bool = False
    home_timeouts: int | None = None
    away_timeouts: int | None = None
    yards: int | None = None
    # None where the source does not say.
    turnover: bool | None = None
    clock_stopped: bool | None = None
    text: str | None = None
    snapped_at_s: float | None = None


def plays_from_rows(
    rows: Sequence[Row], final: Scores | None, report: Report, most_gaps: int = GAPS_OF_A_WHOLE_FILE
) -> list[tuple[Row, Play]]:
    """`final` is the score at the end, if the source reaches the end."""
    following: list[Row | None] = []
    upcoming = None
    for row in reversed(rows):
        following.append(upcoming)
        if row.kind not in MARKER_KINDS:
            upcoming = row
    plays = []
    scores, gaps = (0, 0), 0
    for row, upcoming in zip(rows, reversed(following), strict=True):
        fields = {name: getattr(row, name) for name in _SAME_FIELDS}
        if row.kind in MARKER_KINDS:
            fields["after"] = _situation(scores)
        else:
            scores = _plausible(row.scores) or scores
            fields["before"] = _situation(scores, row)
            by_points = (scores[0] + row.points[0], scores[1] + row.points[1])
            if upcoming and _rows_lie_between(row, upcoming):
                scores, upcoming = by_points, None
                gaps += 1
            else:
                scores = _plausible(upcoming.scores if upcoming else final) or by_points
            fields["after"] = _situation(scores, upcoming if _follows(row, upcoming) else None)
            if row.includes_try:
                fields["after"]["phase"] = "kickoff"
            if row.scores and not _plausible(row.scores):
                report(f"play {row.id}: its score is impossible, so the one before it is used")
        try:
            plays.append((row, _play(fields)))
        except msgspec.ValidationError as error:
            report(f"play {row.id} is left out: {error}")
    if gaps > most_gaps:
        raise InputError(
            f"plays are missing in {gaps} places, as in a file filtered to runs and passes. "
            "Gainline needs every row: kicks, tries and penalties too"
        )
    return plays


def _plausible(scores: Scores | None) -> Scores | None:
    return scores if scores and 0 <= min(scores) <= max(scores) <= MOST_POINTS else None


def _rows_lie_between(row: Row, upcoming: Row) -> bool:
    """Whether the row's own facts rule out the next snap, which then must not be read from."""
    if upcoming.follows_gap:
        return True
    if upcoming.phase != "scrimmage" or not _follows(row, upcoming):
        return False
    if any(row.points) or row.phase == "try":
        return True
    keeps_ball = row.kind in ("run", "pass") and row.turnover is False and row.down in (1, 2, 3)
    return keeps_ball and upcoming.possession != row.possession


_SAME_FIELDS = (
    *("id", "order", "kind", "period", "clock_s", "home_timeouts", "away_timeouts"),
    *("yards", "turnover", "clock_stopped", "text"),
)


def _play(fields: dict[str, Any]) -> Play:
    fields.update(revision=0, turnover=bool(fields["turnover"]))
    try:
        return msgspec.convert(fields, Play)
    except msgspec.ValidationError:
        # The fault may be the next row's, which must not cost this play too.
        after = fields["after"]
        fields["after"] = _situation((after["home_score"], after["away_score"]))
        return msgspec.convert(fields, Play)


def _follows(row: Row, upcoming: Row | None) -> bool:
    """Whether the next snap is where this play left the ball: not so across a half."""
    if upcoming is None or upcoming.possession is None or None in (row.period, upcoming.period):
        return False
    return row.period == upcoming.period or row.period not in (2, 4)


def _situation(scores: Scores, row: Row | None = None) -> dict[str, Any]:
    situation: dict[str, Any] = {"home_score": scores[0], "away_score": scores[1]}
    if row is None:
        return situation
    situation.update(phase=row.phase, possession=row.possession)
    # The spot of a try would give away whether the side means to kick.
    if row.phase != "try":
        situation.update(down=row.down, distance=row.distance, yards_to_goal=row.yards_to_goal)
    return situation
