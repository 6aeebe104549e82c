"""Which games a worker holds in memory. Any other comes back from the store when it is needed."""

import math
from collections import OrderedDict
from typing import NamedTuple

from msgspec import Struct

from engine.events import Fix, GameInfo, LogRow
from engine.frames import Frame
from engine.wire import Event, GameKey, RefusedError

DAY_S = 24 * 3600
MAX_FINISHED_GAMES = 64
# Tracking at 10 frames a second comes to 600.
MAX_LIVE_MESSAGES_A_MINUTE = 60_000
# An edit runs the totals on through the later plays, at about this many for the cost of one.
_PLAYS_CARRIED_FOR_ONE = 25
# Longer than the minute after which a bridge sends its whole game again.
_FINISHED_IDLE_S = 120
_LIVE_IDLE_S = 600
# A game may be announced, or postponed, weeks before it is played.
_UNFINISHED_KEPT_S = 30 * DAY_S


class Limits(NamedTuple):
    live_games: int = 1000
    # In the store, after a finished game's last event.
    keep_s: float = 7 * DAY_S


class Seat(Struct, gc=False):
    heard_s: float
    # None until the store has the game.
    facts: int | None
    minute_began_s: float = -math.inf
    live_events: int = 0
    live_frames: int = 0
    last_order: float = -math.inf

    def work_for(self, event: Event) -> int:
        """About how many plays the engine may have to compute."""
        if isinstance(event, Frame):
            return 1
        if isinstance(event, LogRow) and event.order > self.last_order:
            self.last_order = event.order
            return 1
        reaches_all = isinstance(event, GameInfo | Fix)
        return 1 + (self.facts or 0) // (1 if reaches_all else _PLAYS_CARRIED_FOR_ONE)

    def count_live(self, event: Event) -> None:
        """Frames count apart, so that a runaway tracker costs the game no play."""
        if self.heard_s - self.minute_began_s >= 60:
            self.minute_began_s, self.live_events, self.live_frames = self.heard_s, 0, 0
        if isinstance(event, Frame):
            self.live_frames += 1
            count, kind = self.live_frames, "frames"
        else:
            self.live_events += 1
            count, kind = self.live_events, "events"
        if count > MAX_LIVE_MESSAGES_A_MINUTE:
            raise RefusedError(
                f"the game is over the limit of {MAX_LIVE_MESSAGES_A_MINUTE} live {kind} a minute"
            )


class Roster:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        # Each in the order in which they were last heard from.
        self.live: OrderedDict[GameKey, Seat] = OrderedDict()
        self.finished: OrderedDict[GameKey, Seat] = OrderedDict()

    def __contains__(self, key: GameKey) -> bool:
        return key in self.live or key in self.finished

    def hear(self, key: GameKey, now_s: float) -> Seat | None:
        seats = self.live if key in self.live else self.finished
        if seat := seats.get(key):
            seats.move_to_end(key)
            seat.heard_s = now_s
        return seat

    def admit(self, key: GameKey, stored_facts: int | None, now_s: float) -> Seat:
        """A game that has begun is never turned away."""
        if stored_facts is None and len(self.live) >= self._limits.live_games:
            raise RefusedError(
                f"the worker is at its limit of {self._limits.live_games} live games (--max-games)"
            )
        seat = self.live[key] = Seat(now_s, stored_facts)
        return seat

    def is_stored(self, key: GameKey) -> bool:
        return (self.live.get(key) or self.finished[key]).facts is not None

    def settle(self, key: GameKey, facts: int, is_finished: bool) -> None:
        seat = self.live.pop(key, None) or self.finished.pop(key)
        seat.facts = facts
        (self.finished if is_finished else self.live)[key] = seat

    def drop(self, key: GameKey) -> None:
        self.live.pop(key, None)
        self.finished.pop(key, None)

    def keep_ms(self, key: GameKey) -> int:
        """How long the store should keep the game from now. 0 is for ever."""
        keep_s = max(self._limits.keep_s, 0 if key in self.finished else _UNFINISHED_KEPT_S)
        return 0 if keep_s == math.inf else math.ceil(1000 * keep_s)

    def due_to_leave(self, now_s: float) -> set[GameKey]:
        due = set()
        for seats, most, idle_s in (
            (self.live, self._limits.live_games, _LIVE_IDLE_S),
            (self.finished, MAX_FINISHED_GAMES, min(_FINISHED_IDLE_S, self._limits.keep_s)),
        ):
            for position, (key, seat) in enumerate(seats.items()):
                if len(seats) - position <= most and now_s - seat.heard_s < idle_s:
                    break
                due.add(key)
        return due
