"""The values over which the network's distributions run."""

import numpy as np

from models.rugby.scenes import CONVERSION_RATE, FIELD_LENGTH_M, GOAL_POINTS, TRY_POINTS

MARGIN_CHANGES = np.arange(-96, 97)
METRES = np.arange(-30, 101)
# The first score within the horizon. The first two are the attacker's try in this set, so one
# distribution keeps the tackle, the set and the expected points in step.
NEXT_SCORES = (
    *("try_on_play", "try_in_set", "try_later", "goal", "field_goal"),
    *("try_against", "goal_against", "field_goal_against", "none"),
)
NEXT_SCORE_POINTS = np.array([*[TRY_POINTS] * 3, GOAL_POINTS, 1, -TRY_POINTS, -GOAL_POINTS, -1, 0])
CONVERSION_VALUE = GOAL_POINTS * CONVERSION_RATE
NEXT_SCORE_VALUES = NEXT_SCORE_POINTS * np.where(
    np.abs(NEXT_SCORE_POINTS) == TRY_POINTS, 1 + CONVERSION_VALUE / TRY_POINTS, 1
)
# What can win a golden point.
GOLDEN_POINTS = (1, GOAL_POINTS, TRY_POINTS)


def metres_index(metres: float, from_x: float, scored: bool) -> int:
    """The position in `METRES`. Only a try reaches the line, however the metres round."""
    to_line = max(round(FIELD_LENGTH_M - from_x), 1)
    whole = to_line if scored else min(round(metres), to_line - 1)
    return int(max(whole, to_line - FIELD_LENGTH_M, METRES[0]) - METRES[0])
