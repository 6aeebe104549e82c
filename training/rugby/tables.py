"""The small fits beside the network: golden point, the last tackle, and momentum's baseline."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from engine.rugby.rules import HALVES, elapsed_s, period_length_s
from engine.rugby.scenes import tackle_scene
from models.rugby.choices import choice_features
from models.rugby.grids import GOLDEN_POINTS
from models.rugby.model import RugbyModel
from models.rugby.scenes import CHOICES, FIELD_LENGTH_M, LAST_TACKLE, TRY_POINTS
from training.rugby.examples import NO_LABEL, TackleExample
from training.rugby.matches import Match

FEWEST_OF_EACH_CHOICE = 30
# Worth one golden point that took four minutes, so that a few seasons without any still fit.
_PRIOR_S = 240
# Half of what a point of the prior is worth over a match: too few golden points to fit it.
_GOLDEN_ODDS_PER_POINT = 0.04
_BASELINE_WIDTH_M = 4
_MOST_BASELINE_MATCHES = 400


def fit_golden_point(matches: Sequence[Match]) -> dict[str, Any]:
    winners, played_s = np.ones(len(GOLDEN_POINTS)) / len(GOLDEN_POINTS), float(_PRIOR_S)
    for match in matches:
        first = match.setup.rules.golden_point_from or HALVES
        if steps := [step for step in match.steps if step.after.period >= first > HALVES]:
            played_s += steps[-1].after.elapsed_s - elapsed_s(first, period_length_s(first))
            margin = min(abs(match.home_score - match.away_score), TRY_POINTS)
            winners += np.equal(GOLDEN_POINTS, margin)
    return {
        "golden_rate_per_s": winners.sum() / played_s,
        "golden_shares": winners / winners.sum(),
        "golden_odds_per_point": _GOLDEN_ODDS_PER_POINT,
    }


def last_tackles(examples: Sequence[TackleExample]) -> list[TackleExample]:
    return [e for e in examples if e.scene.tackle == LAST_TACKLE and e.choice != NO_LABEL]


def tells_choices(examples: Sequence[TackleExample]) -> bool:
    counts = np.bincount([each.choice for each in last_tackles(examples)], minlength=len(CHOICES))
    return bool(counts.min() >= FEWEST_OF_EACH_CHOICE)


def fit_choices(examples: Sequence[TackleExample]) -> NDArray[np.float64]:
    last = last_tackles(examples)
    fitted = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(
        choice_features([each.scene for each in last]), [each.choice for each in last]
    )
    weights: NDArray[np.float64] = fitted.coef_
    return weights


def fit_set_baseline(
    matches: Sequence[Match], model: RugbyModel, fallback: Mapping[str, Any] | None = None
) -> NDArray[np.float64]:
    """By tackle and by where the set began: the mean of the model's own exTrySet, smoothed."""
    seen = [
        (scene, step.after.set.start_x)
        for match in matches[:_MOST_BASELINE_MATCHES]
        for step in match.steps
        if step.play and step.play.kind == "tackle" and step.after.set
        if step.after.set.start_x is not None and (scene := tackle_scene(step.after, match.setup))
    ]
    forecasts = model.tackles(scene for scene, _ in seen)
    tackle, start_x, value = np.array(
        [(scene.tackle, start_x, forecasts[scene].try_in_set) for scene, start_x in seen]
    ).T
    baseline = np.zeros((LAST_TACKLE + 1, FIELD_LENGTH_M + 1))
    for count in range(LAST_TACKLE + 1):
        gaps_m = np.arange(FIELD_LENGTH_M + 1)[:, None] - start_x[tackle == count]
        near = np.exp(-0.5 * (gaps_m / _BASELINE_WIDTH_M) ** 2)
        # Where few sets began, the fallback counts as one more.
        usual, weight = (fallback["set_baseline"][count], 1.0) if fallback else (0.0, 1e-9)
        baseline[count] = (near @ value[tackle == count] + weight * usual) / (
            near.sum(axis=1) + weight
        )
    return baseline
