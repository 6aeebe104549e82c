"""The table that every reader of results gives: a row a game.

Beside the columns of `ABOUT`, a statistic X is the floats `home_X` and `away_X`. A game that is yet
to be played has no `score`.
"""

from collections.abc import Iterable

import polars as pl

from models.ratings.statistics import TURNOVER_RATE

SIDES = ("home", "away")
ABOUT = pl.Schema(
    {
        # Null for a league that Gainline does not know.
        "league": pl.String,
        "season": pl.Int64,
        # Since 1970.
        "day": pl.Int64,
        "week": pl.Int64,
        "postseason": pl.Boolean,
        "neutral": pl.Boolean,
        # Such a row outranks the others of its game, whatever the order of the files.
        "preferred": pl.Boolean,
        # A key is the same however the file spells the name.
        **{f"{side}_{name}": pl.String for side in SIDES for name in ("key", "name")},
        **{f"{side}_score": pl.Float64 for side in SIDES},
    }
)
# Each is a statistic over another, times a scale.
_RATES = {
    "yards_per_rush": ("rush_yards", "rushes", 1),
    "yards_per_pass": ("pass_yards", "passes", 1),
    "yards_per_play": ("yards", "plays", 1),
    "completion_percent": ("completions", "pass_attempts", 100),
    "first_downs_per_play": ("first_downs", "plays", 1),
    "third_down_percent": ("third_downs_made", "third_downs", 100),
    "sacks_per_pass": ("sacks", "pass_attempts", 1),
    "points_per_possession": ("points", "possessions", 1),
    "punts_per_possession": ("punts", "possessions", 1),
    "defensive_touchdowns_per_possession": ("defensive_touchdowns", "possessions", 1),
    "turnovers_per_possession": ("turnovers", "possessions", 1),
    TURNOVER_RATE: ("non_scoring_turnovers", "possessions", 1),
}


def statistics_in(games: pl.DataFrame) -> list[str]:
    """Those that some game has."""
    own = [name.removeprefix("home_") for name in games.columns if name.startswith("home_")]
    return [
        name for name in own if name not in ("key", "name") and games[f"home_{name}"].count() > 0
    ]


def with_rates(games: pl.DataFrame) -> pl.DataFrame:
    return games.with_columns(
        pl.when(pl.col(f"{side}_{per}") > 0)
        .then(scale * pl.col(f"{side}_{total}") / pl.col(f"{side}_{per}"))
        .alias(f"{side}_{rate}")
        for rate, (total, per, scale) in _RATES.items()
        for side in SIDES
        if {f"{side}_{total}", f"{side}_{per}"} <= {*games.columns}
    )


def turned(games: pl.DataFrame, where: pl.Expr) -> pl.DataFrame:
    """With home and away changed over in those rows."""
    return (
        games.with_columns(turned=where)
        .with_columns(
            pl.when("turned").then(other + name.removeprefix(side)).otherwise(name).alias(name)
            for side, other in (SIDES, SIDES[::-1])
            for name in games.columns
            if name.startswith(f"{side}_")
        )
        .drop("turned")
    )


def stacked(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=ABOUT), *tables], how="diagonal_relaxed")
