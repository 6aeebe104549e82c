"""Runs every study of the punt paper on a folder of Big Data Bowl files."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from replay.files import InputError, Report
from training.punts.classifiers import (
    CLASSIFIERS,
    PAPER_FEATURES,
    PAPER_MODEL,
    call_scores,
    out_of_fold,
)
from training.punts.flights import (
    IS_DECISION_FRAME,
    TRACKING,
    Tracking,
    flight_frames,
    read_tracked_plays,
)
from training.punts.outcomes import IS_RETURNABLE, KEY, read_outcomes
from training.punts.study.mid_flight import FEATURES, read_mid_flight
from training.punts.study.rankings import ranking_tables
from training.punts.study.risk_maps import RiskMap, map_at_mid_flight, map_with_frames
from training.punts.study.tendencies import tendency_tables

Play = tuple[int, int]

# The paper's example, which Corey Clement muffed.
_PAPER_PLAY = (2019100606, 3010)


def study_tables(data: Path, plays: Sequence[Play], report: Report) -> dict[str, pl.DataFrame]:
    outcomes = read_outcomes(data, report)
    returnable = outcomes.filter(IS_RETURNABLE)
    mid_flight = read_mid_flight(data, returnable, report)
    samples = {"mid-flight": (mid_flight, FEATURES)}
    tracking: Tracking = {}
    decisions = mid_flight.clear()
    if (data / TRACKING).exists():
        tracking = read_tracked_plays(data, report)
        decisions = flight_frames(tracking, outcomes).filter(IS_DECISION_FRAME)
        samples = {"decision frame": (decisions, PAPER_FEATURES), **samples}
    else:
        report(f"there is no {data / TRACKING}, so the decision frame is not studied")

    # The paper's play has no frames, so a lost muff that has them is mapped as well.
    tracked = decisions.sort(pl.col("result") != "muffed", ~pl.col("ball_lost"), *KEY).head(1)
    examples = _find(mid_flight, _PAPER_PLAY), tracked
    chosen = plays or [key for rows in examples for key in rows.select(KEY).iter_rows()]
    maps = [_risk_map(key, tracking, decisions, mid_flight) for key in dict.fromkeys(chosen)]
    said = {
        (moment, model): out_of_fold(model, *sample)
        for moment, sample in samples.items()
        for model in CLASSIFIERS
    }
    scores = [
        {"moment": moment, "model": model} | call_scores(samples[moment][0], chances)
        for (moment, model), chances in said.items()
    ]
    of_maps = ("plays", "risk_maps", "places"), map(pl.concat, zip(*maps, strict=True))
    return {
        **tendency_tables(returnable),
        **ranking_tables(mid_flight.filter(said["mid-flight", PAPER_MODEL] >= 0.5)),
        "classifiers": pl.DataFrame(scores).rename({"rows": "punts"}),
        **dict(zip(*of_maps, strict=False)),
    }


def _risk_map(
    key: Play, tracking: Tracking, decisions: pl.DataFrame, mid_flight: pl.DataFrame
) -> RiskMap:
    if (punt := _find(decisions, key)).height:
        return map_with_frames(punt[:1], tracking[key], decisions)
    if (punt := _find(mid_flight, key)).height:
        return map_at_mid_flight(punt, mid_flight)
    raise InputError(
        f"{key[0]}:{key[1]} is no penalty-free punt that came down in the field and has "
        "frames or a row at mid-flight"
    )


def _find(punts: pl.DataFrame, key: Play) -> pl.DataFrame:
    return punts.filter(gameid=key[0], playid=key[1])
