"""Plays cues: to a bus, or straight through the engine. A `speed` of None is unpaced."""

import asyncio
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from engine.alerts.rules import AlertRules
from engine.core import Engine, Incoming
from engine.events import GameStatus
from engine.frames import Frame
from engine.updates import Times, Update
from engine.wire import Event, GameKey, encode, topic_for
from models.bundle import Models
from replay.files import Report
from replay.script import Cue, Script, all_at_once, as_run, in_turn
from streams.bus import Publisher
from streams.heartbeats import heartbeats

_LARGEST_BATCH = 256


async def publish_scripts(
    scripts: Sequence[Script],
    publisher: Publisher,
    run: str,
    speed: float | None,
    on_sent: Callable[[GameKey, Event], None] = lambda key, event: None,
) -> None:
    """Paced games play side by side, as on a Sunday; unpaced ones in turn."""
    started_s = time.monotonic()
    async with heartbeats(publisher) as vouch:
        for due_s, key, event in all_at_once(scripts) if speed else in_turn(scripts):
            if speed and time.monotonic() < (due_at_s := started_s + due_s / speed):
                await publisher.flush()
                await asyncio.sleep(due_at_s - time.monotonic())
            # A paced frame is as perishable as a live one. An unpaced replay must lose none.
            qos = 0 if speed and isinstance(event, Frame) else 1
            await publisher.publish(topic_for(key, event), encode(as_run(event, run)), qos)
            if speed:
                is_over = isinstance(event, GameStatus) and event.status == "final"
                vouch(key, 0 if is_over else math.inf)
            on_sent(key, event)
    await publisher.flush()


def run_scripts(
    scripts: Sequence[Script],
    models: Models,
    run: str,
    speed: float | None,
    report: Report,
    on_done: Callable[[int], None] = lambda count: None,
    alert_rules: AlertRules | None = None,
) -> Iterator[list[Update]]:
    """The updates, a batch at a time."""
    engine = Engine(models, alert_rules)

    def updates_for(cues: list[Cue]) -> list[Update]:
        times = Times(received_s=time.time())
        outcome = engine.apply([Incoming(key, as_run(event, run), times) for _, key, event in cues])
        times.published_s = time.time()
        for position, reason in outcome.refused:
            report(f"game {cues[position].key.game}: {reason}")
        on_done(len(cues))
        return [update for changes in outcome.games.values() for update in changes.updates]

    if speed:
        yield from map(updates_for, _when_due(all_at_once(scripts), speed))
        return
    last_script_of = {key: index for index, script in enumerate(scripts) for key in script.games}
    for index, script in enumerate(scripts):
        cues = iter(script.cues())
        while batch := list(islice(cues, _LARGEST_BATCH)):
            yield updates_for(batch)
        for key in script.games:
            if last_script_of[key] == index:
                engine.forget(key)


def _when_due(cues: Iterable[Cue], speed: float) -> Iterator[list[Cue]]:
    """Whatever is due goes together, so that a replay that falls behind catches up."""
    started_s = time.monotonic()
    batch: list[Cue] = []
    for cue in cues:
        due_at_s = started_s + cue.due_s / speed
        if batch and (time.monotonic() < due_at_s or len(batch) == _LARGEST_BATCH):
            yield batch
            batch = []
        if (wait_s := due_at_s - time.monotonic()) > 0:
            time.sleep(wait_s)
        batch.append(cue)
    if batch:
        yield batch
