"""One run of one game: its log, its timeline, its punts, and which updates count as current."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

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
from models.bundle import Models
from models.punt import FlightForecast


class GameRun:
    def __init__(
        self, header: Header, models: Models, league: str, facts: Iterable[FeedEvent] = ()
    ) -> None:
        self.mode, self.id = header.mode, header.run
        self.sport = SPORT_OF_LEAGUE[league]
        self.log = self.sport.log(facts, league)
        self.punts = PuntFinder()
        self.punt_on_air = PuntOnAir()
        self.present_withheld = False
        self._models = models
        self._timeline = Timeline()
        self._season: int | None = None
        self._present_moved = False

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

    def announce(
        self, changes: list[Publication], withhold: bool, rescores: bool
    ) -> list[Publication]:
        """What to publish for one event. Any change ends with the present, unless withheld."""
        if rescores:
            changes = self._timeline.revising_all(changes)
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
        return self.punt_on_air.in_air(risk, frame.backfill)


def _show_fixes(splice: Splice[Any, Any], steps: list[Entry], standing: Entry | None) -> None:
    """Only the spread reaches the plays. The other fixes make a present of their own."""
    for signals in (entry.signals for entry in steps if splice.fixes.spread):
        signals[State.signal] = showing_fixes(signals[State.signal], ("spread",))
    if standing:
        state = standing.signals[State.signal]
        standing.signals[State.signal] = showing_fixes(
            state, splice.fixes.names, splice.feed_points
        )
