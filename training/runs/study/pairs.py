"""Outside runs against inside runs, matched one to one on teams, season, down and situation."""

from math import inf

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from training.evaluation.estimates import estimate

# The furthest apart that a pair may be, by Mahalanobis distance. The paper says only "relatively
# close", so the first is our reading and the others show how much that matters.
CALIPERS = (1.0, 0.25, 0.5, inf)
_MATCH_UP = ("season", "team", "defence")
_NEAR = ("distance", "yards_to_goal", "lead")
# Dearer than any pair, so that as many runs as possible are paired.
_UNMATCHED = 1e6


def matched_pairs(runs: pl.DataFrame, caliper: float) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The outside runs, and row for row the inside ones. No run is used twice."""
    near, is_outside = runs.select(_NEAR).to_numpy(), runs["outside"].to_numpy()
    precision = np.linalg.pinv(np.cov(near.T))
    late = pl.col("down") >= 3
    strata = runs.with_row_index().group_by(*_MATCH_UP, late, maintain_order=True).agg("index")
    pairs: list[tuple[int, int]] = []
    for rows in map(np.array, strata["index"].to_list()):
        outside, inside = rows[is_outside[rows]], rows[~is_outside[rows]]
        apart = cdist(near[outside], near[inside], "mahalanobis", VI=precision)
        chosen = linear_sum_assignment(np.where(apart <= caliper, apart, _UNMATCHED))
        close = apart[chosen] <= caliper
        pairs += zip(outside[chosen[0][close]], inside[chosen[1][close]], strict=True)
    outside, inside = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    return runs[outside], runs[inside]


def pair_tables(runs: pl.DataFrame) -> dict[str, pl.DataFrame]:
    matchings = {caliper: matched_pairs(runs, caliper) for caliper in CALIPERS}
    effects = [
        {"caliper": None if caliper == inf else caliper} | _effect(runs, outside, inside)
        for caliper, (outside, inside) in matchings.items()
        if outside.height
    ]
    counts = pl.concat(matchings[CALIPERS[0]]).group_by("yards")
    return {
        "matched_pairs": pl.DataFrame(effects),
        "matched_yards": counts.agg(pl.sum("outside"), inside=(~pl.col("outside")).sum()).sort(
            "yards"
        ),
    }


def _effect(
    runs: pl.DataFrame, outside: pl.DataFrame, inside: pl.DataFrame
) -> dict[str, float | None]:
    # The pairs of one match-up share their players, so the interval counts it as one game.
    gains = outside.select(game=pl.struct(_MATCH_UP), extra=pl.col("yards") - inside["yards"])
    extra = estimate(gains, pl.col("extra"))
    low, high = extra.interval or (None, None)
    gaps = (outside.select(_NEAR) - inside.select(_NEAR)).mean() / runs.select(_NEAR).std()
    return {
        "pairs": outside.height,
        "extra_yards": extra.mean,
        "low": low,
        "high": high,
        "worst_imbalance": float(np.nanmax(np.abs(gaps.to_numpy()))),
    }
