"""The engine: a batch of events in, each game's updates and facts to store out.

A batch takes three passes: fold every event into its game's log; run each model once over all that
changed; then build the updates event by event. The first and last keep to the order of events, and
a model's answer does not depend on its batch, so where batches are cut changes nothing.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from engine.alerts.rules import AlertRules
from engine.editable_log import Splice, slot_of
from engine.events import FeedEvent
from engine.frames import Frame
from engine.game import GameRun
from engine.punts import InFlight
from engine.runs import Header, enter_run
from engine.sports import Sport
from engine.timeline import Publication
from engine.updates import SIGNALS, Alert, ReturnRisk, Times, Update
from engine.wire import Event, GameKey, RefusedError
from models.bundle import Models


class Incoming(NamedTuple):
    key: GameKey
    event: Event
    times: Times | None = None


class Changes(Struct):
    """What one batch did to one game."""

    header: Header
    seq_before: int
    # A new run began: the facts and latest values stored so far are void.
    restarted: bool = False
    facts: dict[str, FeedEvent] = {}
    updates: list[Update] = []
    # None where a signal has no value for the present any more.
    latest: dict[str, Update | None] = {}


class Outcome(NamedTuple):
    games: dict[GameKey, Changes]
    # The position in the batch of each event that was refused, and why.
    refused: list[tuple[int, str]]


class _Job(Struct):
    """An event, between the first pass and the last."""

    incoming: Incoming
    run: GameRun
    opens_run: bool
    splice: Splice[Any, Any] | None = None
    rescores: bool = False
    flight: InFlight | None = None


class Engine:
    def __init__(self, models: Models, alert_rules: AlertRules | None = None) -> None:
        """Without `alert_rules` it raises no alerts, as suits scoring and training."""
        self._models, self._alert_rules = models, alert_rules
        self._games: dict[GameKey, tuple[Header, GameRun]] = {}

    def restore(self, key: GameKey, header: Header, facts: Iterable[FeedEvent]) -> None:
        """Picks a game up from the store. Nothing is published."""
        run = GameRun(header, self._models, key, self._alert_rules, facts)
        run.present_withheld, run.log.edits = header.present_withheld, header.edits
        run.alerts_said = header.alerts
        if run.log.facts:
            splice = run.log.whole()
            run.revise(splice, run.sport.entries(_steps_of(splice), self._models))
        self._games[key] = header, run

    def forget(self, key: GameKey) -> None:
        self._games.pop(key, None)

    def facts(self, key: GameKey) -> dict[str, FeedEvent]:
        return self._games[key][1].log.facts

    def republish(self, key: GameKey, times: Times) -> Changes:
        """The game's present again, for a store that has lost it."""
        header, run = self._games[key]
        changes = Changes(header, header.seq)
        _stamp(changes, key, run, run.present(), times)
        return changes

    def apply(self, batch: Sequence[Incoming]) -> Outcome:
        jobs, games, refused = [], dict[GameKey, Changes](), []
        for position, incoming in enumerate(batch):
            try:
                if job := self._fold(incoming):
                    jobs.append(job)
            except RefusedError as error:
                refused.append((position, str(error)))

        steps: dict[Sport, list[tuple[Any, Any]]] = {}
        for job in jobs:
            if job.splice:
                steps.setdefault(job.run.sport, []).extend(_steps_of(job.splice))
        flights = [job.flight.row for job in jobs if job.flight]
        scored = {sport: sport.entries(own, self._models) for sport, own in steps.items()}
        risks = iter(self._models.punt.predict(flights) if flights else ())

        for job in jobs:
            key, event, _ = job.incoming
            if isinstance(event, Frame) and job.flight:
                publications = job.run.return_risk(event, job.flight, next(risks))
            elif isinstance(event, Frame):
                publications = job.run.punt_arrived()
            else:
                entries = scored.get(job.run.sport, iter(()))
                publications = job.run.take(event, job.splice, entries, job.rescores)
            if key not in games:
                header = self._games[key][0]
                games[key] = Changes(header, header.seq)
            _record(games[key], job, publications)
        return Outcome(games, refused)

    def _fold(self, incoming: Incoming) -> _Job | None:
        key, event, _ = incoming
        header, run = self._games.get(key) or (Header(), None)
        opens_run = enter_run(header, event, has_plays=bool(run and run.log.facts))
        if opens_run or run is None:
            header.models = self._models.id
            run = GameRun(header, self._models, key, self._alert_rules)
            self._games[key] = header, run
        if isinstance(event, Frame):
            was_in_flight = run.punts.in_flight
            flight = run.punts.observe(event)
            landed = was_in_flight and not run.punts.in_flight
            matters = flight or landed or opens_run
            return _Job(incoming, run, opens_run, flight=flight) if matters else None
        splice = run.log.accept(event)
        # One timeline never mixes two sets of models, so the whole game is published again.
        rescores, header.models = header.models != self._models.id, self._models.id
        return _Job(incoming, run, opens_run, splice, rescores)


def _steps_of(splice: Splice[Any, Any]) -> list[tuple[Any, Any]]:
    steps = [*splice.steps, splice.standing] if splice.standing else splice.steps
    return [(step, splice.setup) for step in steps]


def _record(changes: Changes, job: _Job, publications: list[Publication]) -> None:
    key, event, times = job.incoming
    if job.opens_run:
        changes.restarted, changes.facts, changes.latest = True, {}, {}
    if not isinstance(event, Frame):
        if job.splice:
            changes.facts[slot_of(event)] = event
        if publications and publications[-1].current:
            held = ReturnRisk.signal if job.run.punt_on_air.frames_hold else None
            changes.latest |= dict.fromkeys(signal for signal in SIGNALS if signal != held)
    _stamp(changes, key, job.run, publications, times)


def _stamp(
    changes: Changes, key: GameKey, run: GameRun, values: list[Publication], times: Times | None
) -> None:
    header, (league, game) = changes.header, key
    header.present_withheld, header.edits = run.present_withheld, run.log.edits
    header.alerts = run.alerts_said
    for value, current, revised, deleted in values:
        header.seq += 1
        update = replace(
            value,
            league=league,
            game=game,
            seq=header.seq,
            mode=run.mode,
            run=run.id,
            current=current,
            revised=revised,
            deleted=deleted,
            times=times,
        )
        changes.updates.append(update)
        if current and type(update) is not Alert and not run.punt_on_air.outranks(update):
            is_over = isinstance(update, ReturnRisk) and update.flight == "over"
            changes.latest[update.signal] = None if is_over else update
