"""Spoils a replay as real feeds are spoilt, for rehearsal. Every fault is made good in the end."""

from collections.abc import Iterable, Iterator
from functools import partial
from random import Random

from msgspec.structs import replace

from engine.events import FeedEvent, Play
from engine.frames import Frame
from engine.rugby.events import RugbyPlay
from engine.wire import GameKey
from replay.files import InputError
from replay.script import Cue, Script, game_by_game

# The chance that a message meets each kind of fault.
CHANCES = {"repeats": 0.08, "reordering": 0.06, "gaps": 0.03, "edits": 0.06, "stalls": 0.015}
# How many messages later the repeat, the missing message or the correction comes.
_LATE_BY = {"repeats": (0, 4), "reordering": (1, 2), "gaps": (5, 15), "edits": (1, 4)}
_STALL_S = (30, 120)
_WRONG_BY_YARDS = (-10, -5, -2, 2, 5, 10)
_EDIT_LABEL = "[simulated fault]"


def parse_faults(text: str) -> frozenset[str]:
    kinds = frozenset(kind.strip().lower() for kind in text.split(","))
    if unknown := kinds - {"all", *CHANCES}:
        raise InputError(
            f"--faults takes all, or a list from {', '.join(CHANCES)}; not {min(unknown)!r}"
        )
    return frozenset(CHANCES) if "all" in kinds else kinds


def with_faults(script: Script, kinds: frozenset[str], seed: int) -> Script:
    """A game's faults depend on the seed and its id, not on which games play beside it."""
    return game_by_game(script, partial(_spoil, kinds, seed))


def _spoil(kinds: frozenset[str], seed: int, key: GameKey, cues: Iterable[Cue]) -> Iterator[Cue]:
    spoilt = _out_of_turn(cues, kinds, Random(f"{seed} {key.league} {key.game}"))
    if "stalls" not in kinds:
        return spoilt
    return _stalling(spoilt, Random(f"{seed} {key.league} {key.game} stalls"))


def _out_of_turn(cues: Iterable[Cue], kinds: frozenset[str], random: Random) -> Iterator[Cue]:
    # Each with the count of messages at which it is let go.
    held: list[tuple[int, Cue]] = []
    count, due_s, run = 0, 0.0, None

    def release(up_to: float) -> list[Cue]:
        ready = [cue._replace(due_s=due_s) for at, cue in held if at <= up_to]
        held[:] = [(at, cue) for at, cue in held if at > up_to]
        return ready

    for cue in cues:
        due_s, key, event = cue
        if event.run != run:
            # Once the next run has begun, this one's messages would be refused.
            yield from release(float("inf"))
            run = event.run
        if isinstance(event, Frame):
            yield cue
            continue
        # Room beneath every true revision, for a wrong one that can never outrank it.
        true = Cue(due_s, key, replace(event, revision=event.revision + 1))
        count += 1
        drawn = [kind for kind in _LATE_BY if random.random() < CHANCES[kind] and kind in kinds]
        fault = drawn[0] if drawn and not event.backfill else None
        wrong = _misreported(event, random) if fault == "edits" else None
        if fault == "edits" and not wrong:
            fault = None
        if wrong:
            yield Cue(due_s, key, wrong)
        elif fault in (None, "repeats"):
            yield true
        if fault:
            held.append((count + random.randint(*_LATE_BY[fault]), true))
        yield from release(count)
    yield from release(float("inf"))


def _misreported(event: FeedEvent, random: Random) -> Play | RugbyPlay | None:
    """The play with the ball spotted wrongly."""
    if isinstance(event, RugbyPlay) and event.x is not None:
        x = min(max(event.x + random.choice(_WRONG_BY_YARDS), 1), 99)
        return replace(event, x=x, text=_EDIT_LABEL)
    if not (isinstance(event, Play) and event.after and event.after.yards_to_goal):
        return None
    spot = min(max(event.after.yards_to_goal - random.choice(_WRONG_BY_YARDS), 1), 99)
    extra_yards, distance = event.after.yards_to_goal - spot, event.after.distance
    return replace(
        event,
        after=replace(event.after, yards_to_goal=spot, distance=distance and min(distance, spot)),
        yards=None if event.yards is None else min(max(event.yards + extra_yards, -99), 99),
        text=f"{_EDIT_LABEL} {event.text or ''}".strip()[:2000],
    )


def _stalling(cues: Iterable[Cue], random: Random) -> Iterator[Cue]:
    """The feed falls silent, then sends all that it owes. Tracking comes another way."""
    owed: list[Cue] = []
    for cue in cues:
        if owed and (cue.due_s >= owed[0].due_s or cue.event.run != owed[0].event.run):
            yield from (late._replace(due_s=min(late.due_s, cue.due_s)) for late in owed)
            owed = []
        if isinstance(cue.event, Frame):
            yield cue
        elif owed:
            owed.append(cue._replace(due_s=owed[0].due_s))
        elif not cue.event.backfill and random.random() < CHANCES["stalls"]:
            owed.append(cue._replace(due_s=cue.due_s + random.uniform(*_STALL_S)))
        else:
            yield cue
    yield from owed
