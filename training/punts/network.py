"""The punt network, fitted and written as one function that numpy runs and ONNX is traced from.

It has two layers of ridge regressions. The first says where and when the ball will come down. The
second reads the coverage against that spot, and says what the returner will do and how far a
return will go. Coefficients belong to stages of the flight and blend linearly between them, so no
figure jumps. A second branch has no returner terms. Alone, it serves frames in which he may be
untracked. Elsewhere the two outcomes are averaged, because so few punts overrate those terms.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression, Ridge

from engine.frames import FRAMES_PER_S
from models.punt_features import COVER_MEN, FIELD_WIDTH_YD, PuntRow
from models.punt_outlook import Floats, Heads, return_level
from training.punts.flights import rows_of

LANDING_STAGES_S = (0.0, 0.9, 1.8, 2.7, 3.6, 4.5)
OUTCOME_STAGES_S = (0.0, 2.25, 4.5)
# Ridge strengths, where an average punt's frames weigh 1 together.
_LANDING_RIDGE = 0.1
_CHOICE_RIDGE = 1.0
_RETURN_RIDGE = 30.0
# A sensor fault must not carry a linear model far past what it was fitted on.
_CLIP_QUANTILES = (0.001, 0.999)
# Neighbouring frames say almost the same.
_FITS_ONE_FRAME_IN = 2
_MIDDLE_YD = FIELD_WIDTH_YD / 2
# A cover man slows to make the tackle, and is held up on the way.
_COVER_PACE = 0.85
_SHARES_WITH_RETURNER = Heads(1, 1, 1, 1, bail=0.5, return_if_fielded=0.5, return_level=0.5)


class _Terms(NamedTuple):
    always: list[Any]
    of_returner: list[Any]


class _Landing(NamedTuple):
    yard_line: Any
    y: Any
    left_s: Any


class _Branch(NamedTuple):
    """Coefficients by term, then stage, then output."""

    # The landing's three outputs, then its error.
    landing: Floats
    outcome: Floats


@dataclass(frozen=True)
class PuntNetwork:
    low: Floats
    high: Floats
    with_returner: _Branch
    without_returner: _Branch

    def __call__(self, xp: Any, rows: Any) -> dict[str, Any]:
        """In float64, so that the batch's order of summing is lost in the rounding to float32."""
        wide = xp.astype(rows, xp.float64)
        # The branches lie along a first axis, so that each step is one operation for both.
        low, high = (xp.asarray(np.array([[each]] * 2)) for each in (self.low, self.high))
        row = _columns(xp.minimum(xp.maximum(wide, low), high))
        both = _Branch(*map(np.array, zip(self.with_returner, self.without_returner, strict=True)))
        first = _layer(xp, row, _landing_terms(xp, row), LANDING_STAGES_S, both.landing)
        landing = _landing(xp, row, first)
        second = _layer(xp, row, _outcome_terms(xp, row, landing), OUTCOME_STAGES_S, both.outcome)
        chances = 0.5 + 0.5 * xp.tanh(xp.astype(second[..., :2] / 2, xp.float32))
        measures, level = xp.concat([*landing, first[..., 3:]], axis=-1), second[..., 2:]
        parts = [xp.astype(measures, xp.float32), chances, xp.astype(level, xp.float32)]
        heads = xp.concat(parts, axis=-1)
        known = xp.astype(_columns(wide).returner_known > 0.5, xp.float32)
        share = known * xp.asarray(np.array(_SHARES_WITH_RETURNER, np.float32))
        return {"heads": share * heads[0, ...] + (1 - share) * heads[1, ...]}

    def heads(self, rows: Floats) -> Heads:
        return Heads(*self(np, rows)["heads"].astype(np.float64).T)


def fit_network(frames: pl.DataFrame) -> PuntNetwork:
    low, high = np.quantile(rows_of(frames), _CLIP_QUANTILES, axis=0)
    fitted = frames.filter(pl.col("frame") % _FITS_ONE_FRAME_IN == 0)
    punt_count = fitted.select("gameid", "playid").n_unique()
    fitted = fitted.with_columns(pl.col("weight") * punt_count / pl.col("weight").sum())
    row = _columns(np.clip(rows_of(fitted), low, high))
    seen = fitted["returner_known"].to_numpy() > 0.5
    return PuntNetwork(
        low, high, _fit_branch(fitted, row, seen, True), _fit_branch(fitted, row, seen, False)
    )


