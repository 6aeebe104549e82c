"""What comes of a kick or a try, as tables counted from real plays."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.position import Number

# Where a loose or kicked ball ends: the other side's first down by yards to goal less one, then
# the same side's from `KEPT`, then a touchdown for the other side.
KEPT, TOUCHDOWN_AGAINST, ENDINGS = 99, 198, 199


class Kicking:
    """Seasons and yards may be numbers or arrays."""

    def __init__(self, tables: Mapping[str, NDArray[Any]]) -> None:
        self._first_season = int(tables["first_kicking_season"])
        self._field_goal, self._punt = tables["field_goal"], tables["punt"]
        self._extra_point, self._two_point = tables["extra_point"], tables["two_point"]
        self.tries, self.field_goals = cache(self._tries), cache(self._field_goals)

    def field_goal(self, season: Number, yards_to_goal: Number) -> Number:
        """0 from beyond any kicker's range."""
        return self._field_goal[self._row(season), _index(yards_to_goal)]

    def extra_point(self, season: Number) -> Number:
        return self._extra_point[self._row(season)]

    def two_point(self, season: Number) -> Number:
        return self._two_point[self._row(season)]

    def punt(self, yards_to_goal: Number) -> Number:
        """The chance of each of the `ENDINGS`."""
        return self._punt[_index(yards_to_goal)]

    def _tries(self, season: int) -> list[tuple[int, float]]:
        """The points and the chance of the kick, then of going for two."""
        return [(1, float(self.extra_point(season))), (2, float(self.two_point(season)))]

    def _field_goals(self, season: int) -> list[float]:
        """By yards to goal less one."""
        chances: list[float] = self._field_goal[self._row(season)].tolist()
        return chances

    def _row(self, season: Number) -> Number:
        row = np.asarray(season, int) - self._first_season
        return np.minimum(np.maximum(row, 0), len(self._field_goal) - 1)


def _index(yards_to_goal: Number) -> Number:
    return np.asarray(yards_to_goal, int) - 1
