"""What comes of kicks, loose balls, fouls and tries, counted from real plays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from models.kicking import ENDINGS
from training.simulation.observed import Move, Observed

Floats = NDArray[np.float64]

SPOTS = np.arange(1, 100)
FOUL_YARDS = np.arange(-20, 61)
FOULS = (Move.OFFENCE_FOUL, Move.DEFENCE_FOUL, Move.FIRST_DOWN_BY_FOUL)
TOUCHBACKS = (65, 70, 75, 80)
USUAL_KICKOFF_YARDS_TO_GOAL = 65
# Punters and kickers keep improving, so older seasons count for less.
_HALF_LIFE_SEASONS = 3
_BANDWIDTH_YARDS = 2.0
_FADE_YARDS = 13
# An assumption, for a rule with no history: where a touchback costs kickers more than a return,
# they aim short, and this share still reaches the end zone.
_UNWANTED_TOUCHBACKS = 0.2
# As many plays of a typical rate are added to each rate, which matters only to a small fit.
_PRIOR_PLAYS = 20


def fit_tables(observed: Observed, seasons: NDArray[np.int64]) -> dict[str, Any]:
    """Those by season have a row for each of `seasons`."""
    return {
        "first_kicking_season": seasons[0],
        "field_goal": _field_goal(observed, seasons),
        "extra_point": _try_rate(observed, Move.EXTRA_POINT, seasons, typical=0.95, pooled=3),
        "two_point": _try_rate(observed, Move.TWO_POINT, seasons, typical=0.46, pooled=9),
        "punt": _endings(observed, Move.PUNT, _BANDWIDTH_YARDS),
        "turnover": _endings(observed, Move.TURNOVER, 2 * _BANDWIDTH_YARDS),
        "foul_yards": np.stack([_foul_yards(observed, move) for move in FOULS]),
        "first_down_by_foul": _first_down_by_foul(observed),
        "received": _received(observed),
        "short_field": _kickoff_spots(observed, Move.SHORT_FIELD),
        "recovered": _kickoff_spots(observed, Move.RECOVERED),
    }


def _field_goal(observed: Observed, seasons: NDArray[np.int64]) -> Floats:
    """By season and yards to goal: a logistic curve in distance, with a trend."""

    def inputs(spot: Any, season: Any) -> Floats:
        spot, era = np.broadcast_arrays(spot / 10, (season - seasons[-1]) / 10)
        bends = [np.maximum(spot - knee, 0) for knee in (1.0, 2.0, 3.8)]
        return np.stack([spot, *bends, era, era * bends[1]], axis=-1)

    kicks, good = observed.of(Move.FIELD_GOAL)
    curve = LogisticRegression(C=30, max_iter=1000)
    curve.fit(inputs(kicks.yards_to_goal, kicks.season), good)
    grid = inputs(SPOTS, seasons[:, None])
    chances = curve.predict_proba(grid.reshape(-1, grid.shape[-1]))[:, 1].reshape(grid.shape[:2])
    # Only the strongest legs try the longest kicks, so past those the curve would flatter the rest.
    longest = np.quantile(kicks.yards_to_goal[kicks.season > seasons[-1] - 3], 0.98)
    in_range = np.clip(1 - (SPOTS - longest) / _FADE_YARDS, 0, 1)
    table: Floats = np.minimum.accumulate(chances, axis=1) * in_range
    return table


def _try_rate(
    observed: Observed, move: Move, seasons: NDArray[np.int64], typical: float, pooled: int
) -> Floats:
    """The median of the nearest seasons' rates, which keeps a change of rule sharp."""
    tries, good = observed.of(move)
    played = np.unique(observed.of(Move.GAIN)[0].season)
    rates = np.array(
        [
            (good[tries.season == season].sum() + _PRIOR_PLAYS * typical)
            / ((tries.season == season).sum() + _PRIOR_PLAYS)
            for season in played
        ]
    )
    nearest = np.argsort(np.abs(seasons[:, None] - played), axis=1, kind="stable")[:, :pooled]
    medians: Floats = np.median(rates[nearest], axis=1)
    return medians


