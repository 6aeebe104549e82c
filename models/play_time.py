"""How much game clock passes from one snap to the next.

A feed does not know that when a play ends, so it is estimated, in replay just as live.
"""

from models.position import TWO_MINUTE_WARNING_S, Pace, Position, ends_on_clock

WINDOWS = 6
# Of NFL sides in range of a kick in 2003-20: with the first of these left at a snap, hardly any got
# another, and with the second nearly all did.
_NEVER_AND_ALWAYS_S = {
    Pace.SPIKE: (1, 2),
    Pace.INCOMPLETE: (3, 5),
    Pace.OUT_OF_BOUNDS: (3, 7),
    Pace.RUNNING: (3, 8),
} | dict.fromkeys((Pace.POSSESSION_ENDED, Pace.PUNT, Pace.KICKOFF), (5, 12))
_WITH_NO_TIMEOUT_S = (4, 20)


def urgency_window(period: int, clock_s: float, lead: int, defence_timeouts: int | None) -> int:
    """Which of `WINDOWS` kinds of hurry the side with the ball is in."""
    if period == 2 and clock_s <= TWO_MINUTE_WARNING_S:
        return 1
    if period < 4 or clock_s > 300:
        return 0
    if lead <= 0:
        return 2 if clock_s > TWO_MINUTE_WARNING_S else 3
    return 5 if defence_timeouts == 0 else 4


class PlayTime:
    def __init__(self, seconds_by_pace_and_window: list[list[float]]) -> None:
        # Tables of format 1 count a spike as an incomplete pass.
        self._seconds = [*seconds_by_pace_and_window, seconds_by_pace_and_window[Pace.INCOMPLETE]]

    def used_s(self, now: Position) -> float:
        pace, period, clock_s = int(now.pace), now.period, now.clock_s
        if pace == Pace.NONE:
            return 0.0
        window = urgency_window(period, clock_s, now.lead, now.defence_timeouts)
        seconds: float = self._seconds[pace][window]
        if period in (2, 4) and clock_s > TWO_MINUTE_WARNING_S:
            return float(min(seconds, max(clock_s - TWO_MINUTE_WARNING_S, 5)))
        # A half cannot end on the defence's foul, so a foul is never taken to use up the clock.
        return float(min(seconds, max(clock_s - 6, 0))) if pace == Pace.PENALTY else seconds


def chance_of_next_snap(now: Position) -> float:
    """That the half has not run out, by the clock at the latest snap."""
    if now.pace not in _NEVER_AND_ALWAYS_S or now.clock_estimated or not ends_on_clock(now):
        return 1.0
    must_hurry = now.pace == Pace.RUNNING and now.timeouts <= 0
    never_s, always_s = _WITH_NO_TIMEOUT_S if must_hurry else _NEVER_AND_ALWAYS_S[now.pace]
    return min(max(float(now.clock_s - never_s) / (always_s - never_s), 0.0), 1.0)
