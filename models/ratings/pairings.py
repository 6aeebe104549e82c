"""One season's games as arrays: who met whom, and where."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Pairings(NamedTuple):
    """A statistic that goes with these has a row a game: the home side's, then the away side's."""

    team_count: int
    # A row a game: the numbers of the home and the away team.
    sides: Ints
    neutral: NDArray[np.bool_]

    def only(self, games: NDArray[Any]) -> "Pairings":
        return Pairings(self.team_count, self.sides[games], self.neutral[games])

    def games_played(self) -> Ints:
        return np.bincount(self.sides.ravel(), minlength=self.team_count)

    def totals(self, values: Floats | float) -> Floats:
        """At [i, j], the sum of what i did against j."""
        matrix = np.zeros((self.team_count, self.team_count))
        np.add.at(matrix, (self.sides, self.sides[:, ::-1]), values)
        return matrix

    def groups(self) -> Ints:
        """For each team, the lowest team that some chain of games links it to."""
        group = np.arange(self.team_count)
        while (group[self.sides[:, 0]] != group[self.sides[:, 1]]).any():
            np.minimum.at(group, self.sides, group[self.sides[:, ::-1]])
            group = group[group]
        return group
