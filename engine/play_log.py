"""One game's editable log: the winning revision of every fact, folded into steps in play order.

What the log holds depends only on the set of facts that it was given. The newest revision of each
wins, and of two with the same revision the one whose bytes sort last.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engine.events import Deletion, FeedEvent, GameInfo, GameStatus, Play
from engine.standing import standing_step
from engine.state import PREGAME, Setup, Step, setup_for
from engine.transitions import advance
from engine.wire import RefusedError

# The longest NFL games have about 250 plays.
MAX_PLAYS = 5000


class Splice(Struct, frozen=True):
    """`steps` take the place of the steps from `start` up to `stop`."""

    start: int
    stop: int
    steps: list[Step]
    standing: Step | None
    setup: Setup


def slot_of(fact: FeedEvent) -> str:
    """Facts that share a slot are revisions of one another."""
    if isinstance(fact, Play | Deletion):
        return f"play:{fact.id}"
    return "game" if isinstance(fact, GameInfo) else "status"


class PlayLog:
    def __init__(self, facts: Iterable[FeedEvent] = (), league: str = "nfl") -> None:
        """Starts from `facts`, which hold at most one revision of each slot."""
        self._league = league
        self.facts = {slot_of(fact): _bare(fact) for fact in facts}
        self._plays = sorted(filter(None, map(_as_step, self.facts.values())), key=_position)
        self.steps: list[Step] = []
        self._refold_all()

    def accept(self, event: FeedEvent) -> Splice | None:
        """Takes the event in, unless a revision at least as new is there already."""
        fact, slot = _bare(event), slot_of(event)
        held = self.facts.get(slot)
        if held is not None and not _supersedes(fact, held):
            return None
        if held is None and len(self.facts) >= MAX_PLAYS and isinstance(fact, Play | Deletion):
            raise RefusedError(f"the game has reached the limit of {MAX_PLAYS} plays")
        self.facts[slot] = fact
        if held is not None and replace(held, revision=fact.revision) == fact:
            return self._unchanged()
        if isinstance(fact, GameInfo):
            self._refold_all()
            return self.whole()
        return self._move(_as_step(held), _as_step(fact))

    def whole(self) -> Splice:
        return self._splice(0, len(self.steps), list(self.steps))

    def _unchanged(self) -> Splice:
        return self._splice(len(self.steps), len(self.steps), [])

    def _refold_all(self) -> None:
        info = self.facts.get("game")
        self.setup = setup_for(self._league, info if isinstance(info, GameInfo) else None)
        self.steps = self._fold(0, len(self._plays), 0)

    def _move(self, old: Play | None, new: Play | None) -> Splice:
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
        state = self.steps[start - 1].after if start else PREGAME
        steps = []
        for index in range(start, len(self._plays)):
            step = advance(state, self._plays[index], self.setup.rules)
            if index >= settled and step == self.steps[index - growth]:
                break
            steps.append(step)
            state = step.after
        return steps

    def _splice(self, start: int, stop: int, steps: list[Step]) -> Splice:
        status = self.facts.get("status")
        standing = standing_step(
            status if isinstance(status, GameStatus) else None,
            self.steps[-1] if self.steps else None,
            self.setup.rules,
        )
        return Splice(start, stop, steps, standing, self.setup)


def _bare(event: FeedEvent) -> FeedEvent:
    """Without the fields that say how it was sent."""
    return replace(event, mode="live", run=None, backfill=False)


def _supersedes(fact: FeedEvent, held: FeedEvent) -> bool:
    if fact.revision != held.revision:
        return fact.revision > held.revision
    return fact != held and msgspec.json.encode(fact) > msgspec.json.encode(held)


def _as_step(fact: FeedEvent | None) -> Play | None:
    return fact if isinstance(fact, Play) and fact.kind != "note" else None


def _position(play: Play) -> tuple[float, str]:
    return play.order, play.id
