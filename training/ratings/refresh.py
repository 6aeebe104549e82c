"""Builds the engine's dated ratings: from nothing, or by carrying earlier ones forward.

A refreshed artifact keeps the ratings that it began from, and every result since. Each refresh
fits those again, so late and corrected results count, and files may overlap or hold only one week.
"""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl

from models.artifacts import SHIPPED, Artifact, Card, card_path, load_artifact, pack_arrays
from models.errors import UserError
from models.ratings.dated import FORMAT, DatedRatings, Fixture, artifact_name, try_ratings
from models.ratings.days import date_of
from models.ratings.filter import Result, Settings, fit_tables
from replay.files import Report
from replay.results.layout import stacked
from replay.results.merging import merged
from training.ratings.seasons import MOST_TEAMS
from training.ratings.tuning import tuned_settings

_NAMES_SHOWN = 20
_RESULT = ("day", "season", "week", "home_key", "away_key", "home_score", "away_score", "neutral")


def results_in(games: pl.DataFrame, report: Report) -> list[Result]:
    """The finished games that have a date."""
    finished = games.drop_nulls(["home_score", "away_score"])
    if undated := finished["day"].null_count():
        report(f"{undated:,} results are left out: they have no date")
    rows = finished.drop_nulls("day").with_columns(
        pl.col("home_score", "away_score").cast(pl.Int64),
        pl.col("neutral").fill_null(False),
        week=pl.when(pl.col("postseason").ne_missing(True)).then("week").fill_null(0),
    )
    if (teams := pl.concat([rows["home_key"], rows["away_key"]]).n_unique()) > MOST_TEAMS:
        raise UserError(f"the results have {teams:,} teams; the limit is {MOST_TEAMS:,}")
    return sorted(map(Result._make, rows.select(_RESULT).rows()))


def current_artifact(league: str, folder: Path | None) -> Artifact:
    name = artifact_name(league)
    return load_artifact(folder if folder and card_path(folder, name).exists() else SHIPPED, name)


def built_afresh(league: str, results: list[Result], tune_before: int | None) -> Artifact:
    """With the shipped settings, unless they are to be chosen on the seasons before one."""
    if not results:
        raise UserError("the files hold no finished game with a date")
    if tune_before:
        settings = tuned_settings([game for game in results if game.season < tune_before])
    else:
        settings = Settings(**current_artifact(league, None).card.settings)
    name = artifact_name(league)
    card = Card(
        format=FORMAT,
        name=name,
        trained_on=_described(results),
        seasons=sorted({game.season for game in results}),
        rebuild="gainline ratings FILE... --refresh DIR --from-scratch"
        + f" --tune-before {tune_before}" * bool(tune_before),
        settings=settings._asdict(),
    )
    artifact = Artifact(card, {f"{name}.npz": pack_arrays(**fit_tables(results, settings).tables)})
    if tune_before:
        later = [game for game in results if game.season >= tune_before]
        card.scores = forecast_scores(DatedRatings(artifact), later)
    return artifact


def carried_forward(current: Artifact, games: pl.DataFrame, report: Report) -> Artifact:
    """`current` itself, if the games add nothing to it."""
    name = current.card.name
    ratings = DatedRatings(current)
    try_ratings(ratings)
    base_file, since_file = f"{name}_base.npz", f"{name}_since.json"
    files = {base_file: current.files[f"{name}.npz"], since_file: b"[]", **current.files}
    base = Artifact(current.card, files).arrays(base_file)
    kept, last_day = msgspec.json.decode(files[since_file], type=list[Result]), base["days"][-1]
    given = stacked([_as_games(ratings.league, kept), games.drop_nulls("home_score")])
    # The day after the base's last may be the same games, dated by UTC.
    since = [game for game in results_in(merged(given, report), report) if game.day > last_day + 1]
    if since == kept:
        return current
    tables = fit_tables(since, Settings(**current.card.settings), base).tables
    if new := tables["teams"][len(base["teams"]) :].tolist():
        report(f"rated as new teams, so check their spelling: {', '.join(new[:_NAMES_SHOWN])}")
    card = msgspec.structs.replace(
        current.card,
        trained_on=f"the ratings of {date_of(int(last_day))}, and {_described(since)}",
        seasons=sorted({*current.card.seasons, *(game.season for game in since)}),
        rebuild="gainline ratings FILE... --refresh DIR",
        scores={},
    )
    fresh = {f"{name}.npz": pack_arrays(**tables), since_file: msgspec.json.encode(since)}
    return Artifact(card, files | fresh)


def forecast_scores(ratings: DatedRatings, results: list[Result]) -> dict[str, Any]:
    """Of the priors that the engine would have had for those games."""
    forecasts = [
        (prior.home_margin, game.home_score - game.away_score)
        for game in results
        if (prior := ratings.prior(_fixture(game)))
    ]
    if not forecasts:
        return {}
    expected, margins = np.array(forecasts).T
    return {
        "tested_on": sorted({game.season for game in results}),
        "games": len(results),
        "games_with_a_prior": len(forecasts),
        "margin_rmse": round(float(np.sqrt(np.mean((expected - margins) ** 2))), 2),
        "winner_accuracy": round(float(((expected >= 0) == (margins > 0))[margins != 0].mean()), 4),
    }


def _fixture(game: Result) -> Fixture:
    when = date_of(game.day)
    return Fixture(game.home, game.away, game.season, when, neutral_site=game.neutral_site)


def _as_games(league: str, results: list[Result]) -> pl.DataFrame:
    games = pl.DataFrame(results, schema=_RESULT, orient="row")
    return games.with_columns(league=pl.lit(league), home_name="home_key", away_name="away_key")


def _described(results: list[Result]) -> str:
    return f"{len(results):,} results from {date_of(results[0].day)} to {date_of(results[-1].day)}"
