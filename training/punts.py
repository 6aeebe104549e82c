"""Trains the punt model on real frames, through the reader and the finder that serve it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn import metrics

from engine.frames import FRAMES_PER_S, Frame
from engine.punts import PuntFinder
from models.artifacts import Artifact, Card
from models.punt import PuntModel
from models.punt_features import PAPER_WIDTH, PuntRow
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.tables import open_table
from replay.tracking import read_tracking
from training.export import export_onnx
from training.punt_network import STAGES_S, Floats, PuntNetwork, fit_network

_FOLDER = Path("punts", "bdb2022")
_PLAY_COLUMNS: dict[str, ColumnType] = {
    "gameid": str,
    "playid": str,
    "specialteamsplaytype": str,
    "specialteamsresult": str,
    "penaltycodes": str,
    "kicklength": int,
    "playresult": int,
}
_RETURNABLE = ("return", "fair catch", "downed", "touchback", "muffed")
# The paper leaves these out, but while one is in the air nobody knows that it will go out.
_OUT_OF_BOUNDS = "out of bounds"
_FOLDS = 5
_MIN_PUNTS_PER_LABEL = 20
_CALIBRATION_BINS = 5
_SCORED_SECONDS = 5


@dataclass(frozen=True)
class _Punt:
    game: str
    result: str
    zero_or_loss: bool
    rows: Floats
    # One second before arrival, on a punt that passes the paper's filter.
    decision_row: PuntRow | None


def train_punts(data: Path, report: Report) -> Artifact:
    outcomes = _read_outcomes(data / _FOLDER / "plays.csv.gz", report)
    tracking = data / _FOLDER / "tracking2020_punts.parquet"
    punts = list(_tracked_punts(tracking, outcomes, report))
    games = sorted({punt.game for punt in punts})
    labels = Counter(punt.zero_or_loss for punt in punts if punt.decision_row)
    if len(games) < _FOLDS or min(labels[True], labels[False]) < _MIN_PUNTS_PER_LABEL:
        raise InputError(
            f"{tracking} has {labels[False]} usable punts with a gain and {labels[True]} without, "
            f"in {len(games)} games; training needs {_MIN_PUNTS_PER_LABEL} of each, in {_FOLDS}"
        )
    # Game ids are dates, so these are all the punts of the weeks that were tracked.
    results = [
        result for (game, _), (result, _) in outcomes.items() if games[0] <= game <= games[-1]
    ]
    weights = _outcome_weights(results, punts)
    network = _fit(punts, weights)
    card = Card(
        name=PuntModel.NAME,
        trained_on="NFL Big Data Bowl 2022 tracking",
        seasons=[2020],
        rebuild="gainline train punts --data DIR",
        settings={
            "inputs": list(PuntRow._fields),
            "paper_coefficients": dict(
                zip(
                    PuntRow._fields[:PAPER_WIDTH], map(_rounded, network.paper_weights), strict=True
                )
            ),
            "paper_intercept": _rounded(network.paper_bias),
            "stages_s": list(STAGES_S),
            "outcome_weights": {result: round(weight, 2) for result, weight in weights.items()},
            "games": games,
        },
        scores=_cross_validate(punts, games, weights),
    )
    return Artifact(card, {PuntModel.FILE: export_onnx(network, len(PuntRow._fields))})


def _read_outcomes(path: Path, report: Report) -> dict[tuple[str, str], tuple[str, bool]]:
    """The result and the paper's label of each penalty-free punt, by game and play."""
    table = open_table(path)
    table.require(_PLAY_COLUMNS, "the Big Data Bowl's table of special teams plays")
    plays = (
        table.select(_PLAY_COLUMNS, report)
        .filter(
            pl.col("specialteamsplaytype").str.to_lowercase() == "punt",
            pl.col("penaltycodes").is_null(),
        )
        .select(
            "gameid",
            "playid",
            result=pl.col("specialteamsresult").str.to_lowercase(),
            zero_or_loss=pl.col("kicklength") <= pl.col("playresult"),
        )
        .filter(pl.col("result").is_in([*_RETURNABLE, _OUT_OF_BOUNDS]))
        .drop_nulls()
    )
    return {(game, play): (result, label) for game, play, result, label in plays.iter_rows()}


def _tracked_punts(
    path: Path, outcomes: dict[tuple[str, str], tuple[str, bool]], report: Report
) -> Iterator[_Punt]:
    for game, plays in read_tracking(open_table(path), report).items():
        finder = PuntFinder()
        for play in plays:
            if (game, play.id) not in outcomes:
                continue
            result, zero_or_loss = outcomes[game, play.id]
            frames = play.frames()
            rows = {frame.frame: punt.row for frame in frames if (punt := finder.observe(frame))}
            if rows:
                decision_row = _decision_row(frames, rows) if result in _RETURNABLE else None
                served = np.array(list(rows.values()), dtype=np.float32).astype(np.float64)
                yield _Punt(game, result, zero_or_loss, served, decision_row)


def _decision_row(frames: Sequence[Frame], rows: dict[int, PuntRow]) -> PuntRow | None:
    kick = min(rows)
    arrival = next((f.frame for f in frames if f.tag == "arrival" and f.frame > kick), None)
    return None if arrival is None else rows.get(arrival - FRAMES_PER_S)


