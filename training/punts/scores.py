"""Scores the punt model's published numbers, out of fold and weighted to the true outcome mix."""

from typing import Any

import numpy as np
import polars as pl
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from engine.frames import FRAMES_PER_S
from models.punt_outlook import CHOICES, QUANTILES, Outlook
from training.punts.classifiers import (
    PAPER_FEATURES,
    PAPER_MODEL,
    call_scores,
    out_of_fold,
    rounded,
)
from training.punts.flights import IS_DECISION_FRAME
from training.punts.outcomes import IS_RETURNABLE, KEY

_CALIBRATION_BINS = 5
_LAST_SCORED_SECOND = 4
_RESAMPLES = 200


def with_said(rows: pl.DataFrame, outlook: Outlook, **more: Any) -> pl.DataFrame:
    """What the model said, beside what happened."""
    said = outlook._asdict() | more
    return rows.with_columns(**{f"said_{name}": np.asarray(each) for name, each in said.items()})


def flight_scores(frames: pl.DataFrame) -> dict[str, Any]:
    decisions = frames.filter(IS_DECISION_FRAME)
    earlier = frames.filter(IS_RETURNABLE, frames_to_arrival=2 * FRAMES_PER_S)
    # The network's terms and settings were chosen on the first half of the games alone.
    later_games = pl.col("gameid") >= frames["gameid"].unique().sort().median()
    second = pl.col("flight_s").floor().clip(upper_bound=_LAST_SCORED_SECOND).cast(pl.Int64)
    seconds = frames.with_columns(second=second).sort("second").partition_by("second")
    return {
        "punts": frames.select(KEY).n_unique(),
        "paper_model": call_scores(decisions, out_of_fold(PAPER_MODEL, decisions, PAPER_FEATURES)),
        **{
            name: {
                "zero_or_loss": _risk(rows) | {"auc_interval": _auc_interval(rows)},
                "later_games": _risk(rows.filter(later_games)),
                "turnover": _chance(rows, "turnover"),
                **_landing(rows),
                **_choices(rows),
            }
            for name, rows in (
                ("one_second_before_arrival", decisions),
                ("two_seconds_before_arrival", earlier),
            )
        },
        "every_frame": {
            "zero_or_loss": _risk(frames),
            "without_returner": _risk(frames.with_columns(said_zero_or_loss="said_blind")),
            "turnover": _chance(frames, "turnover"),
        },
        "by_second_of_flight": [
            {"from_s": rows["second"][0], "zero_or_loss": _risk(rows), **_landing(rows)}
            for rows in seconds
        ],
    }


def before_kick_scores(punts: pl.DataFrame) -> dict[str, Any]:
    return {
        "zero_or_loss": _chance(punts, "zero_or_loss"),
        "turnover": _chance(punts, "turnover"),
        **_means(punts, landing_miss_yd=_error("landing_yard_line").abs()),
        **_choices(punts),
    }


def _risk(rows: pl.DataFrame) -> dict[str, Any]:
    chance = _chance(rows, "zero_or_loss")
    if not chance:
        return {}
    return call_scores(rows, rows["said_zero_or_loss"].to_numpy()) | chance | _calibration(rows)


def _calibration(rows: pl.DataFrame) -> dict[str, Any]:
    """The slope is above 1 where the chances are too timid.

    Even true chances miss on a sample: a bin's gap would be normal, with the variance of its games.
    """
    chance, weight = pl.col("said_zero_or_loss"), pl.col("weight")
    log_odds = rows.select((chance / (1 - chance)).log()).to_numpy()
    fit = LogisticRegression(C=1e6).fit(log_odds, rows["zero_or_loss"], rows["weight"])
    gap = (weight * (chance - pl.col("zero_or_loss"))).sum()
    by_game = rows.group_by("gameid", bin=(chance * _CALIBRATION_BINS).floor()).agg(gap=gap)
    spreads = by_game.group_by("bin").agg(pl.col("gap").std() * pl.len().sqrt())["gap"]
    return rounded(
        calibration_slope=fit.coef_.item(),
        calibration_error_by_chance=np.sqrt(2 / np.pi) * spreads.sum() / rows["weight"].sum(),
    )


def _chance(rows: pl.DataFrame, event: str) -> dict[str, Any]:
    """Empty where every punt came out the same way."""
    if rows[event].n_unique() < 2:
        return {}
    columns = event, f"said_{event}", f"base_{event}", "weight"
    labels, chances, base, weights = rows.select(columns).to_numpy().T
    bins = np.minimum(chances * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    gaps = np.bincount(bins, weights * (chances - labels))
    return {"rows": rows.height, "events": int(labels.sum())} | rounded(
        auc=metrics.roc_auc_score(labels, chances, sample_weight=weights),
        log_loss=metrics.log_loss(labels, chances, sample_weight=weights),
        base_rate_log_loss=metrics.log_loss(labels, base, sample_weight=weights),
        calibration_error=np.abs(gaps).sum() / weights.sum(),
        mean_chance=np.average(chances, weights=weights),
        true_rate=np.average(labels, weights=weights),
    )


def _auc_interval(rows: pl.DataFrame) -> list[float]:
    """95%, from drawing the games again."""
    labels, chances, weights = rows.select("zero_or_loss", "said_zero_or_loss", "weight")
    games, game = np.unique(rows["gameid"], return_inverse=True)
    shares = np.random.default_rng(0).dirichlet(np.ones(len(games)), _RESAMPLES)
    aucs = [
        metrics.roc_auc_score(labels, chances, sample_weight=weights.to_numpy() * share[game])
        for share in shares
    ]
    return [round(float(bound), 4) for bound in np.quantile(aucs, (0.025, 0.975))]


def _landing(frames: pl.DataFrame) -> dict[str, Any]:
    along, across = _error("landing_yard_line"), _error("landing_y")
    left_s = (pl.col("landing_frame") - pl.col("frame")) / FRAMES_PER_S
    return _means(
        frames,
        landing_miss_yd=(along**2 + across**2).sqrt(),
        landing_miss_s=(pl.col("said_lands_in_s") - left_s).abs(),
        within_landing_error=along.abs() <= pl.col("said_landing_error_yd"),
    )


def _choices(rows: pl.DataFrame) -> dict[str, Any]:
    """A choice can be scored only on the punts where it was made."""
    scores: dict[str, Any] = {}
    for choice in CHOICES:
        error = pl.col(f"said_{choice}_yard_line") - pl.col("end_yard_line")
        scores[choice] = _means(rows.filter(choice=choice), bias_yd=error, miss_yd=error.abs())
    # Yards are whole, so a return that equals a quantile counts as half below it.
    yards = pl.col("return_yd")
    below = {name: ((pl.col(f"said_{name}").round() - yards).sign() + 1) / 2 for name in QUANTILES}
    scores["returns_below"] = _means(rows.filter(choice="return"), **below)
    if "said_advice" in rows.columns:
        advice = pl.col("said_advice")
        shares = {choice: advice == choice for choice in CHOICES}
        followed = advice == pl.col("choice")
        scores["advice"] = _means(rows.drop_nulls("choice"), **shares, followed=followed)
    return scores


def _error(name: str) -> pl.Expr:
    return pl.col(f"said_{name}") - pl.col(name)


def _means(rows: pl.DataFrame, **values: pl.Expr) -> dict[str, Any]:
    weight = pl.col("weight")
    means = {name: ((each * weight).sum() / weight.sum()).round(4) for name, each in values.items()}
    return rows.select(**means).fill_nan(None).row(0, named=True)
