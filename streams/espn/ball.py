"""Where the ball is at the snap and at the whistle."""

import re

from engine.events import PlayKind, Side, Situation, opponent
from engine.rules import Rules
from models.position import PUNT_TOUCHBACK_YARDS_TO_GOAL
from streams.espn import kinds
from streams.espn.score import Score
from streams.espn.shapes import Row, Spot

_KICKED_FROM = re.compile(r"kicks (?:onside )?-?[0-9]+ yards? from (?:[a-z]+ )?([0-9]+)")
_GAINED = re.compile(r"for (?:no gain|(a loss of |loss of )?(-?[0-9]{1,3}) (?:yd|yard))")
_AUTOMATIC_FIRST_DOWN = re.compile(
    r"(defensive (holding|pass interference)|illegal (contact|use of hands)|roughing|roughness"
    r"|face mask|horse collar|unsportsmanlike)[^.]*enforced"
)
_COMPLICATIONS = ("penalty", "fumble", "muff", "block", "onside", "on-side", "timeout")
_SERIES_YARDS = 10
_END_ZONE_YARDS = 10
_LONGEST_GOAL_TO_GO = 25
_KICKOFF_SPOTS = range(50, 95, 5)
_LANDING_ZONE_TOUCHBACK = 70
_KICKS = ("kickoff", "punt", "field_goal")


def yards_to_goal(spot: Spot | None, side: Side, expected: int | None = None) -> int | None:
    """From `yardLine`. `yardsToEndzone` is often mirrored, so it counts only where `expected`."""
    if spot is None:
        return None
    if expected == spot.yards_to_endzone and expected and 0 < expected < 100:
        return expected
    if spot.yard_line is None or not 0 < spot.yard_line < 100:
        return None
    return 100 - spot.yard_line if side == "home" else spot.yard_line


def at_snap(
    row: Row, score: Score, side: Side, latest: Situation | None, college: bool
) -> Situation:
    # On a college play with a foul, `yardLine` is often the spot of the foul.
    doubtful = college or yards_to_goal(row.start, side) is None
    expected = latest.yards_to_goal if doubtful and latest and latest.possession == side else None
    to_goal = yards_to_goal(row.start, side, expected)
    down, distance = (row.start.down, row.start.distance) if row.start else (None, None)
    if distance == 0 and to_goal:
        # Goal to go, or else inches.
        distance = to_goal if to_goal <= _LONGEST_GOAL_TO_GO or down == 1 else 1
    return _scrimmage(score, side, down, distance, to_goal)


def after_handover(
    row: Row, kind: PlayKind, words: str, score: Score, side: Side, college: bool, rules: Rules
) -> Situation:
    """A new possession's first down."""
    end = row.end if row.end and row.end.team else None
    to_goal = yards_to_goal(end, side)
    unmoved = end and row.start and end.yard_line == row.start.yard_line
    if kind == "kickoff" and "penalty" not in words:
        to_goal = _after_kickoff(words, to_goal, rules)
    elif "touchback" in words and "penalty" not in words:
        to_goal = PUNT_TOUCHBACK_YARDS_TO_GOAL
    elif kind == "field_goal" and unmoved and not college and "penalty" not in words:
        # ESPN leaves the ball at the line, where the NFL takes it back to the spot of the kick.
        missed = (
            row.type_id == kinds.FIELD_GOAL_MISSED
            and _END_ZONE_YARDS < (row.stat_yardage or 0) < 100
        )
        kicked_from = 100 + _END_ZONE_YARDS - (row.stat_yardage or 0)
        to_goal = min(kicked_from, PUNT_TOUCHBACK_YARDS_TO_GOAL) if missed else None
    return _scrimmage(score, side, 1, _SERIES_YARDS, to_goal)


def _after_kickoff(words: str, stated: int | None, rules: Rules) -> int | None:
    """ESPN may mirror a touchback's spot, or leave the ball where a fair catch was made."""
    touchback = rules.touchback_yards_to_goal
    if "touchback" in words:
        # Under the NFL's later rules, a kick that bounces in still comes out to the 20.
        may_bounce = touchback <= _LANDING_ZONE_TOUCHBACK
        return stated if may_bounce and stated == PUNT_TOUCHBACK_YARDS_TO_GOAL else touchback
    if "fair catch" in words and rules.fair_catch_is_touchback and stated:
        return min(stated, touchback)
    return stated