def _outcome_weights(all_results: Sequence[str], punts: Sequence[_Punt]) -> dict[str, float]:
    """How many real punts each tracked one stands for, against the best-tracked result."""
    real, tracked = Counter(all_results), Counter(punt.result for punt in punts)
    ratios = {result: real[result] / count for result, count in sorted(tracked.items())}
    return {result: ratio / min(ratios.values()) for result, ratio in ratios.items()}


def _every_frame(
    punts: Sequence[_Punt], weights: dict[str, float]
) -> tuple[Floats, Floats, Floats]:
    """Rows, labels and weights. Each frame counts, because each goes on air."""
    counts = [len(punt.rows) for punt in punts]
    return (
        np.concatenate([punt.rows for punt in punts]),
        np.repeat([float(punt.zero_or_loss) for punt in punts], counts),
        np.repeat([weights[punt.result] for punt in punts], counts),
    )


def _decision_frames(
    punts: Sequence[_Punt], weights: dict[str, float]
) -> tuple[Floats, Floats, Floats]:
    kept = [punt for punt in punts if punt.decision_row]
    return (
        np.array([punt.decision_row for punt in kept]).reshape(-1, len(PuntRow._fields)),
        np.array([float(punt.zero_or_loss) for punt in kept]),
        np.array([weights[punt.result] for punt in kept]),
    )


def _fit(punts: Sequence[_Punt], weights: dict[str, float]) -> PuntNetwork:
    decision_rows, decision_labels, _ = _decision_frames(punts, weights)
    rows, labels, frame_weights = _every_frame(punts, weights)
    frame_weights *= len(punts) / frame_weights.sum()
    return fit_network(decision_rows, decision_labels, rows, labels, frame_weights)


def _cross_validate(
    punts: Sequence[_Punt], games: Sequence[str], weights: dict[str, float]
) -> dict[str, Any]:
    """Out of fold, by game, and weighted to the true mix of outcomes."""
    at_decision, in_flight = [], []
    for fold in range(_FOLDS):
        held_out = set(games[fold::_FOLDS])
        network = _fit([punt for punt in punts if punt.game not in held_out], weights)
        tested = [punt for punt in punts if punt.game in held_out]
        at_decision.append(_predictions(network, *_decision_frames(tested, weights)))
        in_flight.append(_predictions(network, *_every_frame(tested, weights)))
    decisions, frames = pl.concat(at_decision), pl.concat(in_flight)
    second = pl.col("flight_s").floor().clip(upper_bound=_SCORED_SECONDS - 1).cast(pl.Int64)
    by_second = frames.with_columns(second=second).sort("second").partition_by("second")
    return {
        "method": f"{_FOLDS} folds by game, weighted to the true mix of outcomes",
        "punts": len(punts),
        "one_second_before_arrival": {
            "class_balanced": _scores(decisions, "class_balanced"),
            "published": _scores(decisions, "zero_or_loss"),
        },
        "every_frame": {
            "class_balanced": _scores(frames, "class_balanced"),
            "published": _scores(frames, "zero_or_loss"),
            "published_without_returner": _scores(frames, "without_returner"),
        },
        "by_second_of_flight": [
            {
                "from_s": part["second"][0],
                "class_balanced": _scores(part, "class_balanced"),
                "published": _scores(part, "zero_or_loss"),
            }
            for part in by_second
            if part["label"].n_unique() == 2
        ],
    }


def _predictions(
    network: PuntNetwork, rows: Floats, labels: Floats, weights: Floats
) -> pl.DataFrame:
    unseen = rows.copy()
    unseen[:, PuntRow._fields.index("returner_known")] = 0
    return pl.DataFrame(
        {
            **network(np, rows),
            "without_returner": network(np, unseen)["zero_or_loss"],
            "flight_s": rows[:, PuntRow._fields.index("flight_s")],
            "label": labels,
            "weight": weights,
        }
    )


def _scores(predictions: pl.DataFrame, column: str) -> dict[str, float]:
    chances, labels, weights = predictions.select(column, "label", "weight").to_numpy().T
    calls = chances >= 0.5
    bins = np.minimum(chances * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    gaps = np.bincount(bins, weights * (chances - labels))
    scores = {
        "accuracy": metrics.accuracy_score(labels, calls, sample_weight=weights),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, calls, sample_weight=weights),
        "precision": metrics.precision_score(labels, calls, sample_weight=weights, zero_division=0),
        "recall": metrics.recall_score(labels, calls, sample_weight=weights),
        "auc": metrics.roc_auc_score(labels, chances, sample_weight=weights),
        "log_loss": metrics.log_loss(labels, chances, sample_weight=weights),
        "calibration_error": np.abs(gaps).sum() / weights.sum(),
        "mean_chance": np.average(chances, weights=weights),
        "true_rate": np.average(labels, weights=weights),
    }
    return {"rows": len(labels)} | {name: _rounded(score) for name, score in scores.items()}


def _rounded(value: Any) -> float:
    return round(float(value), 4)
