"""The complementary paper's study: selection, reverse causality, ranking shifts and forecasts."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from models.errors import UserError
from models.ratings.complementary import fit
from models.ratings.statistics import CANDIDATES, FEATURE_OF_RESPONSE, UNRESTRICTED_CHOICE
from training.ratings import prediction
from training.ratings.seasons import Season
from training.ratings.selection import FOLDS, Choice, select
from training.ratings.tables import ranks

Findings = dict[str, Any]
# With fewer, a fold takes away most of what is known of some team.
_FEWEST_GAMES_A_TEAM = 3


def study(
    seasons: Sequence[Season],
    responses: Sequence[str],
    repeats: int,
    advance: Callable[[float], None],
) -> Findings:
    def held(names: Sequence[str]) -> list[str]:
        stored = [seasons[0].stored_as(name) for name in names]
        return [name for name in stored if all(season.has(name) for season in seasons)]

    def adjustments(response: str) -> dict[str, Sequence[str]]:
        counts = held(UNRESTRICTED_CHOICE) if response.startswith("points") else []
        both = {"efficiency": held([FEATURE_OF_RESPONSE[response]]), "unrestricted": counts}
        return {name: features for name, features in both.items() if features}

    if not held(CANDIDATES["efficiency"]) or not held(["points"]):
        raise UserError("this study needs box scores or football play-by-play for every season")
    forecast_from = "points_margin" if held(["points_margin"]) else "points"
    return {
        "league": seasons[0].league,
        "seasons": [season.year for season in seasons],
        "games": sum(season.results.height for season in seasons),
        "selection": [
            {"response": response, "candidates": kind}
            | _selection(seasons, response, features, repeats, advance)
            for response in responses
            for kind, names in CANDIDATES.items()
            if (features := held(names))
        ],
        "shifts": [
            {"response": response, "adjustment": kind} | _shifts(seasons, response, features)
            for response in responses
            for kind, features in adjustments(response).items()
        ],
        "prediction": prediction.compare(seasons, forecast_from, adjustments(forecast_from)),
    }


def _selection(
    seasons: Sequence[Season],
    response: str,
    features: Sequence[str],
    repeats: int,
    advance: Callable[[float], None],
) -> Findings:
    by_season: list[list[Choice]] = []
    for season in seasons:
        rows = season.rows(response, features)
        teams = len(np.unique(rows.units[:, 0]))
        if len(rows.game) < max(_FEWEST_GAMES_A_TEAM * teams, 4 * FOLDS):
            raise UserError(
                f"the season {season.year} has too few games with {response} and every feature to "
                "choose among them. Leave it out with --season"
            )
        by_season.append(select(rows, repeats))
        advance(1)
    rules = [f"{choice.penalty.name}_{choice.rule}" for choice in by_season[0]]
    counts = np.array([[choice.chosen for choice in season] for season in by_season]).sum(axis=0)
    errors = [choice.cv_error for season in by_season for choice in season if choice.cv_error]
    shares = counts.mean(axis=0) / len(seasons)
    return {
        "cv_squared_error": float(np.mean(errors)) if errors else None,
        "features": [
            {"feature": features[at], "share": float(shares[at])}
            | {"seasons_chosen": dict(zip(rules, counts[:, at].tolist(), strict=True))}
            for at in np.argsort(-shares, kind="stable")
        ],
    }


def _shifts(seasons: Sequence[Season], response: str, features: Sequence[str]) -> Findings:
    """How the adjustment moves teams from where the schedule and home field alone put them."""
    slopes, moves, spreads = [], [], []
    for season in seasons:
        rows = season.rows(response, features)
        plain = fit(rows._replace(features=rows.features[:, :0]), linear=True)
        adjusted = fit(rows, linear=False)
        slopes.append(fit(rows, linear=True).slopes)
        before, after = (np.array([each.offence, -each.defence]) for each in (plain, adjusted))
        were, are = (np.array([*map(ranks, each)]) for each in (before, after))
        moves.append(np.abs(were - are).ravel())
        spreads.append(after[0].std() / before[0].std())
    return {
        "slopes": dict(zip(features, np.mean(slopes, axis=0).tolist(), strict=True)),
        "mean_places_moved": float(np.concatenate(moves).mean()),
        "most_places_moved": int(np.concatenate(moves).max()),
        "spread_of_offences_kept": float(np.mean(spreads)),
        "season": season.year,
        "teams": [
            {"team": season.names[team], "side": side}
            | {"rank_before": int(were[at, team]), "rank": int(are[at, team])}
            | {"before": float(sign * before[at, team]), "after": float(sign * after[at, team])}
            for at, side, sign in ((0, "offence", 1), (1, "defence", -1))
            for team in np.argsort(are[at], kind="stable")
        ],
    }
