"""One step of either sport as alerts see it."""

from collections.abc import Sequence
from typing import Any, cast

from engine.events import Side
from engine.rugby.updates import AnyState, RugbyState
from engine.timeline import Entry, Timeline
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


class Reading:
    """`position` counts the steps before `entry`. `shown` is what is on air for it: itself, or the
    present that a status or an operator's fix has made of it."""

    __slots__ = ("chances", "entry", "kind", "position", "previous", "shown", "state")

    def __init__(self, entry: Entry, previous: Entry | None, position: int, shown: Entry) -> None:
        self.entry, self.previous, self.position, self.shown = entry, previous, position, shown
        signals: dict[str, Any] = shown.signals
        self.state: AnyState = signals[State.signal]
        self.chances: WinProbability = signals[WinProbability.signal]
        self.kind: str | None = self.state.kind if shown is entry else state_of(entry).kind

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
    def is_worth_doubted(self) -> bool:
        """A football play states its own snap, so points missed before it do not count to it."""
        excused = ("score_jumped",) if isinstance(self.state, State) else ()
        return any(flag in _DOUBTS and flag not in excused for flag in self.state.flags)

    @property
    def is_estimated(self) -> bool:
        return not _ESTIMATED.isdisjoint(self.state.flags)

    @property
    def is_simulated(self) -> bool:
        return isinstance(state := self.state, RugbyState) and state.simulated

    @property
    def has_clock(self) -> bool:
        return self.state.clock_s is not None

    @property
    def home_points(self) -> int:
        """Scored on the play, less the away side's."""
        step = self.entry.step
        points: int = step.after.lead("home") - step.before.lead("home")
        return points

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


def last_play(timeline: Timeline) -> Reading | None:
    entries, present = timeline.entries, timeline.present
    if not (entries and present):
        return None
    fixed = () if present is entries[-1] else state_of(present).fixed
    adjusts = ("score" in fixed or "timeouts" in fixed) and "situation" not in fixed
    previous = entries[-2] if len(entries) > 1 else None
    return Reading(entries[-1], previous, len(entries) - 1, present if adjusts else entries[-1])


def present_reading(present: Entry, last: Reading | None) -> Reading:
    """The present, as the outcome of the last play unless the game has moved on without one."""
    if last and last.shown is present:
        return last
    state = state_of(present)
    if last and "situation" not in state.fixed and "plays_behind" not in state.flags:
        return Reading(last.entry, last.previous, last.position, present)
    return Reading(present, None, last.position if last else 0, present)


def find_play(play: str, entries: Sequence[Entry]) -> Reading | None:
    for index, entry in enumerate(entries):
        if entry.play == play:
            return Reading(entry, entries[index - 1] if index else None, index, entry)
    return None
