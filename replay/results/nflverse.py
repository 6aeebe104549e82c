"""Results and yardage straight from the columns of nflverse play-by-play, or of any cut of it.

Rebuilding each game's state, as `plays` does, costs ten times as much and needs every row.
"""

import polars as pl

from engine.events import MOST_POINTS
from models.teams import franchise
from replay.cells import ColumnType
from replay.files import InputError, Report
from replay.nflscrapr import is_nflscrapr
from replay.nflverse import BACKWARD_STEPS_OF_A_REAL_GAME, REQUIRED
from replay.results.dates import days_of
from replay.results.layout import SIDES, with_rates
from replay.results.names import identified
from replay.results.plays import report_unfinished
from replay.tables import Table

_TEAMS = ("home_team", "away_team", "posteam")
_LABELS = ("play_type_nfl", "shield_play_type", "desc")
_OF_THE_GAME: dict[str, ColumnType] = {
    **dict.fromkeys(("home_team", "away_team", "season_type", "location"), str),
    **dict.fromkeys(("old_game_id", "game_date"), str),
    **dict.fromkeys(("season", "week"), int),
}
_COLUMNS: dict[str, ColumnType] = {
    **_OF_THE_GAME,
    **dict.fromkeys(("game_id", "posteam", "play_type"), str),
    **dict.fromkeys(("play_id", "down", "yards_gained", "game_seconds_remaining"), int),
    **dict.fromkeys(("home_score", "away_score", "posteam_score", "defteam_score"), int),
    **dict.fromkeys(("order_sequence", "play_seq"), float),
    "play_deleted": bool,
}
_PLAY_TYPES = {
    ("rushes", "rush_yards"): ["run", "qb_kneel"],
    ("passes", "pass_yards"): ["pass", "qb_spike"],
}


def is_nflverse(table: Table) -> bool:
    return {"game_id", *_TEAMS} <= table.columns.keys() and not is_nflscrapr(table)


def can_be_replayed(table: Table) -> bool:
    """To its final score."""
    return REQUIRED.keys() <= table.columns.keys() and not table.columns.keys().isdisjoint(_LABELS)


def read_totals(table: Table, report: Report) -> pl.DataFrame:
    has_finals = {"home_score", "away_score"} <= table.columns.keys()
    if not (has_finals or {"posteam_score", "defteam_score"} <= table.columns.keys()):
        raise InputError(
            f"{table.path} has no scores: keep home_score and away_score, or posteam_score and "
            "defteam_score"
        )
    order = pl.coalesce("order_sequence", "play_seq")
    clock_s = pl.col("game_seconds_remaining").sort_by(order, maintain_order=True)
    backward_steps = (clock_s.diff() > 0).sum()
    games = (
        _plays(table, report)
        .group_by("game_id", maintain_order=True)
        .agg(
            pl.col(*_OF_THE_GAME).drop_nulls().mode().sort().first(),
            *(figure for side in SIDES for figure in (*_scores(side), *_yardage(side))),
            whole=pl.col("is_end").any() & (backward_steps <= BACKWARD_STEPS_OF_A_REAL_GAME),
        )
        .drop_nulls(_TEAMS[:2])
    )
    scores = {side: pl.coalesce(f"{side}_final", f"{side}_at_end") for side in SIDES}
    is_scored = pl.all_horizontal(score.is_between(0, MOST_POINTS) for score in scores.values())
    is_scored = (is_scored & (scores["home"] + scores["away"] > 0)).fill_null(False)
    report_unfinished(games.filter(~is_scored)["game_id"].to_list(), report)
    counted = [f"{side}_{name}" for side in SIDES for names in _PLAY_TYPES for name in names]
    # A game that stops short or is jumbled has the wrong yards, and a cut may have none.
    is_whole = is_scored & pl.col("whole") & (pl.sum_horizontal(counted) != 0)
    dates = games.select(pl.coalesce("old_game_id", "game_date")).to_series()
    results = games.select(
        "week",
        *(pl.when(is_scored).then(scores[side]).alias(f"{side}_score") for side in SIDES),
        pl.when(is_whole).then(pl.col(counted)).name.keep(),
        season=pl.coalesce("season", pl.col("game_id").str.extract(r"^(\d{4})_").cast(pl.Int64)),
        day=days_of(dates, table.path, report),
        postseason=pl.col("season_type").str.to_lowercase().eq_missing("post"),
        neutral=pl.col("location").str.to_lowercase().eq_missing("neutral"),
        **{f"{side}_name": pl.col(f"{side}_team") for side in SIDES},
    )
    results = results.with_columns(
        (pl.col(f"{side}_{rushing}") + pl.col(f"{side}_{passing}")).alias(f"{side}_{name}")
        for side in SIDES
        for name, rushing, passing in zip(("plays", "yards"), *_PLAY_TYPES, strict=True)
    )
    figures = pl.col(r"^(home|away)_.*$").exclude(pl.String).cast(pl.Float64)
    return identified(with_rates(results.with_columns(figures)), "nfl", table.path)


