"""Which run an event belongs to. A game has one run at a time, and a new one starts it afresh."""

from msgspec import Struct

from engine.alerts.memory import Memory
from engine.events import Fix, Mode
from engine.frames import Frame
from engine.wire import Event, RefusedError

_PAST_RUNS_KEPT = 64


class Header(Struct, kw_only=True):
    """All that a game keeps in the store besides its facts."""

    seq: int = 0
    mode: Mode = "live"
    # Empty until the first event.
    run: str = ""
    past_runs: list[str] = []
    models: str = ""
    # Backfill has moved the present, which has not been published as current yet.
    present_withheld: bool = False
    # Of this run, towards its limit.
    edits: int = 0
    alerts: Memory = ()


def enter_run(header: Header, event: Event, has_plays: bool) -> bool:
    """Moves `header` to the event's run if that is a new one, and says whether it did."""
    if header.run and event.mode == header.mode:
        # Live tracking has its own publisher, which must never wipe the plays.
        is_live_frame = event.mode == "live" and isinstance(event, Frame)
        if is_live_frame or event.run == header.run or _joins_unnamed(header, event):
            return False
    if header.run and header.mode == "live" and event.mode == "replay":
        raise RefusedError("a replay never overwrites a live game: rename it with --game-as")
    if has_plays and event.mode == "live" and isinstance(event, Frame):
        raise RefusedError("this game is a replay, which a live frame alone does not replace")
    if header.mode == "replay" and event.mode == "live" and isinstance(event, Fix):
        raise RefusedError('this game is a replay: give its fix "mode": "replay"')
    run = event.run or event.mode
    if f"{event.mode}:{run}" in header.past_runs:
        raise RefusedError(f"run {run!r} has ended: run {header.run!r} took over this game")
    if header.run:
        header.past_runs = [*header.past_runs, f"{header.mode}:{header.run}"][-_PAST_RUNS_KEPT:]
    header.mode, header.run = event.mode, run
    return True


def _joins_unnamed(header: Header, event: Event) -> bool:
    """A source that names no run goes on sending after another has taken its game over."""
    was_replaced = f"{event.mode}:{event.mode}" in header.past_runs
    return event.run is None and (not was_replaced or isinstance(event, Fix | Frame))