def _endings(observed: Observed, move: Move, bandwidth_yards: float) -> Floats:
    """By yards to goal at the snap, the chance of each ending among plays from nearby."""
    snaps, ending = observed.of(move)
    counts = np.zeros((len(SPOTS), ENDINGS))
    np.add.at(counts, (snaps.yards_to_goal.astype(int) - 1, ending), _recency(snaps.season))
    # Heavy tails, so that a spot with no plays of its own borrows from the nearest.
    near = (1 + ((SPOTS[:, None] - SPOTS) / bandwidth_yards) ** 2 / 9) ** -5
    return _shares(near @ counts)


def _foul_yards(observed: Observed, move: Move) -> Floats:
    """From midfield, where no goal line cuts a penalty short."""
    snaps, yards = observed.of(move)
    clear = (snaps.yards_to_goal >= 30) & (snaps.yards_to_goal <= 80)
    index = np.clip(yards[clear], FOUL_YARDS[0], FOUL_YARDS[-1]) - FOUL_YARDS[0]
    return _shares(np.bincount(index, minlength=len(FOUL_YARDS)))


def _first_down_by_foul(observed: Observed) -> Floats:
    """Among snaps on third and fourth down that try for a first down."""

    def count(*moves: Move) -> int:
        return int((observed.of(*moves)[0].down >= 3).sum())

    fouls = count(Move.FIRST_DOWN_BY_FOUL)
    return np.array(fouls / (fouls + count(Move.GAIN, Move.INCOMPLETE, Move.TURNOVER)))


def _received(observed: Observed) -> Floats:
    """By each of `TOUCHBACKS`, where the receivers start after a kick from the usual spot."""
    kicks, spot = observed.of(Move.RECEIVED)
    usual = kicks.yards_to_goal == USUAL_KICKOFF_YARDS_TO_GOAL
    if not usual.any():
        usual = kicks.yards_to_goal == np.median(kicks.yards_to_goal)
    spot = spot + (kicks.yards_to_goal - USUAL_KICKOFF_YARDS_TO_GOAL).astype(int)
    seen = {}
    for touchback in np.unique(kicks.touchback_yards_to_goal[usual]).astype(int).tolist():
        chosen = usual & (kicks.touchback_yards_to_goal == touchback)
        seen[touchback] = _spot_shares(spot[chosen], kicks.season[chosen])
    return np.stack([seen[at] if at in seen else _under_new_rule(seen, at) for at in TOUCHBACKS])


def _under_new_rule(seen: dict[int, Floats], touchback: int) -> Floats:
    """The returns of the nearest rule, with the touchbacks moved."""
    nearest = min(seen, key=lambda other: abs(other - touchback))
    returns = seen[nearest].copy()
    returns[nearest - 1] = returns[[nearest - 2, nearest]].mean()
    share = 1 - returns.sum()
    returns = _shares(returns)
    if touchback < returns @ SPOTS - 2:
        share = min(share, _UNWANTED_TOUCHBACKS)
    spots: Floats = (1 - share) * returns + share * (touchback == SPOTS)
    return spots


def _kickoff_spots(observed: Observed, move: Move) -> Floats:
    kicks, spot = observed.of(move)
    return _spot_shares(spot, kicks.season)


def _spot_shares(spot: NDArray[Any], season: NDArray[Any]) -> Floats:
    counts = np.bincount(np.clip(spot, 1, 99) - 1, _recency(season), minlength=len(SPOTS))
    return _shares(counts)


def _recency(season: NDArray[Any]) -> Floats:
    weights: Floats = 0.5 ** ((season.max(initial=0) - season) / _HALF_LIFE_SEASONS)
    return weights


def _shares(counts: NDArray[Any]) -> Floats:
    counts = counts + 1e-12
    shares: Floats = counts / counts.sum(axis=-1, keepdims=True)
    return shares
