"""One season's table of ratings, by any method."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from models.errors import UserError
from models.ratings import classic, complementary
from models.ratings.dated import DatedRatings
from models.ratings.days import date_of, opening_day
from models.ratings.pairings import Floats, Ints
from models.ratings.statistics import FEATURE_OF_RESPONSE
from models.rounding import rounded
from replay.files import Report
from training.ratings.refresh import carried_forward, current_artifact
from training.ratings.seasons import Season

Table = dict[str, Any]
# Ratings that differ only by rounding error share a rank.
_TELLING_DIGITS = 9


def classic_table(season: Season, method: str, mix: Mapping[str, float]) -> Table:
    whole, values = season.with_all(mix)
    games = season.games.only(whole)
    figures = classic.rate(method, games, [(mix[name], values[name]) for name in mix])
    return {
        "statistics": dict(mix),
        "games": len(whole),
        "teams": ranked(season.names, games.games_played(), figures),
    }


def complementary_table(
    season: Season, response: str, features: Sequence[str] | None, *, linear: bool
) -> Table:
    """`features` are the paper's unless given, where the files have them."""
    if features is None:
        features = [name for name in [FEATURE_OF_RESPONSE[response]] if season.has(name)]
    features = [*map(season.stored_as, features)]
    rows, count = season.rows(response, features), season.games.team_count
    if len(rows.game):
        fit = complementary.fit(rows, linear=linear)
    elif season.results.height:
        raise UserError(f"no game has all of {', '.join([response, *features])}")
    else:
        fit = complementary.Fit(np.zeros(count), np.zeros(count), 0.0, np.zeros(len(features)))
    figures = {"rating": fit.offence - fit.defence, "offence": fit.offence, "defence": fit.defence}
    return {
        "response": season.stored_as(response),
        "adjusted_for": features,
        "linear": linear,
        "home_effect": fit.home_effect,
        "slopes": dict(zip(features, fit.slopes.tolist(), strict=True)) if linear else None,
        "games": len(np.unique(rows.game)),
        "teams": ranked(season.names, np.bincount(rows.units[:, 0], minlength=count), figures),
    }


def live_table(season: Season, games: pl.DataFrame, folder: Path | None, report: Report) -> Table:
    """The engine's ratings after the season's last result, with any that they have not yet seen."""
    if season.league is None:
        raise UserError("the teams are of no league that Gainline knows. Give --league")
    if folder and not folder.is_dir():
        raise UserError(f"there is no folder {folder}")
    ratings = DatedRatings(carried_forward(current_artifact(season.league, folder), games, report))
    days = season.results["day"].drop_nulls().to_list()
    if not days and (season.results.height or not season.year):
        raise UserError("--method live needs the games' dates")
    day = max(days) if days else opening_day(season.league, season.year or 0)
    through, rated = ratings.after(day, season.keys)
    if not rated:
        raise UserError(f"the engine has no ratings of these teams on {date_of(day)}")
    if unrated := len(season.keys) - len(rated):
        report(f"{unrated} teams are left out: the engine has no rating of them")
    teams = [team for team, key in enumerate(season.keys) if key in rated]
    figures = dict(
        zip(("rating", "offence", "defence"), np.array([*rated.values()]).T, strict=True)
    )
    names, played = [season.names[team] for team in teams], season.games.games_played()[teams]
    return {"through": through, "teams": ranked(names, played, figures)}


def ranks(figures: Floats) -> Ints:
    """1 for the highest."""
    lowered = -figures.round(_TELLING_DIGITS)
    return np.searchsorted(np.sort(lowered), lowered) + 1


def ranked(names: Sequence[str], games: Ints, figures: Mapping[str, Floats]) -> list[Table]:
    teams = [
        {"rank": rank, "team": names[team], "games": int(games[team])}
        | {name: rounded(float(of[team]), _TELLING_DIGITS) for name, of in figures.items()}
        for team, rank in enumerate(ranks(figures["rating"]).tolist())
    ]
    return sorted(teams, key=lambda team: (team["rank"], team["team"]))
