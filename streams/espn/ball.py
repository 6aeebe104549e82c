"""Where the ball is at the snap and at the whistle."""

import re

from engine.events import PlayKind, Side, Situation, opponent
from streams.espn import kinds
from streams.espn.score import Score
from streams.espn.shapes import Row, Spot

_KICKED_FROM = re.compile(r"kicks (?:onside )?-?[0-9]+ yards? from (?:[a-z]+ )?([0-9]+)")
_GAINED = re.compile(r"for (?:no gain|(a loss of |loss of )?(-?[0-9]{1,3}) (?:yd|yard))")
_KICKOFF_SPOTS = range(50, 95, 5)
_KICKS = ("kickoff", "punt", "field_goal")


def yards_to_goal(spot: Spot | None, side: Side) -> int | None:
    """From `yardLine`, because `yardsToEndzone` is often mirrored."""
    if spot is None or spot.yard_line is None or not 0 < spot.yard_line < 100:
        return None
    return 100 - spot.yard_line if side == "home" else spot.yard_line


def scrimmage(score: Score, side: Side, spot: Spot | None, first_down: bool = False) -> Situation:
    to_goal = yards_to_goal(spot, side)
    down, distance = (spot.down, spot.distance) if spot else (None, None)
    if first_down:
        down, distance = 1, 10
    if down is None or not 1 <= down <= 4 or distance is None or not 0 <= distance <= 99:
        down = distance = None
    elif to_goal:
        # A distance of 0 is goal to go, or else inches.
        distance = min(distance or (to_goal if to_goal <= 25 or down == 1 else 1), to_goal)
    return Situation(
        home_score=score.home,
        away_score=score.away,
        phase="scrimmage",
        possession=side,
        down=down,
        distance=distance or None,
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
        return side
    if any(word in words for word in ("penalty", "fumble", "muff", "block", "onside", "on-side")):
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
