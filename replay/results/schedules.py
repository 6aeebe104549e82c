"""Schedules and box scores: any table with a row a game, its two teams and their scores."""

import polars as pl

from engine.events import MOST_POINTS
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.results.dates import days_of
from replay.results.layout import SIDES, with_rates
from replay.results.names import identified
from replay.tables import Table

# Our name, then the other names that sources use.
_OF_THE_GAME = {
    "date": ("gameday", "game_date", "start_date"),
    "season": ("year",),
    "week": ("round", "wk"),
    "neutral": ("neutral_site", "location"),
    "season_type": ("game_type",),
    "postseason": ("playoff", "play_off_game?"),
    "completed": ("status",),
}
# These take `home` or `away` before or after them.
_OF_A_SIDE = {
    "name": ("team", "team_abbr", ""),
    "score": ("points", "pts"),
    "rush_yards": ("rushing_yards",),
    "pass_yards": ("passing_yards",),
    "rushes": ("rush_att", "rush_attempts"),
    "pass_attempts": ("pass_att",),
    "completions": ("pass_comp",),
    "sacks": ("sacks_num",),
    "yards": ("total_yards",),
    "possessions": ("drives",),
    "third_downs": ("third_down_att",),
    "third_downs_made": ("third_down_comp",),
    "fumbles": ("fumbles_lost",),
    **dict.fromkeys(("plays", "first_downs", "turnovers", "interceptions"), ()),
}
_SIDE_WORDS = {"home": ("home",), "away": ("away", "visitor", "road")}
_SPELLINGS = {name: (name, *others) for name, others in _OF_THE_GAME.items()} | {
    f"{side}_{name}": tuple(
        each
        for word in (*others, name)
        for own in _SIDE_WORDS[side]
        for each in (f"{own}_{word}", f"{word}_{own}")
    )
    for side in SIDES
    for name, others in _OF_A_SIDE.items()
}
_REQUIRED = [f"{side}_{name}" for name in ("name", "score") for side in SIDES]
_YES = r"^(1|y|yes|true|x)$"
_SEASONS = (1869, 2100)


def is_schedule(table: Table) -> bool:
    return {"home_name", "away_name"} <= _renamed(table).columns.keys()


def read_schedule(table: Table, league: str | None, report: Report) -> pl.DataFrame:
    table = _renamed(table)
    if missing := [name for name in _REQUIRED if name not in table.columns]:
        raise InputError(f"{table.path} has teams, but no column named {' or '.join(missing)}")
    types: dict[str, ColumnType] = {
        name: str if name in _OF_THE_GAME or name.endswith("_name") else float
        for name in _SPELLINGS
    }
    rows = table.select(types | dict.fromkeys(("season", "home_score", "away_score"), int), report)
    rows = _sound(rows, table, report).filter(~_is_preseason())
    week = pl.col("week").str.extract(r"^(?i:week|wk|round|rd?)?\W*(\d{1,2})$").cast(pl.Int64)
    # Play-off rounds go by name.
    named_round = pl.col("week").is_not_null() & week.is_null()
    late = _says("season_type", r"^(3|post.*|play.*|final.*|wc|div|con|sb)$")
    # Some schedules show a game that is still to come as 0-0.
    unplayed = (pl.col("home_score") + pl.col("away_score") == 0).fill_null(True)
    unplayed |= ~_says(
        "completed", rf"{_YES}|^(status_)?(final|complete)|closed|full|^ft$|^post$"
    ).fill_null(True)
    games = rows.select(
        "season",
        *(f"{side}_name" for side in SIDES),
        *(
            pl.when(~unplayed).then(value.cast(pl.Float64)).alias(f"{side}_{name}")
            for side in SIDES
            for name, value in _statistics(side).items()
        ),
        day=days_of(rows["date"], table.path, report),
        week=week,
        postseason=pl.any_horizontal(late, _says("postseason", _YES), named_round).fill_null(False),
        neutral=_says("neutral", rf"{_YES}|^neutral"),
    )
    return identified(with_rates(games), league, table.path)


def _renamed(table: Table) -> Table:
    have = {name.replace("_", ""): column for name, column in table.columns.items()}
    found = {
        name: next((have[key] for each in spellings if (key := each.replace("_", "")) in have), "")
        for name, spellings in _SPELLINGS.items()
    }
    return table.with_columns({name: column for name, column in found.items() if column})


def _says(column: str, pattern: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().str.contains(pattern)


def _is_preseason() -> pl.Expr:
    by_type, by_week = _says("season_type", r"^(1$|pre)"), _says("week", r"^(pre|trial|hall)")
    return (by_type | by_week).fill_null(False)


def _sound(rows: pl.DataFrame, table: Table, report: Report) -> pl.DataFrame:
    scores = pl.col("home_score", "away_score")
    faults = {
        "it lacks a team": pl.any_horizontal(pl.col("home_name", "away_name").is_null()),
        "it has one score of two": pl.sum_horizontal(scores.is_null()) == 1,
        f"a score is not from 0 to {MOST_POINTS}": pl.any_horizontal(
            ~scores.is_between(0, MOST_POINTS)
        ),
        "its season is not a year": ~pl.col("season").is_between(*_SEASONS),
    }
    for reason, faulty in faults.items():
        for row in rows.filter(faulty)["row"]:
            report(f"{table.path}, row {row} is left out: {reason}")
        rows = rows.filter(faulty.ne_missing(True))
    return rows


def _statistics(side: str) -> dict[str, pl.Expr]:
    """`def_st_td` would part the defence's points from the offence's, but the one source that has
    it counts a defensive touchdown twice in most seasons."""
    own = {name: pl.col(f"{side}_{name}") for name in _OF_A_SIDE if name != "name"}
    giveaways = own.pop("fumbles") + own.pop("interceptions")
    passes = own["pass_attempts"] + own["sacks"].fill_null(0)
    return own | {
        "passes": passes,
        "plays": pl.coalesce(own["plays"], own["rushes"] + passes),
        "yards": pl.coalesce(own["yards"], own["rush_yards"] + own["pass_yards"]),
        "incompletions": own["pass_attempts"] - own["completions"],
        "turnovers": pl.coalesce(own["turnovers"], giveaways),
    }
