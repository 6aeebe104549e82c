"""Advice on fourth down, beside what coaches did and what a peer advises."""

import polars as pl

from training.evaluation.estimates import Scores, summary

# A call is clear where going for it gains or loses more than this in win probability.
CLEAR_EDGE = 0.02
# A foul or a kneel does not show what the coach had chosen.
_CHOICE_OF_KIND = {"run": "go", "pass": "go", "punt": "punt", "field_goal": "field_goal"}


def coaches(plays: pl.DataFrame) -> Scores:
    """How often they did as advised."""
    chose = pl.col("kind").replace_strict(_CHOICE_OF_KIND, default=None, return_dtype=pl.String)
    rows = plays.filter(pl.col("advice").is_not_null(), chose.is_not_null())
    groups = {"all": pl.lit(True), "clear": pl.col("go_edge").abs() > CLEAR_EDGE} | {
        f"advised_{choice}": pl.col("advice") == choice for choice in ("go", "punt", "field_goal")
    }
    return {
        name: summary(rows.filter(chosen), "followed", chose == pl.col("advice"))
        for name, chosen in groups.items()
    }


def agreement(paired: pl.DataFrame) -> Scores:
    """On whether to go for it, where the peer finds the call clear."""
    goes, kicks = pl.col("peer_go_edge") > CLEAR_EDGE, pl.col("peer_go_edge") < -CLEAR_EDGE
    agrees = (pl.col("advice") == "go") == goes
    groups = {"all": goes | kicks, "peer_goes": goes, "peer_kicks": kicks}
    return {
        name: summary(paired.filter(chosen), "agrees", agrees) for name, chosen in groups.items()
    }
