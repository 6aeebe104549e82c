"""From a script, which may be a recording, to the facts that stood at its end."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from engine.editable_log import EditableLog, slot_of
from engine.events import FeedEvent
from engine.frames import Frame
from engine.wire import GameKey, RefusedError
from replay.script import Script

Log = TypeVar("Log", bound=EditableLog[Any, Any, Any])


def latest_runs(script: Script) -> dict[GameKey, list[FeedEvent]]:
    events_of: dict[GameKey, list[FeedEvent]] = {key: [] for key in script.games}
    for _, key, event in script.cues():
        if not isinstance(event, Frame):
            events_of[key].append(event)
    return {
        key: [event for event in events if event.run == events[-1].run]
        for key, events in events_of.items()
    }


def log_of(
    new_log: Callable[[Iterable[FeedEvent], str], Log], events: Sequence[FeedEvent], league: str
) -> Log:
    if len(set(map(slot_of, events))) == len(events):
        return new_log(events, league)
    # A recording holds revisions, and the log knows which of them stands.
    log = new_log((), league)
    for event in events:
        with suppress(RefusedError):
            log.accept(event)
    return log