def _fit_branch(frames: pl.DataFrame, row: PuntRow, seen: Any, sees_returner: bool) -> _Branch:
    weights = frames["weight"].to_numpy() * (seen | (not sees_returner))

    def column(value: pl.Expr) -> Floats:
        return frames.select(value.cast(pl.Float64)).to_numpy()[:, 0]

    def fit(terms: _Terms, stages_s: tuple[float, ...], *outputs: tuple[Any, Floats]) -> Floats:
        hidden = [term * sees_returner for term in terms.of_returner]
        stacked = _stacked(np, row, terms.always + hidden)
        shares = _stage_shares(np, row.flight_s, stages_s)
        return _fit_stages(stacked, shares, weights, outputs)

    true = _Landing(
        column(pl.col("landing_yard_line"))[:, None],
        column(pl.col("landing_y"))[:, None],
        column((pl.col("landing_frame") - pl.col("frame")) / FRAMES_PER_S)[:, None],
    )
    terms = _landing_terms(np, row)
    targets = true.yard_line - row.ball_yard_line, true.y - row.ball_y, true.left_s
    first = fit(terms, LANDING_STAGES_S, *((_linear(_LANDING_RIDGE), t[:, 0]) for t in targets))
    landing = _landing(np, row, _layer(np, row, terms, LANDING_STAGES_S, first))
    # The standard deviation of a normal error with this mean size.
    miss_yd = np.abs(landing.yard_line - true.yard_line)[:, 0] * np.sqrt(np.pi / 2)
    error = np.zeros_like(first[..., :1])
    error[:1] = fit(_Terms([], []), LANDING_STAGES_S, (_linear(_LANDING_RIDGE), miss_yd))
    choice = pl.col("choice")
    outcome = fit(
        _outcome_terms(np, row, landing),
        OUTCOME_STAGES_S,
        (_logistic(), column(choice.eq_missing("bail"))),
        (_logistic(), column(pl.when(choice != "bail").then(choice == "return"))),
        (
            _linear(_RETURN_RIDGE),
            return_level(column(pl.when(choice == "return").then("return_yd"))),
        ),
    )
    return _Branch(np.concat([first, error], axis=-1), outcome)


def _linear(ridge: float) -> Any:
    return Ridge(alpha=ridge, fit_intercept=False)


def _logistic() -> Any:
    return LogisticRegression(C=1 / _CHOICE_RIDGE, fit_intercept=False, solver="newton-cholesky")


def _fit_stages(
    terms: Floats, shares: Floats, weights: Floats, outputs: tuple[tuple[Any, Floats], ...]
) -> Floats:
    """Each output is an estimator and its target, which is NaN where it does not apply."""
    # Standardised within each stage, since 10 yards of room means one thing early and another late.
    stage_weights = shares * weights[:, None]
    stage_weights /= np.maximum(stage_weights.sum(axis=0), 1e-12)
    centre = stage_weights.T @ terms
    spread = np.sqrt(np.maximum(stage_weights.T @ terms**2 - centre**2, 1e-4))
    # The ridge should all but spare each stage's constant, so that term is scaled up.
    centre[:, 0], spread[:, 0] = 0.0, 0.02
    design = (shares[:, :, None] * (terms[:, None, :] - centre) / spread).reshape(len(terms), -1)
    columns = []
    for estimator, target in outputs:
        kept = ~np.isnan(target)
        estimator.fit(design[kept], target[kept], sample_weight=weights[kept])
        coefficients = estimator.coef_.reshape(spread.shape) / spread
        coefficients[:, 0] -= (coefficients * centre).sum(axis=1)
        columns.append(coefficients.T)
    return np.stack(columns, axis=-1)


def _landing_terms(xp: Any, row: PuntRow) -> _Terms:
    ahead_yd = row.ball_yard_line - row.returner_yard_line
    reach_s = xp.clip(ahead_yd / xp.clip(row.ball_downfield_yd_s, 4.0, None), -1.0, 5.0)
    return _Terms(
        [
            row.flight_s,
            row.ball_yard_line,
            row.ball_downfield_yd_s,
            row.ball_mean_vx,
            row.ball_bound_past_10_yd,
            row.ball_outward_yd_s,
            row.ball_y,
            row.ball_vy,
            row.ball_mean_vy,
        ],
        [
            ahead_yd,
            reach_s,
            row.returner_upfield_yd_s,
            row.returner_inside_15_yd,
            row.returner_to_flight_line_yd,
            row.returner_y - row.ball_y,
            row.returner_vy,
            row.ball_vy * reach_s,
        ],
    )


