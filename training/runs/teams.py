"""Each team's four shifts, by the paper's weighted likelihood, and how far to shrink them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from models.run_curves import NO_SHIFT
from models.run_forecast import Shift
from models.skew_t import Floats
from training.runs.likelihood import League, log_chances

# Deviations of a normal prior on each shift. The widest is as good as none, which is the paper's.
UNSHRUNK = 10.0
DEVIATIONS = (0.0, 0.05, 0.1, 0.2, 0.4, UNSHRUNK)
# Until there is a held-out season to choose by.
_FIRST_DEVIATION = 0.1
_SHARED_DEVIATION = 1.0
# What a run counts for, one, two and three seasons before the game.
_WEIGHT_BY_AGE = {1: 1.0, 2: 0.5, 3: 0.25}
# Shifts are kept for this many seasons after a season of runs.
_SEASONS_AHEAD = 2
_MOST_STEPS = 60
_SETTLED_LOG_LIKELIHOOD = 0.01
_STATE_BANDS = {
    "down": pl.col("down").clip(upper_bound=3),
    "distance": (pl.col("distance") > 3).cast(int) + (pl.col("distance") > 7).cast(int),
    "field": pl.col("yards_to_goal") // 20,
}

Shifts = dict[str, Shift]


class SeasonShifts(NamedTuple):
    deviation: float
    shifts: Shifts


def usage_weights(runs: pl.DataFrame) -> Floats:
    """The league's share of runs like this one over the team's, for each part of the state.

    They stop a team that often runs on short yardage, say, from being judged mostly there.
    """
    weight = pl.lit(1.0)
    for band in _STATE_BANDS:
        team_share = pl.len().over("team", band) / pl.len().over("team")
        weight *= pl.len().over(band) / pl.len() / team_share
    weighted = runs.select("team", **_STATE_BANDS).with_columns(weight=weight)
    return weighted.select(pl.col("weight") / pl.mean("weight").over("team")).to_series().to_numpy()


def fit_shifts(
    runs: pl.DataFrame, league: League, weights: Floats, deviation: float, centre: Shift
) -> Shifts:
    """Fisher scoring, for all teams at once. A step that does not climb is halved."""
    names = runs["team"].unique().sort()
    team = (runs["team"].rank("dense") - 1).to_numpy()
    parameters, mass = league.parameters(runs) + centre, league.mass(runs)
    offsets, steps = np.zeros((2, len(names), 4))
    best = np.full(len(names), -np.inf)

    def by_team(values: Floats) -> Floats:
        sums = [np.bincount(team, weights * each) for each in values.reshape(len(team), -1).T]
        return np.array(sums, dtype=np.float64).T.reshape(-1, *values.shape[1:])

    for _ in range(_MOST_STEPS if deviation else 0):
        tried, precision = offsets + steps, deviation**-2
        values, slopes = log_chances(runs, parameters + tried[team], mass)
        height = by_team(values) - precision * (tried**2).sum(axis=1) / 2
        gain, slope = height - best, by_team(slopes) - precision * tried
        information = by_team(slopes[:, :, None] * slopes[:, None]) + precision * np.eye(4)
        climbed = gain > 0
        offsets[climbed], best[climbed] = tried[climbed], height[climbed]
        onward = np.linalg.solve(information, slope[..., None])[..., 0]
        steps = np.where(climbed[:, None], onward, steps / 2)
        if np.abs(steps * slope).sum(axis=1).max() < _SETTLED_LOG_LIKELIHOOD:
            break
    return dict(zip(names, map(tuple, (offsets + centre).round(4).tolist()), strict=True))


def shared_shift(runs: pl.DataFrame, league: League, weights: Floats | None = None) -> Shift:
    """The one shift that best fits all of these runs."""
    weights = np.ones(runs.height) if weights is None else weights
    as_one = runs.with_columns(team=pl.lit("all"))
    return fit_shifts(as_one, league, weights, _SHARED_DEVIATION, NO_SHIFT)["all"]


def shifts_by_season(runs: pl.DataFrame, league: League) -> dict[int, SeasonShifts]:
    """A season's shifts, and their shrinkage, rest only on the seasons before it."""
    runs = runs.drop_nulls("team")
    played = set(runs["season"])
    seasons = sorted({season + 1 + ahead for season in played for ahead in range(_SEASONS_AHEAD)})
    held_out = dict.fromkeys(DEVIATIONS, 0.0)
    chosen = {}
    for season in seasons:
        deviation = min(held_out, key=lambda each: (held_out[each], each != _FIRST_DEVIATION))
        tried = candidates(runs, league, season, DEVIATIONS if season in played else (deviation,))
        chosen[season] = SeasonShifts(deviation, tried[deviation])
        if season in played:
            unseen = runs.filter(season=season)
            for each, shifts in tried.items():
                held_out[each] -= shifted_log_chances(unseen, league, shifts).sum()
    return chosen


def candidates(
    runs: pl.DataFrame, league: League, season: int, deviations: tuple[float, ...]
) -> dict[float, Shifts]:
    """Teams are shrunk towards the shift that they all share, since the game itself changes."""
    age = season - pl.col("season")
    earlier = runs.filter(age.is_in(list(_WEIGHT_BY_AGE)))
    recency = earlier.select(age.replace_strict(_WEIGHT_BY_AGE)).to_series().to_numpy()
    shared, weights = shared_shift(earlier, league, recency), recency * usage_weights(earlier)
    return {each: fit_shifts(earlier, league, weights, each, shared) for each in deviations}


def shifted_parameters(runs: pl.DataFrame, league: League, shifts: Mapping[str, Shift]) -> Floats:
    added: Floats = np.array([shifts.get(team, NO_SHIFT) for team in runs["team"]])
    return league.parameters(runs) + added


def shifted_log_chances(runs: pl.DataFrame, league: League, shifts: Mapping[str, Shift]) -> Floats:
    return log_chances(runs, shifted_parameters(runs, league, shifts), league.mass(runs))[0]
