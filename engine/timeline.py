"""What has been published for each play of a game, and what a change to the log must republish."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from engine.updates import Form, Momentum, Update

# In seconds of game clock: about a drive and a half.
MOMENTUM_HALF_LIFE_S = 240


class Tally(Protocol):
    """A sport's running totals, compared by value."""

    def shown_in(self, form: Form) -> Form: ...


class Entry(Struct, gc=False):
    """One step's signals, in any sport."""

    play: str | None
    standing: str
    signals: dict[str, Update]
    elapsed_s: float
    home_points_added: float
    momentum: float = 0.0
    # From the tally before this step, which is None at the start, to the one after it.
    tally_after: Callable[[Any], Tally] | None = None
    tally: Tally | None = None
    # The sport's own step, with its `play` and the states `before` and `after` it.
    step: Any = None


class Publication(NamedTuple):
    value: Update
    current: bool = False
    revised: bool = False
    deleted: bool = False


class Timeline:
    def __init__(self) -> None:
        self._entries: list[Entry] = []
        self._standing: Entry | None = None

    @property
    def entries(self) -> Sequence[Entry]:
        return self._entries

    @property
    def present(self) -> Entry | None:
        return self._standing or (self._entries[-1] if self._entries else None)

    def splice(
        self, start: int, stop: int, fresh: Sequence[Entry], standing: Entry | None
    ) -> list[Publication]:
        """Applies the change, and lists every value that it withdrew, added or altered."""
        replaced = {entry.play: entry.signals for entry in self._entries[start:stop]}
        old_standing = self._standing
        self._entries[start:stop] = fresh
        self._standing = standing

        changes = []
        earlier = self._entries[start - 1] if start else None
        for entry in fresh:
            _carry_momentum(earlier, entry)
            _carry_form(earlier, entry)
            changes += _differences(replaced.pop(entry.play, {}), entry)
            earlier = entry
        tally_moves = True
        for entry in self._entries[start + len(fresh) :]:
            if _carry_momentum(earlier, entry):
                changes.append(Publication(entry.signals[Momentum.signal], revised=True))
            if tally_moves:
                tally = entry.tally
                if _carry_form(earlier, entry):
                    changes.append(Publication(entry.signals[Form.signal], revised=True))
                tally_moves = entry.tally != tally
            earlier = entry
        if self._standing:
            _carry_momentum(earlier, self._standing)
            _carry_form(earlier, self._standing)
            corrects = old_standing and old_standing.standing == self._standing.standing
            old = old_standing.signals if old_standing and corrects else {}
            changes += _differences(old, self._standing)
        withdrawn = [value for signals in replaced.values() for value in signals.values()]
        return [Publication(value, revised=True, deleted=True) for value in withdrawn] + changes

    def revising_all(self, changes: list[Publication]) -> list[Publication]:
        """`changes`, after every other value of every play as a revision."""
        listed = {(change.value.play, change.value.signal) for change in changes}
        return [
            Publication(value, revised=True)
            for entry in self._entries
            for signal, value in entry.signals.items()
            if (entry.play, signal) not in listed
        ] + changes

    def ending_with_present(self, changes: list[Publication]) -> list[Publication]:
        """`changes`, with every signal of the present last and marked as current."""
        present = self.present
        assert present is not None
        past, is_new = [], set()
        for change in changes:
            if change.deleted or change.value.play != present.play:
                past.append(change)
            elif not change.revised:
                is_new.add(change.value.signal)
        return past + [
            Publication(value, True, signal not in is_new)
            for signal, value in present.signals.items()
        ]


def _carry_momentum(earlier: Entry | None, entry: Entry) -> bool:
    """momentum = points added + the earlier momentum, halved every half-life. True if it shows."""
    entry.momentum = entry.home_points_added
    if earlier:
        gap_s = max(entry.elapsed_s - earlier.elapsed_s, 0)
        entry.momentum += earlier.momentum * 0.5 ** (gap_s / MOMENTUM_HALF_LIFE_S)
    shown, match = entry.signals.get(Momentum.signal), round(entry.momentum, 2) + 0.0
    if not isinstance(shown, Momentum) or shown.match == match:
        return False
    entry.signals[Momentum.signal] = replace(shown, match=match)
    return True


def _carry_form(earlier: Entry | None, entry: Entry) -> bool:
    """Adds the play to the earlier tally, with no call on a model. True if that shows."""
    if entry.tally_after is None:
        return False
    entry.tally = entry.tally_after(earlier.tally if earlier else None)
    shown = entry.signals.get(Form.signal)
    if not isinstance(shown, Form):
        return False
    entry.signals[Form.signal] = entry.tally.shown_in(shown)
    return entry.signals[Form.signal] != shown


def _differences(old: dict[str, Update], entry: Entry) -> list[Publication]:
    gone = [
        Publication(value, revised=True, deleted=True)
        for signal, value in old.items()
        if signal not in entry.signals and entry.play is not None
    ]
    # A subscriber may take any `deleted` for the whole play, so the rest of it is said again.
    return gone + [
        Publication(value, False, signal in old)
        for signal, value in entry.signals.items()
        if gone or old.get(signal) != value
    ]
