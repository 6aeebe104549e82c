"""One row for each game, when several files or rows tell of it."""

import polars as pl

from models.ratings.days import date_of
from replay.files import Report
from replay.results.layout import turned

# Sources date one game by UTC or by the local day.
_SAME_GAME_WITHIN_DAYS = 1


def merged(games: pl.DataFrame, report: Report) -> pl.DataFrame:
    """Each figure comes from the last row that has it, so a later file corrects an earlier one."""
    keys = pl.col("home_key"), pl.col("away_key")
    for name in games.filter(keys[0] == keys[1])["home_name"]:
        report(f"a game of {name} against itself is left out")
    games = (
        games.filter(keys[0] != keys[1])
        .sort("preferred", maintain_order=True)
        .with_row_index("row")
        .with_columns(first=pl.min_horizontal(keys), second=pl.max_horizontal(keys))
    )
    pair, day = ["league", "first", "second"], pl.col("day")
    weekly = pl.col("week").is_not_null()
    round_ = [*pair, "season", pl.col("postseason").fill_null(False), "week"]
    games = games.with_columns(pl.coalesce(day, pl.when(weekly).then(day.max().over(round_))))
    games = games.sort(*pair, "day", "season", "postseason", "week", "row")
    same_pair = pl.all_horizontal(pl.col(pair).eq_missing(pl.col(pair).shift()))
    when = pl.col("season", "postseason", "week")
    same_round = weekly & day.is_null() & pl.all_horizontal(when.eq_missing(when.shift()))
    repeats = same_pair & ((day.diff() <= _SAME_GAME_WITHIN_DAYS).fill_null(False) | same_round)
    games = games.with_columns(game=(~repeats).cum_sum()).sort("row")
    if games["game"].is_duplicated().any():
        games = _combined(games, report)
    return games.sort("day", "week", "first", "second").drop("row", "game", "first", "second")


def _combined(games: pl.DataFrame, report: Report) -> pl.DataFrame:
    swapped = pl.col("home_key") != pl.col("home_key").last().over("game")
    games = turned(games, swapped)
    scored = games.drop_nulls(["home_score", "away_score"])
    disputed = scored.filter(pl.struct("home_score", "away_score").n_unique().over("game") > 1)
    for game in disputed.unique("game", keep="last", maintain_order=True).iter_rows(named=True):
        when = f"week {game['week']}" if game["day"] is None else date_of(game["day"])
        report(
            f"{game['away_name']} at {game['home_name']}, {when}, has two scores. "
            f"The later in the files is used: {game['away_score']:g}-{game['home_score']:g}"
        )
    filled = games.sort("game", "row").with_columns(pl.exclude("game").forward_fill().over("game"))
    return filled.unique("game", keep="last")