def _landing(xp: Any, row: PuntRow, outputs: Any) -> _Landing:
    return _Landing(
        xp.clip(row.ball_yard_line + outputs[..., 0:1], -12.0, 99.0),
        xp.clip(row.ball_y + outputs[..., 1:2], -10.0, FIELD_WIDTH_YD + 10),
        xp.clip(outputs[..., 2:3], 1 / FRAMES_PER_S, 6.0),
    )


def _outcome_terms(xp: Any, row: PuntRow, landing: _Landing) -> _Terms:
    def to_landing_yd(x: Any, y: Any) -> Any:
        along, across = x - landing.yard_line, y - landing.y
        return xp.sqrt(along * along + across * across)

    def short_of(limit: float, value: Any) -> Any:
        return xp.clip(limit - value, 0.0, limit + 3)

    def cover(field: str) -> Any:
        return xp.concat([getattr(row, f"cover{n + 1}_{field}") for n in range(COVER_MEN)], axis=-1)

    # How far each cover man will still have to go when the ball arrives.
    run_yd = _COVER_PACE * cover("speed_yd_s") * landing.left_s
    gaps_yd = xp.clip(to_landing_yd(cover("x"), cover("y")) - run_yd, -3.0, 25.0)
    second_gap_yd, third_gap_yd = gaps_yd[..., 1:2], gaps_yd[..., 2:3]
    gap_yd = xp.minimum(gaps_yd[..., :1], xp.minimum(second_gap_yd, third_gap_yd))
    to_sideline_yd = _MIDDLE_YD - xp.abs(landing.y - _MIDDLE_YD)
    returner_yd = to_landing_yd(row.returner_yard_line, row.returner_y)
    return _Terms(
        [
            landing.yard_line,
            short_of(15.0, landing.yard_line),
            short_of(7.0, landing.yard_line),
            to_sideline_yd,
            short_of(6.0, to_sideline_yd),
            row.flight_s + landing.left_s,
            row.ball_mean_vx,
            gap_yd,
            short_of(10.0, gap_yd),
            second_gap_yd,
            third_gap_yd,
            xp.clip(row.cover1_free_yd, 0.0, 5.0),
            xp.clip(row.cover2_free_yd, 0.0, 5.0),
        ],
        [
            returner_yd / (landing.left_s + 1),
            row.returner_yard_line - landing.yard_line,
            row.returner_speed_yd_s,
            row.returner_upfield_yd_s,
            row.returner_to_flight_line_yd,
            row.returner_room_yd,
            row.returner_second_room_yd,
        ],
    )


def _columns(rows: Any) -> PuntRow:
    return PuntRow(*(rows[..., place : place + 1] for place in range(len(PuntRow._fields))))


def _stacked(xp: Any, row: PuntRow, terms: list[Any]) -> Any:
    return xp.concat([row.flight_s * 0.0 + 1.0, *terms], axis=-1)


def _layer(
    xp: Any, row: PuntRow, terms: _Terms, stages_s: tuple[float, ...], by_term: Floats
) -> Any:
    """Every stage's outputs side by side, each weighed by its share, and then added up."""
    *front, stages, outputs = by_term.shape
    stacked = _stacked(xp, row, terms.always + terms.of_returner)
    by_stage = xp.matmul(stacked, xp.asarray(by_term.reshape(*front, stages * outputs)))
    shares = _stage_shares(xp, row.flight_s, stages_s, outputs)
    return xp.matmul(by_stage * shares, xp.asarray(np.tile(np.eye(outputs), (stages, 1))))


def _stage_shares(xp: Any, flight_s: Any, stages_s: tuple[float, ...], repeats: int = 1) -> Any:
    held_s = xp.clip(flight_s, stages_s[0], stages_s[-1])
    away_s = xp.abs(held_s - xp.asarray(np.repeat(stages_s, repeats)))
    return xp.clip(1.0 - away_s / (stages_s[1] - stages_s[0]), 0.0, None)
