"""A model's own scores, from a table of its published plays."""

import polars as pl

from engine.rules import REGULATION_PERIODS
from training.evaluation.estimates import (
    Scores,
    binary_scores,
    log_loss,
    mean_of,
    summary,
    surprise,
)
from training.evaluation.plays import IN_REGULATION, NEXT_SCORE_POINTS, NOT_TIED, REGULATION_SNAP

QUARTER_GROUPS = {"all": pl.lit(True)} | {
    f"quarter_{period}": pl.col("period") == period for period in range(1, REGULATION_PERIODS + 1)
}
WIN_GROUPS = QUARTER_GROUPS | {"late_and_close": pl.col("late_and_close")}
DOWN_GROUPS = {"all": pl.col("next_down").is_not_null()} | {
    f"down_{down}": pl.col("next_down") == down for down in range(1, 5)
}
_INTERVAL = 0.1, 0.9


def win_snaps(plays: pl.DataFrame) -> pl.DataFrame:
    return plays.filter(REGULATION_SNAP, NOT_TIED)


def forecast_snaps(plays: pl.DataFrame) -> pl.DataFrame:
    """Tied games count too."""
    return plays.filter(REGULATION_SNAP).drop_nulls("next_score")


def win_probability(plays: pl.DataFrame) -> Scores:
    snaps = win_snaps(plays)
    return {
        name: binary_scores(snaps.filter(chosen), "home_win", "home_won")
        for name, chosen in WIN_GROUPS.items()
    }


def overtime(plays: pl.DataFrame) -> Scores:
    margin = pl.col("final_margin")
    chance = pl.when(margin > 0).then("home").when(margin < 0).then("away").otherwise("tie")
    return summary(plays.drop_nulls("down").filter(~IN_REGULATION), "log_loss", surprise(chance))


def next_score_loss(prefix: str = "") -> pl.Expr:
    chances = (
        pl.when(pl.col("next_score") == kind).then(f"{prefix}next_{kind}")
        for kind in NEXT_SCORE_POINTS
    )
    return surprise(pl.coalesce(chances))


def points_error(prefix: str = "") -> pl.Expr:
    points = pl.col("next_score").replace_strict(NEXT_SCORE_POINTS, return_dtype=pl.Float64)
    return (pl.col(f"{prefix}expected_points") - points) ** 2


def next_score(plays: pl.DataFrame) -> Scores:
    return summary(forecast_snaps(plays), "log_loss", next_score_loss())


def expected_points(plays: pl.DataFrame) -> Scores:
    return summary(forecast_snaps(plays), "squared_error", points_error())


def margin_share_below(level: float) -> pl.Expr:
    """The chance that the real margin's randomised percentile is at most `level`.

    Margins are whole numbers, so that percentile is uniform from F(margin - 1) to F(margin).
    """
    below, up_to = pl.col("margin_below"), pl.col("margin_up_to")
    within = (level - below) / (up_to - below)
    return pl.when(up_to <= level).then(1.0).when(below >= level).then(0.0).otherwise(within)


def margin_interval(plays: pl.DataFrame) -> Scores:
    snaps, (low, high) = forecast_snaps(plays), map(margin_share_below, _INTERVAL)
    return {
        name: summary(snaps.filter(chosen), "covers", high - low)
        for name, chosen in QUARTER_GROUPS.items()
    }


def ex_try_set(plays: pl.DataFrame) -> Scores:
    """`plays` has the rival's chances, as `logistic`."""
    groups = {name: plays.filter(chosen) for name, chosen in DOWN_GROUPS.items()}
    return {
        name: binary_scores(rows, "ex_try_set", "touchdown")
        | {
            "logistic_log_loss": mean_of(rows, log_loss("logistic", "touchdown")),
            "mean_momentum_set": mean_of(rows, pl.col("momentum_set")),
        }
        for name, rows in groups.items()
    }


def kickoffs(plays: pl.DataFrame) -> Scores:
    """By season, for the receivers."""
    rows = plays.filter(kind="kickoff").sort("season")
    return {
        str(season): summary(kicks, "points_added", pl.col("points_added"))
        for (season,), kicks in rows.group_by("season", maintain_order=True)
    }
