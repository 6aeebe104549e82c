"""How much game clock passes from one snap to the next.

A feed does not know that when a play ends, so it is estimated, in replay just as live.
"""

from enum import IntEnum

WINDOWS = 6
_TWO_MINUTE_WARNING_S = 120


class Pace(IntEnum):
    """What the latest play did to the clock."""

    NONE = 0
    RUNNING = 1
    OUT_OF_BOUNDS = 2
    INCOMPLETE = 3
    PENALTY = 4
    POSSESSION_ENDED = 5
    PUNT = 6
    KICKOFF = 7


def urgency_window(period: int, clock_s: float, lead: int, defence_timeouts: int | None) -> int:
    """Which of `WINDOWS` kinds of hurry the side with the ball is in."""
    if period == 2 and clock_s <= _TWO_MINUTE_WARNING_S:
        return 1
    if period < 4 or clock_s > 300:
        return 0
    if lead <= 0:
        return 2 if clock_s > _TWO_MINUTE_WARNING_S else 3
    return 5 if defence_timeouts == 0 else 4


class PlayTime:
    def __init__(self, seconds_by_pace_and_window: list[list[float]]) -> None:
        self._seconds = seconds_by_pace_and_window

    def used_s(
        self, pace: Pace, period: int, clock_s: float, lead: int, defence_timeouts: int | None
    ) -> float:
        if pace is Pace.NONE:
            return 0.0
        seconds = self._seconds[pace][urgency_window(period, clock_s, lead, defence_timeouts)]
        if period in (2, 4) and clock_s > _TWO_MINUTE_WARNING_S:
            return min(seconds, max(clock_s - _TWO_MINUTE_WARNING_S, 5))
        # A half cannot end on the defence's foul, so a foul is never taken to use up the clock.
        return min(seconds, max(clock_s - 6, 0)) if pace is Pace.PENALTY else seconds
