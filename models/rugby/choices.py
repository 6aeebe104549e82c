"""The last tackle's logistic model: the chances that a side runs, or kicks to attack or defend."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.rugby.scenes import FIELD_WIDTH_M, TackleScene

_KNOTS_M = (40, 55, 70, 80, 90)
_USUAL_OFF_CENTRE_M = 11
_CHASING_WITHIN_S = 300


def choice_features(scenes: Sequence[TackleScene]) -> NDArray[np.float64]:
    return np.array(
        [
            (
                1.0,
                scene.x / 20,
                *(max(scene.x - knot_m, 0) / 20 for knot_m in _KNOTS_M),
                (_USUAL_OFF_CENTRE_M if scene.y is None else abs(scene.y - FIELD_WIDTH_M / 2)) / 20,
                scene.period == 2 and scene.clock_s < _CHASING_WITHIN_S and (scene.lead or 0) < 0,
            )
            for scene in scenes
        ]
    )


def choice_chances(
    scenes: Sequence[TackleScene], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """One row a scene, over `CHOICES`."""
    odds = np.exp((choice_features(scenes)[:, None, :] * weights).sum(axis=2))
    chances: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
    return chances
