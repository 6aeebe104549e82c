"""Each present that a game has had, so that a delayed output can show it as since corrected."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from engine.rugby.updates import AnyState
from gainline.web.kept import Kept

# Far more than a game has within the longest delay.
_MOMENTS_KEPT = 10_000


class Outcome(NamedTuple):
    order: float
    points: tuple[int, int]
    possession: str | None


class Moment(Struct):
    """From `at_s`, the game's present was this."""

    at_s: float
    play: str | None
    final: bool
    points: tuple[int, int]
    values: dict[str, Kept] = {}
    # Under a fix the present has no play of its own, but rests on the last one.
    rests_on: tuple[str, Outcome] | None = None
    # Its score stood for only this long, so no output with a longer delay shows it.
    stood_s: float = math.inf


class Moments:
    def __init__(self, newest_value: Callable[[str, str], Kept]) -> None:
        """`newest_value` takes a signal and a play."""
        self.outcomes: dict[str, Outcome] = {}
        self._newest_value = newest_value
        self._moments: deque[Moment] = deque(maxlen=_MOMENTS_KEPT)

    @property
    def present(self) -> dict[str, Kept]:
        return self._moments[-1].values if self._moments else {}

    def take(self, state: AnyState, at_s: float) -> None:
        points = state.home_score, state.away_score
        if state.play is not None and state.order is not None:
            self.outcomes[state.play] = Outcome(state.order, points, state.possession)
            if state.deleted:
                del self.outcomes[state.play]
        if not state.current:
            return
        moment = Moment(at_s, state.play, state.status == "final", points)
        if self._moments and state.play is not None and self._moments[-1].play == state.play:
            moment.at_s = self._moments.pop().at_s
        self._take_back_more_than(points, at_s)
        if state.play is None and state.fixed and "situation" not in state.fixed:
            moment.rests_on = max(self.outcomes.items(), key=lambda it: it[1].order, default=None)
        self._moments.append(moment)

    def as_of(self, at_s: float, delay_s: float) -> Moment | None:
        for moment in reversed(self._moments):
            may_air = moment.at_s <= at_s and moment.stood_s > delay_s
            if may_air and (corrected := self._corrected(moment)):
                return corrected
        return None

    def _take_back_more_than(self, points: tuple[int, int], at_s: float) -> None:
        """Points are never lost in play, so a score that falls corrects whatever showed more."""
        overstated = []
        for moment in reversed(self._moments):
            outcome = self.outcomes.get(moment.play) if moment.play is not None else None
            home, away = outcome.points if outcome else moment.points
            if home <= points[0] and away <= points[1]:
                break
            overstated.append(moment)
        # A final is corrected in its place.
        for moment in (each for each in overstated if not each.final):
            moment.stood_s = min(moment.stood_s, at_s - overstated[-1].at_s)

    def _corrected(self, moment: Moment) -> Moment | None:
        newest = self._moments[-1]
        if moment is newest:
            return moment
        if moment.play is None:
            if moment.final:
                return replace(newest, at_s=moment.at_s) if newest.final else None
            if moment.rests_on and self.outcomes.get(moment.rests_on[0]) != moment.rests_on[1]:
                return None
            return moment
        values = {signal: self._newest_value(signal, moment.play) for signal in moment.values}
        standing = {signal: kept for signal, kept in values.items() if not kept.deleted}
        return replace(moment, values=standing) if "state" in standing else None
