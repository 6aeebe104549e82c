"""One game's editable log: the winning revision of every fact, folded into steps in play order.

What the log holds depends only on the set of facts that it was given. The newest revision of each
wins, and of two with the same revision the one whose bytes sort last.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, insort
from collections.abc import Iterable
from typing import Any, Generic, Protocol, TypeVar, cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engine.events import Deletion, FeedEvent, Fix, GameInfo, GameStatus, LogRow
from engine.fixes import Fixes, fixes_in
from engine.wire import RefusedError

# The longest NFL games have about 250 plays, and rugby league matches about 600.
MAX_PLAYS = 5000
# An edit counts once for each play that it makes us work out again.
MAX_EDITS = 100_000


class _Step(Protocol):
    @property
    def after(self) -> Any:
        """The state that it ends in, with `home_score` and `away_score`."""


Row = TypeVar("Row", bound=LogRow)
Step = TypeVar("Step", bound=_Step)
Setup = TypeVar("Setup", bound=Struct)


class Splice(Struct, Generic[Step, Setup], frozen=True):
    """`steps` take the place of the steps from `start` up to `stop`."""

    start: int
    stop: int
    steps: list[Step]
    standing: Step | None
    setup: Setup
    fixes: Fixes
    # The feed's own score, while a fix hides it.
    feed_points: tuple[int, int] | None


def slot_of(fact: FeedEvent) -> str:
    """Facts that share a slot are revisions of one another."""
    if isinstance(fact, LogRow | Deletion):
        return f"play:{fact.id}"
    if isinstance(fact, Fix):
        return f"fix:{fact.what}"
    return "game" if isinstance(fact, GameInfo) else "status"


class EditableLog(ABC, Generic[Row, Step, Setup]):
    """A sport supplies the abstract methods. Its setup has a `spread`."""

    def __init__(self, facts: Iterable[FeedEvent], league: str) -> None:
        """Starts from `facts`, which hold at most one revision of each slot."""
        self._league = league
        self.facts = {slot_of(fact): _bare(fact) for fact in facts}
        self._plays = sorted(filter(None, map(_as_step, self.facts.values())), key=_position)
        self._fixes = fixes_in(self.facts)
        self.steps: list[Step] = []
        self.edits = 0
        self._refold_all()

    @abstractmethod
    def _setup_for(self, league: str, info: GameInfo | None) -> Setup:
        """What holds for the whole game."""

    @abstractmethod
    def _advance(self, previous: Step | None, play: Row) -> Step:
        """The play's step. It may use only the state in which `previous` ends."""

    @abstractmethod
    def _standing(self, status: GameStatus | None, last: Step | None) -> Step | None:
        """The step that is the game's present, or None where that is simply the last play."""

    @abstractmethod
    def _fixed(self, fixes: Fixes, fed: Step, status: GameStatus | None, last: Step | None) -> Step:
        """The present under an operator's fixes, where by the feed alone it is `fed`."""

    def accept(self, event: FeedEvent) -> Splice[Step, Setup] | None:
        """Takes the event in, unless a revision at least as new is there already."""
        fact, slot = _bare(event), slot_of(event)
        held = self.facts.get(slot)
        if held is not None and not _supersedes(fact, held):
            return None
        if held is None and len(self.facts) >= MAX_PLAYS and isinstance(fact, LogRow | Deletion):
            raise RefusedError(f"the game has reached the limit of {MAX_PLAYS} plays")
        is_repeat = held is not None and replace(held, revision=fact.revision) == fact
        # The game can still be ended, and an operator can still put it right.
        is_edit = not (held is None or is_repeat or isinstance(fact, GameStatus | Fix))
        if is_edit and self.edits >= MAX_EDITS:
            raise RefusedError(f"the game has reached the limit of {MAX_EDITS} edits")
        self.facts[slot] = fact
        if isinstance(fact, Fix):
            self._fixes = fixes_in(self.facts)
        if is_repeat:
            return self._unchanged()
        if slot in ("game", "fix:spread"):
            self._refold_all()
            splice = self.whole()
        else:
            splice = self._move(_as_step(held), _as_step(fact))
        self.edits += max(len(splice.steps), 1) if is_edit else 0
        return splice

    def whole(self) -> Splice[Step, Setup]:
        return self._splice(0, len(self.steps), list(self.steps))

    def _unchanged(self) -> Splice[Step, Setup]:
        return self._splice(len(self.steps), len(self.steps), [])

    def _refold_all(self) -> None:
        info = self.facts.get("game")
        self.setup = self._setup_for(self._league, info if isinstance(info, GameInfo) else None)
        if fix := self._fixes.spread:
            self.setup = replace(self.setup, spread=fix.spread)
        self.steps = self._fold(0, len(self._plays), 0)

    def _move(self, old: LogRow | None, new: LogRow | None) -> Splice[Step, Setup]:
        plays = self._plays
        touched = [_position(play) for play in (old, new) if play]
        if not touched:
            return self._unchanged()
        if old:
            del plays[bisect_left(plays, _position(old), key=_position)]
        if new:
            insort(plays, new, key=_position)
        start = bisect_left(plays, min(touched), key=_position)
        settled = bisect_left(plays, max(touched), key=_position) + 1
        growth = len(plays) - len(self.steps)
        steps = self._fold(start, settled, growth)
        stop = start + len(steps) - growth
        self.steps[start:stop] = steps
        return self._splice(start, stop, steps)

    def _fold(self, start: int, settled: int, growth: int) -> list[Step]:
        """Steps from `start`, until one at or past `settled` comes out as it was before."""
        step = self.steps[start - 1] if start else None
        steps = []
        for index in range(start, len(self._plays)):
            step = self._advance(step, cast(Row, self._plays[index]))
            if index >= settled and step == self.steps[index - growth]:
                break
            steps.append(step)
        return steps

    def _splice(self, start: int, stop: int, steps: list[Step]) -> Splice[Step, Setup]:
        status = cast(GameStatus | None, self.facts.get("status"))
        last, fixes, feed_points = self.steps[-1] if self.steps else None, self._fixes, None
        standing = self._standing(status, last)
        if fixes.change_present and (fed := standing or last):
            standing = self._fixed(fixes, fed, status, last)
            if fixes.points and (last or (status and status.home_score is not None)):
                feed_points = fed.after.home_score, fed.after.away_score
        return Splice(start, stop, steps, standing, self.setup, fixes, feed_points)


def _bare(event: FeedEvent) -> FeedEvent:
    """Without the fields that say how it was sent."""
    return replace(event, mode="live", run=None, backfill=False)


def _supersedes(fact: FeedEvent, held: FeedEvent) -> bool:
    if fact.revision != held.revision:
        return fact.revision > held.revision
    return fact != held and msgspec.json.encode(fact) > msgspec.json.encode(held)


def _as_step(fact: FeedEvent | None) -> LogRow | None:
    return fact if isinstance(fact, LogRow) and fact.is_step else None


def _position(play: LogRow) -> tuple[float, str]:
    return play.order, play.id
