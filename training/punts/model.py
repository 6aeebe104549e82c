"""Trains the punt model: its network on the punts that have frames, its tables on all of them."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from models.artifacts import Artifact, Card, pack_arrays
from models.punt import PuntModel
from models.punt_features import PuntRow
from models.punt_outlook import CHOICES, RESIDUAL_LEVELS, Outlook, advised, in_flight, return_level
from replay.files import Report
from training.export import export_onnx
from training.punts.flights import flight_frames, outcome_weights, read_tracked_plays, rows_of
from training.punts.network import PuntNetwork, fit_network
from training.punts.outcomes import FOLDS, read_outcomes, with_folds
from training.punts.scores import before_kick_scores, flight_scores, with_said
from training.punts.tables import fit_tables


def train_punts(data: Path, report: Report) -> Artifact:
    outcomes = read_outcomes(data, report)
    return fit_punts(flight_frames(read_tracked_plays(data, report), outcomes), outcomes)


def fit_punts(frames: pl.DataFrame, outcomes: pl.DataFrame) -> Artifact:
    network, tables = _fit(frames, outcomes)
    weights = outcome_weights(frames, outcomes)
    card = Card(
        format=PuntModel.FORMAT,
        name=PuntModel.NAME,
        trained_on=f"NFL Big Data Bowl 2022: {outcomes.height:,} punts, some with their tracking",
        seasons=outcomes["season"].unique().sort().to_list(),
        rebuild="gainline train punts --data DIR",
        settings={
            "inputs": list(PuntRow._fields),
            "outcome_weights": {result: round(weight, 2) for result, weight in weights.items()},
            "rates": {name: round(float(t), 4) for name, t in tables.items() if t.ndim == 0},
        },
        scores={
            "method": f"{FOLDS} folds by game, weighted to the true mix of outcomes",
            **flight_scores(_flights_out_of_fold(frames, outcomes)),
            "play_by_play": before_kick_scores(_spots_out_of_fold(outcomes)),
        },
    )
    onnx = export_onnx(network, len(PuntRow._fields))
    return Artifact(card, {PuntModel.FILE: onnx, PuntModel.TABLES: pack_arrays(**tables)})


def _fit(
    frames: pl.DataFrame, outcomes: pl.DataFrame
) -> tuple[PuntNetwork, dict[str, NDArray[Any]]]:
    network, returns = fit_network(frames), frames.filter(choice="return")
    expected = network.heads(rows_of(returns)).return_level
    residuals = np.quantile(
        return_level(returns["return_yd"].to_numpy()) - expected, RESIDUAL_LEVELS
    )
    return network, fit_tables(outcomes) | {"return_residuals": residuals}


def _flights_out_of_fold(frames: pl.DataFrame, outcomes: pl.DataFrame) -> pl.DataFrame:
    parts = []
    for tested in frames.sort("fold", maintain_order=True).partition_by("fold"):
        known = outcomes.join(tested, on="gameid", how="anti", maintain_order="left")
        network, tables = _fit(frames.filter(pl.col("fold") != tested["fold"][0]), known)
        flight_s, heads = tested["flight_s"].to_numpy(), network.heads(rows_of(tested))
        outlook = in_flight(heads, flight_s, tables)
        blind = network.heads(rows_of(tested.with_columns(returner_known=0.0)))
        said = with_said(
            tested,
            outlook,
            landing_y=heads.landing_y,
            lands_in_s=heads.lands_in_s,
            landing_error_yd=heads.landing_error_yd,
            advice=np.array(CHOICES)[advised(outlook, tables)],
            blind=in_flight(blind, flight_s, tables).zero_or_loss,
        )
        parts.append(_with_base_rates(said, known))
    return pl.concat(parts)


def _spots_out_of_fold(outcomes: pl.DataFrame) -> pl.DataFrame:
    punts, parts = with_folds(outcomes).with_columns(weight=1.0), []
    for tested in punts.partition_by("fold"):
        known = punts.filter(pl.col("fold") != tested["fold"][0])
        said = fit_tables(known)["by_spot"][tested["yards_to_goal"].to_numpy() - 1]
        parts.append(_with_base_rates(with_said(tested, Outlook(*said.T)), known))
    return pl.concat(parts)


def _with_base_rates(rows: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    events = "zero_or_loss", "turnover"
    return rows.with_columns(**{f"base_{event}": pl.lit(known[event].mean()) for event in events})