def _plays(table: Table, report: Report) -> pl.DataFrame:
    """With `side`, which has the ball, and `is_end`, on the row that closes a game."""
    label = next((name for name in _LABELS if name in table.columns), _LABELS[0])
    rows = table.select(_COLUMNS | {label: str}, report).filter(
        pl.col("game_id").is_not_null(),
        pl.col("play_deleted").ne_missing(True),
        pl.struct("game_id", "play_id").is_last_distinct() | pl.col("play_id").is_null(),
    )
    codes = pl.concat([rows[name] for name in _TEAMS]).drop_nulls().unique()
    clubs = {code: franchise(code) for code in codes}
    home, away, attacker = (pl.col(name).replace(clubs) for name in _TEAMS)
    side = pl.when(attacker == home).then(pl.lit("home")).when(attacker == away)
    return rows.with_columns(
        pl.col(_TEAMS[:2]).str.to_uppercase(),
        pl.col("play_type").str.to_lowercase(),
        side=side.then(pl.lit("away")),
        label=pl.col(label).str.to_lowercase(),
    ).with_columns(is_end=_is_end().over("game_id"))


def _is_end() -> pl.Expr:
    """With no label, a game ends on a row that is no play, once regulation has run out."""
    clock_s = pl.col("game_seconds_remaining")
    is_no_play = pl.all_horizontal(pl.col("play_type", "down").is_null())
    had_overtime = ((clock_s > 0) & (clock_s.cum_min() == 0)).any()
    is_decided = had_overtime | (pl.col("posteam_score") != pl.col("defteam_score"))
    unlabelled = (
        pl.col("game_id").is_last_distinct() & is_no_play & is_decided & (clock_s == 0).any()
    )
    return (pl.col("label").is_in(["end_game", "end game"]) | unlabelled).fill_null(False)


def _scores(side: str) -> tuple[pl.Expr, pl.Expr]:
    """nflverse repeats the final score on every row. Without it, the closing row has to tell."""
    final = pl.col(f"{side}_score").drop_nulls()
    is_final = pl.col("is_end").any() | (final.n_unique() == 1)
    own = pl.when(pl.col("side") == side).then("posteam_score").when(pl.col("side") != side)
    running = own.then("defteam_score")
    at_end = running.filter("is_end").max()
    return (
        pl.when(is_final).then(final.mode().max()).alias(f"{side}_final"),
        # In a file that was sorted afresh, the last row may be from earlier in the game.
        pl.when(at_end == running.max()).then(at_end).alias(f"{side}_at_end"),
    )


def _yardage(side: str) -> list[pl.Expr]:
    """A try has no down, and is in no box score."""
    is_own_snap = (pl.col("side") == side) & pl.col("down").is_not_null()
    figures = []
    for (count, total), types in _PLAY_TYPES.items():
        gains = pl.col("yards_gained").filter(is_own_snap & pl.col("play_type").is_in(types))
        figures += [gains.count().alias(f"{side}_{count}"), gains.sum().alias(f"{side}_{total}")]
    return figures
