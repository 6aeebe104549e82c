"""Checks the method on simulated seasons, where each team's strength and each chance is known."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from statistics import correlation

import numpy as np
import polars as pl

from models.rugby.model import RugbyModel
from models.rugby.scenes import FIELD_WIDTH_M
from replay.rugby.simulated_match import (
    EDGE_PER_PLAYER,
    FIELD_GOAL_WITHIN_S,
    Strength,
)
from replay.rugby.simulated_season import simulated_season
from replay.rugby.simulator import true_try_chance
from training.rugby import season
from training.rugby.examples import tackle_examples
from training.rugby.matches import Match, as_match


def planted_matches(
    strengths: Mapping[str, Strength], seasons: Iterable[int], seed: int
) -> list[Match]:
    documents = (m.document for year in seasons for m in simulated_season(year, strengths, seed))
    return [match for each in documents if (match := as_match(each.key.game, each.events()))]


def ex_try_set_errors(
    matches: Sequence[Match],
    strengths: Mapping[str, Strength],
    model: RugbyModel,
    plays: int,
    trials: int,
) -> dict[str, float]:
    """On a sample of plays far from the siren. The noise of the trials counts as error too."""
    random = Random(0)
    scenes = [each.scene for match in matches for each in tackle_examples(match)]
    scenes = random.sample([each for each in scenes if each.clock_s > FIELD_GOAL_WITHIN_S], plays)
    forecasts, errors = model.tackles(scenes), []
    for scene in scenes:
        edge = strengths[str(scene.team)].attack - strengths[str(scene.opponent)].defence
        edge += EDGE_PER_PLAYER * scene.extra_players
        y = FIELD_WIDTH_M / 2 if scene.y is None else scene.y
        true = true_try_chance(random, scene.x, y, scene.tackle, edge, trials)
        errors.append(forecasts[scene].try_in_set - true)
    return {
        "mean_error": float(np.mean(errors)),
        "mean_absolute_error": float(np.abs(errors).mean()),
    }


def dvoa_correlation(
    matches: Sequence[Match], strengths: Mapping[str, Strength], model: RugbyModel
) -> float:
    """Spearman's, between each team's DVOA and its attack plus its defence."""
    table = season.dvoa(season.play_table(matches, model))
    planted = [sum(strengths[team]) for team in table["team"]]
    return correlation(table["dvoa"].rank().to_list(), pl.Series(planted).rank().to_list())
