"""A game as its vendor lists it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

Stage = Literal["before", "playing", "paused", "over"]

_LONGEST_GAME = timedelta(hours=12)


@dataclass(frozen=True)
class ListedGame:
    id: str
    away: str
    home: str
    starts_at: datetime | None
    status: str
    stage: Stage = "before"

    def is_long_past(self, now: datetime) -> bool:
        return self.starts_at is not None and now - self.starts_at > _LONGEST_GAME
