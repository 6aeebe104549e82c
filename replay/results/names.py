"""Gives a table of results its league, its teams' keys and its seasons."""

from pathlib import Path

import polars as pl

from models.ratings.dated import LEAGUES
from models.ratings.days import date_of, season_of
from models.team_names import listed_team, plain, team_key
from replay.files import InputError
from replay.results.layout import SIDES


def identified(games: pl.DataFrame, league: str | None, path: Path) -> pl.DataFrame:
    """Without `league`, it is the one that lists most of the names, if that is over half."""
    names = pl.concat([games[f"{side}_name"] for side in SIDES])
    league = league or _league_of(names, path)
    keys = {name: team_key(league, name) if league else plain(name) for name in names.unique()}
    seasons = {
        day: season_of(league, day) if league else int(date_of(day)[:4])
        for day in games.filter(pl.col("season").is_null())["day"].drop_nulls().unique()
    }
    by_date = pl.col("day").replace_strict(seasons, default=None, return_dtype=pl.Int64)
    return games.with_columns(
        *(
            pl.col(f"{side}_name").replace_strict(keys, return_dtype=pl.String).alias(f"{side}_key")
            for side in SIDES
        ),
        league=pl.lit(league, pl.String),
        season=pl.coalesce("season", by_date),
    )


def _league_of(names: pl.Series, path: Path) -> str | None:
    counts = names.value_counts().rows()
    listed = {
        league: sum(count for name, count in counts if listed_team(league, name))
        for league in LEAGUES
    }
    best = [league for league in LEAGUES if listed[league] == max(listed.values())]
    if 2 * listed[best[0]] <= len(names):
        return None
    if len(best) > 1:
        raise InputError(f"{path}: its teams could be of {' or '.join(best)}. Give --league")
    return best[0]
