"""Finished rugby league matches, as the steps that the engine makes of their plays."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from engine.events import FeedEvent
from engine.rugby.log import MatchLog
from engine.rugby.state import MatchSetup, MatchStep
from engine.wire import RefusedError


class Match(NamedTuple):
    id: str
    season: int
    setup: MatchSetup
    steps: list[MatchStep]
    home_score: int
    away_score: int

    @property
    def has_tackles(self) -> bool:
        return any(step.after.tracked for step in self.steps)

    @property
    def simulated(self) -> bool:
        return any(step.after.simulated for step in self.steps)


def as_match(game: str, events: Iterable[FeedEvent]) -> Match | None:
    """None for a match that lacks plays, a season or a final score."""
    log = MatchLog()
    for event in events:
        with suppress(RefusedError):
            log.accept(event)
    end = log.whole().standing or (log.steps[-1] if log.steps else None)
    if end is None or end.standing != "final" or log.setup.season is None or not log.steps:
        return None
    return Match(
        game, log.setup.season, log.setup, log.steps, end.after.home_score, end.after.away_score
    )
