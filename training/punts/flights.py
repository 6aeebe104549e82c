"""Every frame of the tracked punts, through the reader and the finder that serve them live."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from engine.frames import FRAMES_PER_S
from engine.punts import InFlight, PuntFinder
from models.punt_features import PuntRow
from models.punt_outlook import Floats
from replay.files import InputError, Report
from replay.tables import open_table
from replay.tracking import TrackedPlay, read_tracking
from training.punts.outcomes import FOLDS, IS_RETURNABLE, KEY, with_folds

Tracking = dict[tuple[int, int], TrackedPlay]

TRACKING = Path("punts", "bdb2022", "tracking2020_punts.parquet")
IS_DECISION_FRAME = IS_RETURNABLE & (pl.col("frames_to_arrival") == FRAMES_PER_S)
_MIN_PUNTS_PER_LABEL = 20
_SCHEMA = dict.fromkeys((*KEY, "frame", "frames_to_arrival"), pl.Int64()) | dict.fromkeys(
    PuntRow._fields, pl.Float32()
)


def read_tracked_plays(data: Path, report: Report) -> Tracking:
    games = read_tracking(open_table(data / TRACKING), report)
    return {(int(game), int(play.id)): play for game, plays in games.items() for play in plays}


def flight_of(play: TrackedPlay) -> Iterator[tuple[int, int | None, InFlight]]:
    """Each frame's number, how many frames later the arrival is tagged, and the punt."""
    finder, frames = PuntFinder(), play.frames()
    arrivals = [frame.frame for frame in frames if frame.tag == "arrival"]
    for frame in frames:
        if punt := finder.observe(frame):
            ahead = (arrival - frame.frame for arrival in arrivals if arrival > frame.frame)
            yield frame.frame, next(ahead, None), punt


def flight_frames(tracking: Tracking, outcomes: pl.DataFrame) -> pl.DataFrame:
    """One row a frame: its `PuntRow`, its punt's outcome, a `fold` and a `weight`."""
    flights = [
        pl.DataFrame(
            [(*key, number, ahead, *punt.row) for number, ahead, punt in flight_of(tracking[key])],
            _SCHEMA,
            orient="row",
        )
        for key in outcomes.select(KEY).iter_rows()
        if key in tracking
    ]
    frames = pl.concat([pl.DataFrame(schema=_SCHEMA), *flights]).join(outcomes, on=KEY)
    labels, games = frames.filter(IS_DECISION_FRAME)["zero_or_loss"], frames["gameid"].n_unique()
    without, with_gain = labels.sum(), (~labels).sum()
    if games < FOLDS or min(without, with_gain) < _MIN_PUNTS_PER_LABEL:
        raise InputError(
            f"{TRACKING} has {with_gain} usable punts with a gain and {without} without, "
            f"in {games} games; training needs {_MIN_PUNTS_PER_LABEL} of each, in {FOLDS}"
        )
    weight = pl.col("result").replace_strict(outcome_weights(frames, outcomes))
    return with_folds(frames.sort(*KEY, "frame")).with_columns(weight=weight)


def outcome_weights(frames: pl.DataFrame, outcomes: pl.DataFrame) -> dict[str, float]:
    """How many real punts each tracked one stands for, against the best-tracked result."""
    # Game ids are dates, so these are all the punts of the weeks that were tracked.
    first, last = frames["gameid"].min(), frames["gameid"].max()
    real: dict[str, Any] = dict(
        outcomes.filter(pl.col("gameid").is_between(pl.lit(first), pl.lit(last)))["result"]
        .value_counts()
        .iter_rows()
    )
    tracked = frames.unique(KEY)["result"].value_counts().sort("result")
    ratios = {result: real[result] / count for result, count in tracked.iter_rows()}
    return {result: ratio / min(ratios.values()) for result, ratio in ratios.items()}


def rows_of(frames: pl.DataFrame) -> Floats:
    return frames.select(PuntRow._fields).to_numpy().astype(np.float64)
