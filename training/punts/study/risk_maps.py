"""The chance of `zero_or_loss` had one punt gone elsewhere, by models that never saw its game."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from engine.frames import FRAMES_PER_S
from models.punt_features import FIELD_WIDTH_YD, PuntRow, punt_row
from models.punt_outlook import Floats
from replay.tracking import TrackedPlay
from training.punts.classifiers import CLASSIFIERS, PAPER_FEATURES, PAPER_MODEL
from training.punts.flights import flight_of
from training.punts.study.mid_flight import FEATURES, OF_PLACES

MAPPED_MODELS = (PAPER_MODEL, "random forest")
_SPOTS = list(product(range(-10, 71), range(round(FIELD_WIDTH_YD) + 1)))


class RiskMap(NamedTuple):
    # The play as it was: its ids, its result and each model's chance.
    play: pl.DataFrame
    cells: pl.DataFrame
    places: pl.DataFrame


def map_with_frames(punt: pl.DataFrame, play: TrackedPlay, decisions: pl.DataFrame) -> RiskMap:
    """The paper's map: the players stay as at the decision frame, and the ball is moved."""
    seen = next(each for _, ahead, each in flight_of(play) if ahead == FRAMES_PER_S)
    ball, kick = seen.flight.from_receivers(*seen.ball[:4]), seen.sides[0][0]
    moved = [punt_row(replace(ball, x=x, y=y), *seen.sides, seen.flight_s, kick) for x, y in _SPOTS]
    rows = pl.DataFrame(moved, dict.fromkeys(PuntRow._fields, pl.Float64), orient="row")
    returner, *blockers = sorted(seen.sides[1])
    sides = {"kicker": seen.sides[0], "blocker": blockers, "returner": [returner], "ball": [ball]}
    places = [(who, man.x, man.y) for who, men in sides.items() for man in men]
    return _mapped(punt, "decision frame", rows, places, decisions, PAPER_FEATURES)


def map_at_mid_flight(punt: pl.DataFrame, punts: pl.DataFrame) -> RiskMap:
    """The table has distances and no places, so the returner moves with all that is around him."""
    spots = pl.DataFrame(_SPOTS, ["to_x", "to_y"], orient="row")
    rows = punt.join(spots, how="cross", maintain_order="right").with_columns(
        returner_yard_line="to_x",
        returner_y="to_y",
        ball_yard_line=pl.col("to_x") + pl.col("ball_yard_line") - pl.col("returner_yard_line"),
        ball_y=pl.col("to_y") + pl.col("ball_y") - pl.col("returner_y"),
    )
    places = [
        (who, punt[f"{who}_yard_line"].item(), punt[f"{who}_y"].item())
        for who in ("returner", "ball")
    ]
    whole = _mapped(punt, "mid-flight", rows.with_columns(**OF_PLACES), places, punts, FEATURES)
    # The models know nothing of places where no returner has stood.
    deepest, shallowest = punts["returner_yard_line"].sort()[[0, -1]]
    stood = pl.col("yard_line").is_between(deepest - 1, shallowest + 1)
    return whole._replace(cells=whole.cells.filter(stood))


def _mapped(
    punt: pl.DataFrame,
    moment: str,
    moved: pl.DataFrame,
    places: list[tuple[str, float, float]],
    punts: pl.DataFrame,
    features: Sequence[str],
) -> RiskMap:
    def inputs(rows: pl.DataFrame) -> Floats:
        return rows.select(features).to_numpy().astype(float)

    known = punts.filter(pl.col("fold") != punt["fold"].item())
    name = pl.lit("{}:{}".format(*punt.select("gameid", "playid").row(0))).alias("play")
    play = punt.select(name, "result", moment=pl.lit(moment))
    cells = pl.DataFrame(_SPOTS, ["yard_line", "y"], orient="row").select(name, pl.all())
    for model in MAPPED_MODELS:
        fit = CLASSIFIERS[model]().fit(inputs(known), known["zero_or_loss"])
        play, cells = (
            table.with_columns(pl.Series(model, fit.predict_proba(inputs(rows))[:, 1]))
            for table, rows in ((play, punt), (cells, moved))
        )
    who = pl.DataFrame(places, ["who", "yard_line", "y"], orient="row").select(name, pl.all())
    return RiskMap(play, cells, who)
