"""Where each choice is made and what it brings, by the ten yards that the kickers snap from."""

import numpy as np
import polars as pl

from models.punt_outlook import CHOICES
from training.punts.tables import smoothed

ANYWHERE = "anywhere"
CELL_YD = 2
BAND_YD = 5
# Snaps from nearer the goal than the receivers' 40 are few, so they share a bucket.
_LAST_BUCKET_FROM = 60
_FEWEST_FOR_A_CURVE = 30
_BANDWIDTH_YD = 3.0
_LANDING = pl.col("landing_yard_line")
_NET_YD = pl.col("end_yard_line") - _LANDING


def tendency_tables(outcomes: pl.DataFrame) -> dict[str, pl.DataFrame]:
    punts = _by_snap(outcomes.drop_nulls("choice"))

    def by(*more: pl.Expr, **values: pl.Expr) -> pl.DataFrame:
        names = (each.meta.output_name() for each in more)
        groups = punts.group_by("snap", "choice", *more).agg(punts=pl.len(), **values)
        return groups.sort("snap", "choice", *names).cast({pl.Enum: pl.String})

    def edge(name: str, width_yd: int) -> pl.Expr:
        return (pl.col(name) // width_yd * width_yd).cast(pl.Int64)

    return {
        "choices": by(
            landing_q25=_LANDING.quantile(0.25),
            landing_q50=_LANDING.median(),
            landing_q75=_LANDING.quantile(0.75),
            net_yd=_NET_YD.mean(),
        ),
        "landings": by(edge("landing_yard_line", CELL_YD), edge("landing_y", CELL_YD)),
        "net_yards": by(
            edge("landing_yard_line", BAND_YD),
            net_yd=_NET_YD.mean(),
            standard_error=_NET_YD.std() / pl.len().sqrt(),
        ),
        "bail_lines": pl.DataFrame(
            [
                (snap, _bail_line(rows, "fair_catch"), _bail_line(rows, "return"))
                for (snap,), rows in punts.sort("snap").group_by("snap", maintain_order=True)
            ],
            {"snap": pl.String, "beats_fair_catch": pl.Int64, "beats_return": pl.Int64},
            orient="row",
        ),
    }


def _by_snap(punts: pl.DataFrame) -> pl.DataFrame:
    """Each punt twice: in its bucket, counted from the kickers' goal line, and in `ANYWHERE`."""
    names = {start: f"{start}-{start + 9}" for start in range(0, _LAST_BUCKET_FROM, 10)}
    names[_LAST_BUCKET_FROM] = f"{_LAST_BUCKET_FROM}+"
    start = ((100 - pl.col("yards_to_goal")) // 10 * 10).clip(upper_bound=_LAST_BUCKET_FROM)
    both = [punts.with_columns(snap=s) for s in (start.replace_strict(names), pl.lit(ANYWHERE))]
    return pl.concat(both).cast(
        {"snap": pl.Enum([*names.values(), ANYWHERE]), "choice": pl.Enum(CHOICES)}
    )


def _bail_line(punts: pl.DataFrame, other: str) -> int | None:
    """The yard line inside which bailing nets more, among the spots where both were chosen."""
    sides = punts.filter(choice="bail"), punts.filter(choice=other)
    if min(side.height for side in sides) < _FEWEST_FOR_A_CURVE:
        return None
    lows, highs = np.transpose([np.quantile(s["landing_yard_line"], (0.01, 0.99)) for s in sides])
    spots = np.arange(np.ceil(lows.max()), highs.min())
    bail, rival = (smoothed(s, "landing_yard_line", _NET_YD, spots, _BANDWIDTH_YD) for s in sides)
    behind = np.flatnonzero(bail <= rival)
    return int(spots[behind[0]]) if len(behind) and behind[0] > 0 else None
