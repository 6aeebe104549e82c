"""Serves the football networks, and reads each published figure off their distributions."""

from collections.abc import Sequence
from itertools import chain
from math import exp
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.artifacts import Artifact
from models.football_features import LEAD, WIDTH, football_features
from models.grids import mid_percentile, quantiles
from models.kicking import Kicking
from models.lookahead import Lookahead
from models.play_time import PlayTime
from models.position import FIELDS, TRY, Position
from models.runtime import open_network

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
# No possible result is shown as 0 or 1 until the rules have decided the game.
LEAST_CHANCE = 0.0001
_ROWS_PER_CALL = 256
_MARGIN_CHANGES = MARGIN_CHANGES.astype(np.float32)


class Forecast(NamedTuple):
    """For the attacking side. `gain` figures are for a run or a pass from this spot."""

    win: float
    tie: float
    lose: float
    touchdown_on_play: float
    touchdown_on_drive: float
    expected_points: float
    margin_mean: float
    points_to_come: float
    gain_mean: float
    gain_loss: float
    gain_first_down: float
    percentile: float
    margin_quantiles: list[int]
    gain_quantiles: list[int]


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
        self._network = open_network(artifact.files[f"{card.name}.onnx"])
        # A model of format 1 has no network for the result, and reads it off the margin.
        self._result_network = (
            open_network(artifact.files[f"{card.name}_result.onnx"]) if card.format > 1 else None
        )
        self._seasons = min(card.seasons), max(card.seasons)
        self.tables = tables = artifact.arrays(f"{card.name}.npz")
        self.play_time = PlayTime(tables["play_time_s"].tolist())
        self.kicking = Kicking(tables)
        self._input_scales = np.ones(len(FIELDS), np.float32)
        self._input_scales[FIELDS.index("spread")] = tables["spread_scale"]
        self.first_down_by_foul = float(tables["first_down_by_foul"])
        # By distance less one: the skew-t's share in the gain of a fourth down.
        self.run_weight = tables["run_weight"]
        self.try_points = float(tables["try_points"])
        touchdown = 6 + self.try_points
        self._score_values = np.array([*[touchdown] * 3, 3, 2, -touchdown, -3, -2, 0])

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

    def lookahead(self) -> Lookahead:
        return Lookahead(self._results, self.kicking)

    def gains(self, positions: Sequence[Position]) -> NDArray[np.float32]:
        return self._outputs(feature_rows(positions, self.play_time), "gain")[0]

    def next_scores(self, positions: Sequence[Position]) -> NDArray[np.float32]:
        return self._outputs(feature_rows(positions, self.play_time), "next_score")[0]

    def points_between_average_teams(self, positions: Sequence[Position]) -> list[float]:
        """Expected points with no regard to who is playing, or where."""
        points: list[float] = []
        for start in range(0, len(positions), _ROWS_PER_CALL):
            level = [
                position.but(spread=0, spread_known=True, at_home=0, total=0)
                for position in positions[start : start + _ROWS_PER_CALL]
            ]
            points += self._expected_points(level, self.next_scores(level)).round(4).tolist()
        return points

    def _expected_points(
        self, states: Sequence[Position], next_score: NDArray[np.float32]
    ) -> NDArray[np.float64]:
        is_try = [state.stage == TRY for state in states]
        return np.where(is_try, self.try_points, _mean(next_score, self._score_values))

    def distributions(self, positions: Sequence[Position]) -> Distributions:
        """One network says who wins, and the other by how much, if they do."""
        rows = feature_rows(positions, self.play_time)
        shapes = Distributions(*self._outputs(rows, *Distributions._fields))
        if self._result_network is None:
            return shapes
        ahead = self.lookahead()
        pending = [ahead.chances(position) for position in positions]
        ahead.answer()
        result = np.array([chances() for chances in pending], np.float32)
        scale, margins = result / (shapes.result + 1e-30), rows[:, LEAD, None] + _MARGIN_CHANGES
        scales = np.where(
            margins > 0, scale[:, :1], np.where(margins < 0, scale[:, 2:], scale[:, 1:2])
        )
        change = shapes.margin_change * scales
        for row, now in enumerate(positions):
            if now.turn and now.rounds_to_tries <= 0:
                # A round of tries alone is won by one of them.
                change[row] = result[row] @ (margins[row] == np.array([[2], [0], [-2]]))
        for row in np.flatnonzero(np.abs(rows[:, LEAD]) >= MARGIN_CHANGES[-1]).tolist():
            # A comeback that is past the end of the grid counts as the longest on it.
            change[row, 0 if rows[row, LEAD] > 0 else -1] += max(1 - change[row].sum(), 0)
        return shapes._replace(result=result, margin_change=change)

    def _outputs(self, rows: NDArray[np.float32], *names: str) -> list[NDArray[np.float32]]:
        outputs: list[NDArray[np.float32]] = self._network.run(names, {"rows": rows})
        return outputs

    def _results(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        if self._result_network is None:
            positions = [Position(*row) for row in rows.tolist()]
            return self._outputs(feature_rows(positions, self.play_time), "result")[0]
        rows = rows * self._input_scales
        chances: NDArray[np.float32] = self._result_network.run(["result"], {"rows": rows})[0]
        return chances

    def forecast(self, states: Sequence[Position], yards: Sequence[int]) -> list[Forecast]:
        """`percentile` places each of `yards` in its state's gain distribution."""
        forecasts = []
        for start in range(0, len(states), _ROWS_PER_CALL):
            chunk = slice(start, start + _ROWS_PER_CALL)
            forecasts += self._forecast(states[chunk], yards[chunk])
        return forecasts

    def _forecast(self, states: Sequence[Position], yards: Sequence[int]) -> list[Forecast]:
        result, change, to_come, gain, next_score = self.distributions(states)
        lead = np.array([state.lead for state in states])
        gain_cdf = gain.cumsum(axis=1)
        each = np.arange(len(states))
        short_of_first_down = [state.distance - 1 - GAINS[0] for state in states]
        mean_change = _mean(change, MARGIN_CHANGES)
        figures = np.empty((len(states), 12))
        figures[:, :3] = result
        figures[:, 3] = next_score[:, 0]
        figures[:, 4] = next_score[:, 0] + next_score[:, 1]
        figures[:, 5] = self._expected_points(states, next_score)
        figures[:, 6] = lead + mean_change
        # Neither side's expected score may fall below the score that it has.
        figures[:, 7] = np.maximum(_mean(to_come, POINTS_TO_COME), np.abs(mean_change))
        figures[:, 8] = _mean(gain, GAINS)
        figures[:, 9] = gain_cdf[:, -1 - GAINS[0]]
        figures[:, 10] = 1 - gain_cdf[each, short_of_first_down]
        figures[:, 11] = mid_percentile(gain_cdf, np.asarray(yards) - GAINS[0])
        margins = quantiles(change.cumsum(axis=1), MARGIN_CHANGES) + lead[:, None]
        return [
            Forecast._make((*whole_chances(row[:3], state.ties_stand), *row[3:], margin, gains))
            for state, row, margin, gains in zip(
                states,
                figures.round(4).tolist(),
                margins.tolist(),
                quantiles(gain_cdf, GAINS).tolist(),
                strict=True,
            )
        ]


def feature_rows(states: Sequence[Position], play_time: PlayTime) -> NDArray[np.float32]:
    values = chain.from_iterable(football_features(state, play_time) for state in states)
    return np.fromiter(values, np.float32, len(states) * WIDTH).reshape(-1, WIDTH)


def _mean(chances: NDArray[np.float32], values: NDArray[Any]) -> NDArray[np.float64]:
    # Not a matrix product, whose last bits change with the number of rows.
    means: NDArray[np.float64] = (chances * values).sum(axis=1)
    return means


def whole_chances(chances: Sequence[float], ties_stand: bool) -> tuple[float, float, float]:
    """Rounded chances that still add to one. The favourite absorbs the rounding."""
    win, tie, lose = chances
    tie = min(max(round(tie, 4), LEAST_CHANCE * ties_stand), 1 - 2 * LEAST_CHANCE)
    least = max(round(min(win, lose), 4), LEAST_CHANCE)
    most = max(round(1 - tie - least, 4), LEAST_CHANCE)
    return (most, tie, least) if win > lose else (least, tie, most)
