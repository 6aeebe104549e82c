"""Which of an operator's fixes are in force, in any sport."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from engine.events import FIXABLE, FeedEvent, Fix, Fixable, GameStatus
from engine.updates import Update


class Fixes(NamedTuple):
    """By what each one fixes. None where the feed has the say."""

    spread: Fix | None = None
    score: Fix | None = None
    timeouts: Fix | None = None
    situation: Fix | None = None

    @property
    def names(self) -> tuple[Fixable, ...]:
        return tuple(fix.what for fix in self if fix)

    @property
    def change_present(self) -> bool:
        return bool(self.score or self.timeouts or self.situation)

    @property
    def points(self) -> tuple[int, int] | None:
        """A score and a situation both state one, and the operator's later word holds."""
        stating = [fix for fix in (self.score, self.situation) if fix]
        return max(stating, key=lambda fix: fix.revision).points if stating else None


def fixes_in(facts: Mapping[str, FeedEvent]) -> Fixes:
    held = (facts.get(f"fix:{what}") for what in FIXABLE)
    return Fixes(*(fix if isinstance(fix, Fix) and not fix.released else None for fix in held))


def status_with(status: GameStatus | None, points: tuple[int, int]) -> GameStatus:
    status = status or GameStatus(revision=0, status="scheduled")
    return replace(status, home_score=points[0], away_score=points[1])


def showing_fixes(
    state: Update, names: tuple[Fixable, ...], feed_points: tuple[int, int] | None = None
) -> Update:
    home, away = feed_points or (None, None)
    return replace(state, fixed=names, feed_home_score=home, feed_away_score=away)
