"""A script: the events of a replay in order, each with the second at which it is due."""

import heapq
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import msgspec
from msgspec.structs import replace

from engine.events import Name
from engine.frames import FRAMES_PER_S, Frame
from engine.rugby.events import RugbyPlay
from engine.rugby.rules import elapsed_s
from engine.rules import PERIOD_S
from engine.wire import Event, GameKey
from replay.files import InputError
from streams.documents import AnyDocument, AnyPlay

# A longer gap between two stamps is a wrong stamp or a suspended game. Nobody wants to wait it out.
_LONGEST_GAP_S = 1800
_UNKNOWN_GAP_S = 5
_DAY_S = 86_400


class Cue(NamedTuple):
    due_s: float
    key: GameKey
    event: Event


class Script(NamedTuple):
    """The cues are built only as they are read. `length` is close enough for a progress bar."""

    games: list[GameKey]
    length: int
    cues: Callable[[], Iterable[Cue]]
    # In Unix seconds, where the file gives times.
    kickoff_s: float | None = None


class Tracked(Protocol):
    @property
    def started_s(self) -> float | None: ...

    def frames(self) -> list[Frame]: ...


def game_cues(game: AnyDocument, tracking: Mapping[str, Tracked]) -> Iterator[Cue]:
    """Paced by timestamps, else by the game clock. As when live, a play follows its frames."""
    key = game.key
    yield Cue(0, key, game.info)
    snap_s = done_s = 0.0
    plays: Sequence[AnyPlay] = game.plays
    for previous, play in zip([None, *plays], plays, strict=False):
        if previous:
            gap_s = stamp_gap_s(game.snapped_at_s.get(previous.id), game.snapped_at_s.get(play.id))
            snap_s = max(snap_s + (play_gap_s(previous, play) if gap_s is None else gap_s), done_s)
        done_s = snap_s
        if tracked := tracking.get(play.id):
            for done_s, frame in _timed(tracked.frames(), snap_s):
                yield Cue(done_s, key, replace(frame, period=play.period, clock_s=play.clock_s))
        yield Cue(done_s, key, play)
    if game.status:
        yield Cue(done_s, key, game.status)


def tracking_cues(key: GameKey, plays: Sequence[Tracked]) -> Iterator[Cue]:
    """Frames with no play-by-play."""
    snap_s = done_s = 0.0
    for previous, play in zip([None, *plays], plays, strict=False):
        if previous:
            gap_s = stamp_gap_s(previous.started_s, play.started_s)
            snap_s = done_s + _UNKNOWN_GAP_S if gap_s is None else max(snap_s + gap_s, done_s)
        for done_s, frame in _timed(play.frames(), snap_s):
            yield Cue(done_s, key, frame)


def in_turn(scripts: Iterable[Script]) -> Iterator[Cue]:
    for script in scripts:
        yield from script.cues()


def all_at_once(scripts: Sequence[Script]) -> Iterator[Cue]:
    """Games of one day kick off as far apart as they really did. Any others start together."""
    kickoffs_s = [script.kickoff_s for script in scripts if script.kickoff_s]
    first_s = min(kickoffs_s, default=0)
    if max(kickoffs_s, default=0) - first_s >= _DAY_S:
        return _merged(script.cues() for script in scripts)
    return _merged(shifted(s.cues(), (s.kickoff_s or first_s) - first_s) for s in scripts)


def shifted(cues: Iterable[Cue], by_s: float) -> Iterator[Cue]:
    return (Cue(max(due_s + by_s, 0), key, event) for due_s, key, event in cues)


def game_by_game(
    script: Script, change: Callable[[GameKey, Iterable[Cue]], Iterator[Cue]]
) -> Script:
    """The script with each of its games changed apart from the others."""

    def cues() -> Iterator[Cue]:
        if len(script.games) == 1:
            return change(script.games[0], script.cues())
        cues_of: dict[GameKey, list[Cue]] = {}
        for cue in script.cues():
            cues_of.setdefault(cue.key, []).append(cue)
        return _merged(change(key, own) for key, own in cues_of.items())

    return script._replace(cues=cues)


def _merged(games: Iterable[Iterable[Cue]]) -> Iterator[Cue]:
    return heapq.merge(*games, key=lambda cue: cue.due_s)


def renamed(script: Script, key: GameKey) -> Script:
    return Script([key], script.length, lambda: (cue._replace(key=key) for cue in script.cues()))


def run_id(chosen: str | None = None) -> str:
    """The user's choice, checked, or a new id."""
    if chosen is None:
        return f"replay-{uuid.uuid4().hex[:10]}"
    try:
        checked: str = msgspec.convert(chosen, Name)
    except msgspec.ValidationError as error:
        raise InputError(f"the run's id: {error}") from error
    return checked


def as_run(event: Event, run: str) -> Event:
    return replace(event, mode="replay", run=f"{run[:56]}-{event.run}" if event.run else run)


def stamp_gap_s(earlier_s: float | None, later_s: float | None) -> float | None:
    if earlier_s is None or later_s is None or not 0 <= later_s - earlier_s <= _LONGEST_GAP_S:
        return None
    return later_s - earlier_s


def _timed(frames: Sequence[Frame], start_s: float) -> Iterator[tuple[float, Frame]]:
    due_s = start_s
    for previous, frame in zip([None, *frames], frames, strict=False):
        if previous:
            due_s += min((frame.frame - previous.frame) / FRAMES_PER_S, _UNKNOWN_GAP_S)
        yield due_s, frame


def play_gap_s(previous: AnyPlay, play: AnyPlay) -> float:
    """By the game clock."""
    if previous.clock_s is None or play.clock_s is None:
        return _UNKNOWN_GAP_S
    if isinstance(play, RugbyPlay):
        return max(
            elapsed_s(play.period, play.clock_s) - elapsed_s(previous.period, previous.clock_s), 0
        )
    if play.period == previous.period:
        return max(previous.clock_s - play.clock_s, 0)
    return previous.clock_s + (PERIOD_S - play.clock_s if play.period <= 4 else 0)
