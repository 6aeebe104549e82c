"""The order of a college overtime's rows, whose listing, period numbers and clocks are unreliable.

Ids follow the game, but for timeouts and for scores that were entered apart from their snap.
"""

from engine.college_doubts import FURTHEST_SNAP_YARDS_TO_GOAL
from engine.events import PHASE_OF_KIND, PlayKind
from streams.espn import ball, kinds
from streams.espn.score import Score, stated_score
from streams.espn.shapes import Row
from streams.espn.sides import Sides

# A later snap may show a touchdown without its try.
_MOST_TRY_POINTS = 2


def in_overtime_order(listed: list[Row], sides: Sides) -> list[Row]:
    rows: list[Row] = []
    adrift: list[Row] = []
    for row in _by_id(listed):
        (adrift if _is_adrift(row, sides) else rows).append(row)
    for row in sorted(adrift, key=_total):
        rows.insert(_place_of(row, rows, sides), row)
    return rows


def _place_of(score: Row, rows: list[Row], sides: Sides) -> int:
    for at in range(len(rows), 0, -1):
        if _precedes(rows[at - 1], score, sides):
            return at
    # With no snap of its own side to follow, it goes before the first row that shows it.
    shows = (at for at, row in enumerate(rows) if _total(row) >= _total(score) - _MOST_TRY_POINTS)
    return next(shows, len(rows))


def _by_id(listed: list[Row]) -> list[Row]:
    """A timeout stays behind the row that it is listed after."""
    keys, key = {}, (0, "")
    for row in listed:
        if _kind(row) != "timeout":
            key = len(str(row.id)), str(row.id)
        keys[row.id] = key
    return sorted(listed, key=lambda row: keys[row.id])


def _is_adrift(row: Row, sides: Sides) -> bool:
    scores = bool(row.scoring_play and _total(row))
    return scores and _kind(row) not in PHASE_OF_KIND and not _is_snap(row, sides)


def _precedes(row: Row, score: Row, sides: Sides) -> bool:
    """Whether `row` is a lesser score, or a snap by the same side that must have come first."""
    if row.scoring_play:
        return _total(row) <= _total(score)
    side = sides.at(row.start)
    if side is None or side != sides.at(score.start) or not _is_snap(row, sides):
        return False
    # A side never snaps while ahead, so such a snap shows the score too soon.
    too_soon = _shown(row) == _shown(score) and _shown(row).lead(side) > 0
    return too_soon or _total(row) < _total(score) - _MOST_TRY_POINTS


def _is_snap(row: Row, sides: Sides) -> bool:
    side = sides.at(row.start)
    spot = ball.yards_to_goal(row.start, side) if side else None
    has_down = bool(row.start and (row.start.down or 0) > 0)
    return has_down and spot is not None and spot <= FURTHEST_SNAP_YARDS_TO_GOAL


def _kind(row: Row) -> PlayKind:
    return kinds.kind_of(row, kinds.ruling(row))


def _shown(row: Row) -> Score:
    return stated_score(row) or Score(0, 0)


def _total(row: Row) -> int:
    return sum(_shown(row))
