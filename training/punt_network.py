"""The paper's logistic regression and the calibration above it, fitted and written as one function.

    paper      = w . (the ten features) + b, class-balanced, one second before arrival
    published  = sigmoid(sum over stages k of share_k(flight_s) * c_k . terms)

The terms are the paper's log-odds, the ball's course and the returner's situation. The shares
blend neighbouring stages linearly, so the figure does not jump as the flight goes on. A second set
of coefficients, with no returner terms, serves frames in which he may be untracked.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from models.punt_features import PAPER_WIDTH, PuntRow

Floats = NDArray[np.float64]

STAGES_S = (0.0, 1.5, 3.0, 4.5)
_STAGE_GAP_S = STAGES_S[1] - STAGES_S[0]
_FLIGHT_S = PuntRow._fields.index("flight_s")
_RETURNER_KNOWN = PuntRow._fields.index("returner_known")
_BALL_TERMS = slice(_FLIGHT_S + 1, _RETURNER_KNOWN)
_RETURNER_TERMS = slice(_RETURNER_KNOWN + 1, len(PuntRow._fields))
# The constant, the paper's log-odds and the ball's terms.
_TERMS_WITHOUT_RETURNER = 2 + _BALL_TERMS.stop - _BALL_TERMS.start
# Inverse ridge strength, where an average punt's frames weigh 1 together.
_CALIBRATION_C = 0.3
# A sensor fault must not carry a linear model far past what it was fitted on.
_CLIP_QUANTILES = (0.001, 0.999)


@dataclass(frozen=True)
class PuntNetwork:
    low: Floats
    high: Floats
    paper_weights: Floats
    paper_bias: float
    # One row of coefficients for each stage.
    with_returner: Floats
    without_returner: Floats

    def __call__(self, xp: Any, rows: Any) -> dict[str, Any]:
        def constant(values: Any) -> Any:
            return xp.asarray(np.asarray(values, dtype=np.float64))

        wide = xp.astype(rows, xp.float64)
        held = xp.minimum(xp.maximum(wide, constant(self.low)), constant(self.high))
        paper = _row_sums(xp, held[:, :PAPER_WIDTH] * constant(self.paper_weights))
        paper = paper + self.paper_bias
        terms = _terms(xp, held, paper)
        known = wide[:, _RETURNER_KNOWN][:, None, None] > 0.5
        coefficients = xp.where(
            known, constant(self.with_returner), constant(self.without_returner)
        )
        by_stage = _row_sums(xp, terms[:, None, :] * coefficients)
        published = _row_sums(xp, by_stage * _stage_shares(xp, wide))
        return {"zero_or_loss": _sigmoid(xp, published), "class_balanced": _sigmoid(xp, paper)}


def fit_network(
    decision_rows: Floats, decision_labels: Floats, rows: Floats, labels: Floats, weights: Floats
) -> PuntNetwork:
    """`decision_rows` are the paper's frames; `rows` are every frame of every flight."""
    low, high = np.quantile(rows, _CLIP_QUANTILES, axis=0)
    ten = np.clip(decision_rows, low, high)[:, :PAPER_WIDTH]
    # Unscaled, so that the ridge holds back the indicators that few punts set.
    regression = LogisticRegression(class_weight="balanced", solver="newton-cholesky")
    regression.fit(ten, decision_labels)
    paper_weights, paper_bias = regression.coef_[0], float(regression.intercept_[0])

    held = np.clip(rows, low, high)
    terms = _terms(np, held, held[:, :PAPER_WIDTH] @ paper_weights + paper_bias)
    shares = _stage_shares(np, rows)
    with_returner = _fit_calibration(terms, shares, labels, weights)
    without_returner = np.zeros_like(with_returner)
    without_returner[:, :_TERMS_WITHOUT_RETURNER] = _fit_calibration(
        terms[:, :_TERMS_WITHOUT_RETURNER], shares, labels, weights
    )
    return PuntNetwork(low, high, paper_weights, paper_bias, with_returner, without_returner)


def _fit_calibration(terms: Floats, shares: Floats, labels: Floats, weights: Floats) -> Floats:
    # Standardised within each stage, since 10 yards of room means one thing early and another late.
    stage_weights = shares * weights[:, None]
    stage_weights /= np.maximum(stage_weights.sum(axis=0), 1e-12)
    centre = stage_weights.T @ terms
    spread = np.sqrt(np.maximum(stage_weights.T @ terms**2 - centre**2, 1e-4))
    # The ridge should all but spare each stage's constant, so that term is scaled up.
    centre[:, 0], spread[:, 0] = 0.0, 0.1
    design = shares[:, :, None] * (terms[:, None, :] - centre) / spread
    regression = LogisticRegression(C=_CALIBRATION_C, fit_intercept=False, solver="newton-cholesky")
    regression.fit(design.reshape(len(terms), -1), labels, sample_weight=weights)
    coefficients: Floats = regression.coef_.reshape(spread.shape) / spread
    coefficients[:, 0] -= (coefficients * centre).sum(axis=1)
    return coefficients


def _terms(xp: Any, rows: Any, paper_log_odds: Any) -> Any:
    paper = paper_log_odds[:, None]
    columns = [xp.ones_like(paper), paper, rows[:, _BALL_TERMS], rows[:, _RETURNER_TERMS]]
    return xp.concat(columns, axis=1)


def _stage_shares(xp: Any, rows: Any) -> Any:
    flight_s = xp.clip(rows[:, _FLIGHT_S][:, None], STAGES_S[0], STAGES_S[-1])
    shares = 1.0 - xp.abs(flight_s - xp.asarray(np.array(STAGES_S))) / _STAGE_GAP_S
    return xp.clip(shares, 0.0, 1.0)


def _row_sums(xp: Any, values: Any) -> Any:
    # A running sum adds in one order. A matrix product picks its order by the size of the batch.
    return xp.cumulative_sum(values, axis=values.ndim - 1)[..., -1]


def _sigmoid(xp: Any, log_odds: Any) -> Any:
    # onnxruntime's float32 tanh rounds the same at every place in a batch; its exp need not.
    return 0.5 + 0.5 * xp.tanh(xp.astype(log_odds / 2, xp.float32))
