"""Each published figure of a football state, read off the networks' distributions."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from models.enquiry import Enquiry
from models.football import GAINS, MARGIN_CHANGES, POINTS_TO_COME, Distributions, FootballModel
from models.grids import quantiles
from models.lookahead import Chances
from models.position import TRY, Position
from models.rounding import four_places

_WIDEST = int(MARGIN_CHANGES[-1])
_LEADS = np.arange(-_WIDEST - 1, _WIDEST + 2)
# By lead, which changes of the margin win, tie and lose.
_OUTCOMES = (np.sign(_LEADS[:, None, None] + MARGIN_CHANGES) == np.array([[1], [0], [-1]])).astype(
    np.float32
)
_TRIES_ONLY_MARGINS = np.array([[2], [0], [-2]])
_MARGIN_CHANGES, _POINTS_TO_COME, _GAINS = (
    grid.astype(np.float32) for grid in (MARGIN_CHANGES, POINTS_TO_COME, GAINS)
)
_NO_GAIN, _LAST_GAIN = -int(GAINS[0]), len(GAINS) - 1


class Forecast(Struct, frozen=True, gc=False):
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


def distributions(enquiry: Enquiry, states: Sequence[Position]) -> Callable[[], Distributions]:
    """One network says who wins, and the other by how much, if they do."""
    rows = enquiry.ask(states)
    if not enquiry.model.has_result_network:
        return lambda: Distributions(*[each[rows] for each in enquiry.shapes])
    pending = [enquiry.ahead.chances(state) for state in states]

    def joined() -> Distributions:
        own_result, own_change, to_come, gain, next_score = enquiry.shapes
        result = np.array([chances() for chances in pending], np.float32)
        leads = [int(min(max(state.lead, -_WIDEST - 1), _WIDEST + 1)) for state in states]
        outcomes = _OUTCOMES.take([lead + _WIDEST + 1 for lead in leads], axis=0)
        scales = (result / (own_result[rows] + 1e-30))[:, None] @ outcomes
        change = own_change[rows] * scales[:, 0]
        for row, now in enumerate(states):
            if now.turn and now.rounds_to_tries <= 0:
                # A round of tries alone is won by one of them.
                change[row] = result[row] @ (now.lead + MARGIN_CHANGES == _TRIES_ONLY_MARGINS)
            if abs(now.lead) >= _WIDEST:
                # A comeback that is past the end of the grid counts as the longest on it.
                change[row, 0 if now.lead > 0 else -1] += max(1 - change[row].sum(), 0)
        return Distributions(result, change, to_come[rows], gain[rows], next_score[rows])

    return joined


def forecasts(
    enquiry: Enquiry, states: Sequence[Position], yards: Sequence[int]
) -> Callable[[], list[Forecast]]:
    """`percentile` places each of `yards` in its state's gain distribution."""
    later, model = distributions(enquiry, states), enquiry.model

    def read() -> list[Forecast]:
        result, change, to_come, gain, next_score = later()
        gain_cdf = gain.cumsum(axis=1)
        # Not matrix products, whose last bits change with the number of rows.
        columns = zip(
            states,
            yards,
            result.tolist(),
            next_score[:, :2].tolist(),
            _expected_points(model, states, next_score),
            np.vecdot(change, _MARGIN_CHANGES).tolist(),
            np.vecdot(to_come, _POINTS_TO_COME).tolist(),
            np.vecdot(gain, _GAINS).tolist(),
            quantiles(change.cumsum(axis=1), MARGIN_CHANGES).tolist(),
            quantiles(gain_cdf, GAINS).tolist(),
            strict=True,
        )
        found, at_most = [], gain_cdf.item
        for row, column in enumerate(columns):
            now, gained, chances, scores, points, swing, more, mean, margins, gains = column
            lead, at = now.lead, min(max(gained + _NO_GAIN, 1), _LAST_GAIN)
            found.append(
                Forecast(
                    *whole_chances(chances, now.ties_stand),
                    four_places(scores[0]),
                    four_places(scores[0] + scores[1]),
                    points,
                    four_places(lead + swing),
                    # Neither side's expected score may fall below the score that it has.
                    four_places(max(more, abs(swing))),
                    four_places(mean),
                    four_places(at_most(row, _NO_GAIN - 1)),
                    four_places(1 - at_most(row, int(now.distance) - 1 + _NO_GAIN)),
                    four_places(50 * (at_most(row, at) + at_most(row, at - 1))),
                    [lead + margin for margin in margins],
                    gains,
                )
            )
        return found

    return read if states else list


def points_between_average_teams(
    enquiry: Enquiry, states: Sequence[Position]
) -> Callable[[], list[float]]:
    """Expected points with no regard to who is playing, or where."""
    level = [state.but(spread=0, spread_known=True, at_home=0, total=0) for state in states]
    rows, model = enquiry.ask(level), enquiry.model

    def read() -> list[float]:
        return _expected_points(model, states, enquiry.shapes.next_score[rows])

    return read if states else list


def _expected_points(
    model: FootballModel, states: Sequence[Position], next_score: NDArray[np.float32]
) -> list[float]:
    points = np.vecdot(next_score, model.score_values).tolist()
    return [
        four_places(model.try_points if state.stage == TRY else each)
        for state, each in zip(states, points, strict=True)
    ]


def whole_chances(chances: Chances, ties_stand: bool) -> tuple[float, float, float]:
    """In steps of `LEAST_CHANCE`, and adding to one. The favourite absorbs the rounding."""
    win, tie, lose = chances
    ties = min(max(round(10_000 * tie), ties_stand), 9_998)
    least = max(round(10_000 * min(win, lose)), 1)
    most = max(10_000 - ties - least, 1)
    wins, losses = (most, least) if win > lose else (least, most)
    return wins / 10_000, ties / 10_000, losses / 10_000
