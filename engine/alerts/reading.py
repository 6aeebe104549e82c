"""One step of either sport as alerts see it: its signals, beside those of the step before."""

from typing import Any, NamedTuple, cast

from engine.events import Side
from engine.rugby.updates import AnyState, RugbyState
from engine.timeline import Entry
from engine.updates import State, WinProbability

# Longer than any play and its play clock.
_CLOCK_JUMP_S = 75
# With no clock, a play counts as this much game time.
_UNTIMED_PLAY_S = 30
_PLAY_THAT_MATTERS_POINTS = 1.5
_ESTIMATED = frozenset({"clock_stale", "clock_unknown"})
_DOUBTS = frozenset({"score_fell", "score_jumped", "overtime_unclear", "against_rules"})
_PAUSES = frozenset({"timeout", "period_end", "clock"})
_CARDS = frozenset({"sin_bin", "send_off"})


def state_of(entry: Entry) -> AnyState:
    return cast(AnyState, entry.signals[State.signal])


class Reading(NamedTuple):
    entry: Entry
    previous: Entry | None
    # The steps before it.
    position: int
    # What is on air for it: itself, or the present that an operator's fix has made of it.
    shown: Entry

    @property
    def state(self) -> AnyState:
        return state_of(self.shown)

    @property
    def chances(self) -> WinProbability:
        return cast(WinProbability, self.shown.signals[WinProbability.signal])

    @property
    def kind(self) -> str | None:
        return state_of(self.entry).kind

    def signal(self, name: str) -> Any:
        """The play's own, or None."""
        return self.entry.signals.get(name)

    @property
    def is_pause(self) -> bool:
        return self.kind is None or self.kind in _PAUSES

    @property
    def is_doubted(self) -> bool:
        return not _DOUBTS.isdisjoint(self.state.flags)

    @property
    def is_estimated(self) -> bool:
        return not _ESTIMATED.isdisjoint(self.state.flags)

    @property
    def is_simulated(self) -> bool:
        return isinstance(state := self.state, RugbyState) and state.simulated

    @property
    def has_clock(self) -> bool:
        state = self.state
        in_rounds = isinstance(state, State) and state.overtime and state.clock_s is None
        return not in_rounds and state.clock_s is not None

    @property
    def home_points(self) -> int:
        """Scored on the play, less the away side's."""
        now, was = state_of(self.entry), state_of(self.previous) if self.previous else None
        if was is None or not _DOUBTS.isdisjoint(now.flags):
            return 0
        return now.home_score - was.home_score - now.away_score + was.away_score

    def is_only_the_clock(self, team: Side) -> bool:
        """The clock has jumped, and the play itself did little for `team`."""
        if self.previous is None or self.kind is None or self.kind in _CARDS:
            return False
        was_estimated = not _ESTIMATED.isdisjoint(state_of(self.previous).flags)
        jumped = abs(self.entry.elapsed_s - self.previous.elapsed_s) > _CLOCK_JUMP_S
        if not (jumped or (was_estimated and not self.is_estimated)):
            return False
        sign = 1 if team == "home" else -1
        worth = sign * self.entry.home_points_added
        return sign * self.home_points <= 0 and worth < _PLAY_THAT_MATTERS_POINTS

    def game_s_since(self, elapsed_s: float, position: int) -> float:
        gap_s = abs(self.entry.elapsed_s - elapsed_s)
        if self.has_clock and gap_s:
            return gap_s
        return max(gap_s, _UNTIMED_PLAY_S * abs(self.position - position))
