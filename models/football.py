"""A league's two football networks, and the tables that go with them."""

from collections.abc import Sequence
from math import exp
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.along_field import punt_weights
from models.artifacts import Artifact
from models.football_features import feature_rows
from models.kicking import Kicking
from models.lookahead import Lookahead
from models.play_time import PlayTime
from models.position import FIELDS, Position
from models.runtime import Network

# By league, the name of its artifact. The two share a network's shape, and no weights.
NAME_OF_LEAGUE = {"nfl": "football", "cfb": "college"}
MARGIN_CHANGES = np.arange(-60, 61)
POINTS_TO_COME = np.arange(0, 110)
GAINS = np.arange(-25, 100)
# The first two are the attacker's touchdown on this drive; `touchdown_later` follows a change of
# possession. One distribution over all nine keeps the play, the drive and the next score in step.
NEXT_SCORES = (
    *("touchdown_on_play", "touchdown_on_drive", "touchdown_later", "field_goal", "safety"),
    *("touchdown_against", "field_goal_against", "safety_against", "none"),
)


class Distributions(NamedTuple):
    """One row a state, for its attacking side."""

    # Win, tie and lose.
    result: NDArray[np.float32]
    # Over `MARGIN_CHANGES`, `POINTS_TO_COME`, `GAINS` and `NEXT_SCORES`.
    margin_change: NDArray[np.float32]
    points_to_come: NDArray[np.float32]
    gain: NDArray[np.float32]
    next_score: NDArray[np.float32]


class FootballModel:
    NAME = NAME_OF_LEAGUE["nfl"]

    def __init__(self, artifact: Artifact) -> None:
        self.card = card = artifact.card
        self._network = Network(artifact.files[f"{card.name}.onnx"])
        # A model of format 1 has no network for the result, and reads it off the margin.
        self._result_network = (
            Network(artifact.files[f"{card.name}_result.onnx"]) if card.format > 1 else None
        )
        self._seasons = min(card.seasons), max(card.seasons)
        self.tables = tables = artifact.arrays(f"{card.name}.npz")
        self.play_time = PlayTime(tables["play_time_s"].tolist())
        self.kicking = Kicking(tables)
        self.punt_weights = punt_weights(self.kicking)
        self._input_scales = np.ones(len(FIELDS), np.float32)
        self._input_scales[FIELDS.index("spread")] = tables["spread_scale"]
        self.first_down_by_foul = float(tables["first_down_by_foul"])
        # By distance less one: the skew-t's share in the gain of a fourth down.
        self.run_weight = tables["run_weight"]
        self.try_points = float(tables["try_points"])
        touchdown = 6 + self.try_points
        self.score_values = np.array([*[touchdown] * 3, 3, 2, -touchdown, -3, -2, 0])

    def nearest_season(self, season: int | None) -> int:
        """Trends are not carried past the seasons that the model has seen."""
        first, last = self._seasons
        return last if season is None else min(max(season, first), last)

    def set_baseline(
        self, season: int | None, total: float | None, down: int, start_yards_to_goal: int
    ) -> float:
        """Mean exTrySet on this down, among possessions that began from that yard line.

        exTrySet rises with a game's expected total, so the mean must too: otherwise a whole
        high-scoring season would read as momentum.
        """
        tables, index = self.tables, self.nearest_season(season) - self._seasons[0]
        mean: float = tables["set_baseline"].item(index, down - 1, start_yards_to_goal - 1)
        above = 0.0 if total is None else total - tables["usual_total"].item(index)
        return min(mean * exp(tables["growth_per_total_point"].item(index, down - 1) * above), 1.0)

    @property
    def has_result_network(self) -> bool:
        return self._result_network is not None

    def lookahead(self) -> Lookahead:
        return Lookahead(self._results, self.kicking, self.punt_weights)

    def shapes(self, rows: NDArray[np.float32]) -> Distributions:
        """From `feature_rows`. Here `result` and the margin are the first network's alone."""
        return Distributions(*self._network.run(rows, Distributions._fields))

    def next_scores(self, positions: Sequence[Position]) -> NDArray[np.float32]:
        return self.shapes(feature_rows(positions, self.play_time)).next_score

    def _results(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        if self._result_network is None:
            positions = [Position(*row) for row in rows.tolist()]
            return self.shapes(feature_rows(positions, self.play_time)).result
        return self._result_network.run(rows * self._input_scales, ("result",))[0]
