"""A game as its vendor lists it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

Stage = Literal["before", "playing", "paused", "over"]

_LONGEST_GAME = timedelta(hours=12)
_POSSIBLE_YEARS = range(1974, 2101)


@dataclass(frozen=True)
class ListedGame:
    id: str
    away: str
    home: str
    starts_at: datetime | None
    status: str
    stage: Stage = "before"

    def __post_init__(self) -> None:
        # A placeholder such as the year 1 has no local time.
        if self.starts_at and self.starts_at.year not in _POSSIBLE_YEARS:
            object.__setattr__(self, "starts_at", None)

    def is_long_past(self, now: datetime) -> bool:
        return self.starts_at is not None and now - self.starts_at > _LONGEST_GAME
