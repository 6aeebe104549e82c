"""Rugby league matches, as the steps that the engine makes of their plays."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.events import FeedEvent
from engine.rugby.log import MatchLog
from engine.rugby.state import MatchSetup, MatchStep
from replay.logs import log_of


class Match(NamedTuple):
    id: str
    season: int
    setup: MatchSetup
    steps: list[MatchStep]
    home_score: int
    away_score: int
    # If not, the score is the latest. Its tackles are as good as any.
    finished: bool

    @property
    def has_tackles(self) -> bool:
        return any(step.after.tracked for step in self.steps)

    @property
    def simulated(self) -> bool:
        return any(step.after.simulated for step in self.steps)


def as_match(game: str, events: Sequence[FeedEvent]) -> Match | None:
    """None for a match that lacks plays or a season."""
    log = log_of(MatchLog, events, "nrl")
    end = log.whole().standing or (log.steps[-1] if log.steps else None)
    if end is None or log.setup.season is None or not log.steps:
        return None
    return Match(
        game,
        log.setup.season,
        log.setup,
        log.steps,
        end.after.home_score,
        end.after.away_score,
        end.standing == "final",
    )
