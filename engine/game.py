"""One run of one game: its log, its timeline, its punts, its alerts, and what is current."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from engine.alerts.desk import AlertDesk, Before
from engine.alerts.memory import Memory
from engine.alerts.punts import PuntAlerts
from engine.alerts.reading import last_play
from engine.alerts.rules import AlertRules
from engine.editable_log import Splice
from engine.events import FeedEvent
from engine.fixes import showing_fixes
from engine.frames import Frame
from engine.punt_forecast import risk_in_flight
from engine.punt_on_air import PuntOnAir
from engine.punts import InFlight, PuntFinder
from engine.runs import Header
from engine.sports import SPORT_OF_LEAGUE
from engine.timeline import Entry, Publication, Timeline
from engine.updates import State
from engine.wire import GameKey
from models.bundle import Models
from models.punt import FlightForecast


class GameRun:
    def __init__(
        self,
        header: Header,
        models: Models,
        key: GameKey,
        alert_rules: AlertRules | None,
        facts: Iterable[FeedEvent] = (),
    ) -> None:
        self.mode, self.id = header.mode, header.run
        self.sport = SPORT_OF_LEAGUE[key.league]
        self.log = self.sport.log(facts, key.league)
        self.punts = PuntFinder()
        self.punt_on_air = PuntOnAir()
        self.present_withheld = False
        self._models = models
        self._timeline = Timeline()
        self._season: int | None = None
        self._present_moved = False
        self.alerts_said: Memory = ()
        rules, game = alert_rules[key.league] if alert_rules else None, ":".join(key)
        self._desk = AlertDesk(game, rules) if rules else None
        self._punt_alerts = PuntAlerts(game, rules.punt) if rules else None

    def take(
        self,
        event: FeedEvent,
        splice: Splice[Any, Any] | None,
        scored: Iterator[Entry],
        rescores: bool,
    ) -> list[Publication]:
        """What to publish for one event: its corrections, then the present and its alerts."""
        timeline = self._timeline
        before = Before(last_play(timeline), timeline.present, not self.present_withheld)
        changes = self.revise(splice, scored) if splice else []
        if rescores:
            changes = timeline.revising_all(changes)
        if not (changes or self._present_moved) or self._desk is None:
            # A mere repeat may be the broker's, so it must not end a backfill.
            return self._announce(changes, event.backfill or not (splice or rescores))
        alerts, self.alerts_said = self._desk.after(
            event, changes, before, timeline, self.alerts_said
        )
        return [
            *(alert for alert in alerts if not alert.current),
            *self._announce(changes, event.backfill),
            *(alert for alert in alerts if alert.current),
        ]

    def revise(self, splice: Splice[Any, Any], scored: Iterator[Entry]) -> list[Publication]:
        """Takes the splice's own steps from `scored`, and lists the values that they change."""
        steps = list(islice(scored, len(splice.steps)))
        standing = next(scored) if splice.standing else None
        if any(splice.fixes):
            _show_fixes(splice, steps, standing)
        was = self._timeline.present
        changes = self._timeline.splice(splice.start, splice.stop, steps, standing)
        now = self._timeline.present
        self._present_moved = bool(was and now and was.play != now.play)
        if was and now and self._present_moved:
            self.punt_on_air.plays_moved(was, now)
        self._season = splice.setup.season if splice.setup.league == "nfl" else None
        return changes

    def _announce(self, changes: list[Publication], withhold: bool) -> list[Publication]:
        """Any change ends with the present, unless that is withheld."""
        due = bool(changes) or self._present_moved or self.present_withheld
        self._present_moved, self.present_withheld = False, due and withhold
        return self._timeline.ending_with_present(changes) if due and not withhold else changes

    def present(self) -> list[Publication]:
        on_air = self._timeline.present and not self.present_withheld
        return self._timeline.ending_with_present([]) if on_air else []

    def return_risk(
        self, frame: Frame, punt: InFlight, forecast: FlightForecast
    ) -> list[Publication]:
        risk = risk_in_flight(frame, punt, forecast, self._season in self._models.punt.seasons)
        return self._with_alerts(self.punt_on_air.in_air(risk, frame.backfill))

    def punt_arrived(self) -> list[Publication]:
        return self._with_alerts(self.punt_on_air.arrived())

    def _with_alerts(self, risks: list[Publication]) -> list[Publication]:
        if self._punt_alerts is None:
            return risks
        return risks + self._punt_alerts.after(risks, self._timeline.present)


def _show_fixes(splice: Splice[Any, Any], steps: list[Entry], standing: Entry | None) -> None:
    """Only the spread reaches the plays. The other fixes make a present of their own."""
    for signals in (entry.signals for entry in steps if splice.fixes.spread):
        signals[State.signal] = showing_fixes(signals[State.signal], ("spread",))
    if standing:
        state = standing.signals[State.signal]
        standing.signals[State.signal] = showing_fixes(
            state, splice.fixes.names, splice.feed_points
        )