def after_same_possession(
    row: Row, words: str, score: Score, before: Situation, college: bool
) -> Situation:
    """ESPN's distance at the whistle is often another play's, so it comes from the line to gain."""
    side, end = before.possession, row.end or Spot()
    assert side is not None
    start = before.yards_to_goal
    expected = (
        start - row.stat_yardage if college and start and row.stat_yardage is not None else None
    )
    # An end with no team is a blank, whatever numbers it holds.
    to_goal = yards_to_goal(end, side, expected) if end.team else None
    if not (start and to_goal and before.distance and end.down):
        return _scrimmage(score, side, end.down, end.distance, to_goal)
    short = to_goal - (start - before.distance)
    if short <= 0:
        return _scrimmage(score, side, 1, _SERIES_YARDS, to_goal)
    if not college and before.down and not _changed_hands(row, words):
        # The NFL's down at the whistle can be another play's too.
        if "no play" in words and to_goal > start:
            return _scrimmage(score, side, before.down, short, to_goal)
        if not any(sign in words for sign in ("enforced", "placed at", "offsetting", "no play")):
            return _scrimmage(score, side, before.down + 1, short, to_goal)
    if end.down == 1 and (before.down != 1 or _fresh_series(row, words, start - to_goal, short)):
        return _scrimmage(score, side, 1, _SERIES_YARDS, to_goal)
    return _scrimmage(score, side, end.down, short, to_goal)


def _changed_hands(row: Row, words: str) -> bool:
    return "intercepted" in words or "blocked" in words or row.type_id in kinds.LOST_FUMBLES


def _fresh_series(row: Row, words: str, gained: int, short: int) -> bool:
    """Whether first down is followed by a new first down, short of the line, or is replayed."""
    if "1st down" in words or _changed_hands(row, words):
        return True
    if gained >= 0 and _AUTOMATIC_FIRST_DOWN.search(words):
        return "offsetting" not in words
    stated = row.end.distance if row.end else None
    return stated == _SERIES_YARDS != short and "no play" not in words and "between downs" in words


def _scrimmage(
    score: Score, side: Side, down: int | None, distance: int | None, to_goal: int | None
) -> Situation:
    if down is None or distance is None or not (1 <= down <= 4 and 1 <= distance <= 99):
        down = distance = None
    return Situation(
        home_score=score.home,
        away_score=score.away,
        phase="scrimmage",
        possession=side,
        down=down,
        distance=min(distance, to_goal) if distance and to_goal else distance,
        yards_to_goal=to_goal,
    )


def kickoff_spot(row: Row, words: str, kicker: Side) -> int | None:
    said = _KICKED_FROM.search(words)
    spot = 100 - int(said[1][:3]) if said else yards_to_goal(row.start, kicker)
    return (
        spot if spot is not None and (spot in _KICKOFF_SPOTS or (said and 0 < spot < 100)) else None
    )


def holder(
    row: Row, kind: PlayKind, words: str, before: Situation, stated: Side | None
) -> Side | None:
    """Who has the ball at the whistle. ESPN is slow to hand it over, so the rules come first."""
    side = before.possession
    assert side is not None
    if kind == "penalty":
        return stated if stated and before.down == 4 and "no play" not in words else side
    if any(word in words for word in _COMPLICATIONS):
        return stated
    if kind in _KICKS or row.type_id in kinds.INTERCEPTIONS:
        return (
            stated if stated and kind == "kickoff" and "touchback" not in words else opponent(side)
        )
    if before.down == 4 and before.distance and before.yards_to_goal:
        reached = yards_to_goal(row.end, side) if stated else None
        gained = before.yards_to_goal - reached if reached else row.stat_yardage or 0
        if gained < before.distance and not (stated == side and "1st down" in words):
            return opponent(side)
        if gained == row.stat_yardage and gained > before.distance:
            return side
    return stated


def is_turnover(row: Row, kind: PlayKind, words: str, kept: bool | None) -> bool:
    """`kept` is whether the side that snapped or kicked has the ball, or scored, at the whistle."""
    if kind in ("kickoff", "punt"):
        return bool(kept) and ("penalty" not in words or "recovered" in words)
    if kind in ("penalty", "field_goal", "extra_point", "two_point"):
        return False
    if row.type_id in kinds.INTERCEPTIONS or row.type_id in kinds.LOST_FUMBLES:
        return True
    return kept is False and ("intercepted" in words or ("fumble" in words and row.type_id != 9))


def gain(row: Row, words: str) -> int | None:
    """The yards of a run or a pass. `statYardage` takes in a foul's, so then the text tells."""
    if "incomplete" in words:
        return 0
    said = _GAINED.search(words) if "penalty" in words or "fumble" in words else None
    yards = row.stat_yardage
    if said:
        yards = int(said[2] or 0) * (-1 if said[1] else 1)
    return yards if yards is not None and abs(yards) <= 110 else None


def stops_clock(words: str) -> bool:
    return any(sign in words for sign in ("incomplete", " ob ", "out of bounds", "spiked"))
