"""Who turns difficult punts into gains. A punt is difficult if the model calls `zero_or_loss`."""

import polars as pl
from scipy.stats import binomtest

# With fewer, one return moves a rate by over five points.
FEWEST_FACED = 20
_RETURNED = pl.col("result") == "return"


def ranking_tables(difficult: pl.DataFrame) -> dict[str, pl.DataFrame]:
    teams = pl.col("team").unique(maintain_order=True).str.join(" ")
    return {
        "returners": _ranked(
            difficult, "nflidret", returner=pl.col("playernameret").last(), teams=teams
        ).drop("nflidret"),
        "teams": _ranked(difficult, "team"),
    }


def _ranked(difficult: pl.DataFrame, key: str, **labels: pl.Expr) -> pl.DataFrame:
    """Only a return counts as a gain: the label counts a touchback too, which is not his doing."""
    faced, returned, gained = map(pl.col, ("faced", "returned", "gained"))
    rows = (
        difficult.group_by(key)
        .agg(
            **labels,
            faced=pl.len(),
            returned=_RETURNED.sum(),
            gained=(_RETURNED & ~pl.col("zero_or_loss")).sum(),
        )
        .filter(faced >= FEWEST_FACED)
        .with_columns(
            return_rate=returned / faced,
            gain_if_returned=(gained / returned).fill_nan(None),
            gain_rate=gained / faced,
        )
        .sort("gain_rate", "faced", key, descending=[True, True, False])
    )
    intervals = [
        binomtest(*counts).proportion_ci(method="wilson")
        for counts in rows.select(gained, faced).iter_rows()
    ]
    return rows.with_row_index("rank", offset=1).with_columns(
        low=pl.Series([each.low for each in intervals], dtype=pl.Float64),
        high=pl.Series([each.high for each in intervals], dtype=pl.Float64),
    )
