"""Builds the final margin's distribution from its parts, one row a contest, for the home side.

Each row runs over `MARGIN_CHANGES`: the change from the present lead. Nothing here multiplies
matrices, whose rounding can depend on a row's place in its batch.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.rugby.grids import GOLDEN_POINTS, MARGIN_CHANGES, NEXT_SCORE_POINTS, NEXT_SCORE_VALUES
from models.rugby.scenes import CONVERSION_RATE, GOAL_POINTS, TRY_POINTS, Contest

Floats = NDArray[np.float64]

# In `NEXT_SCORES`: a try, a goal and a field goal; the same against; and none.
_FIRST_OF_EACH_WORTH = np.flatnonzero(np.diff(NEXT_SCORE_POINTS, prepend=0))
# In 2014-23 a side gained 3.2 points in the ten minutes after an opponent went to the sin bin.
_POINTS_A_MATCH_PER_PLAYER = 25


def shifted(changes: Floats, points: int) -> Floats:
    # What would wrap around is a swing of 90 points, whose chance rounds to nothing.
    return np.concatenate([changes[:, -points:], changes[:, :-points]], axis=1)


def with_conversion(changes: Floats, kicker: NDArray[Any]) -> Floats:
    """`kicker` is 1 where home has a conversion to come, -1 where away has, and else 0."""
    if not kicker.any():
        return changes
    side = kicker[:, None]
    made = np.where(side > 0, shifted(changes, GOAL_POINTS), shifted(changes, -GOAL_POINTS))
    converted: Floats = changes + CONVERSION_RATE * np.abs(side) * (made - changes)
    return converted


def from_the_ball(
    contests: Sequence[Contest],
    next_scores: Floats,
    unscored: tuple[Floats, Floats],
    scored: tuple[Floats, Floats],
) -> tuple[Floats, Floats]:
    """The ball's place says who scores next, and the clock and the score say the rest.

    Each pair is the margin's change and the points to come.
    """
    (if_not, points), (if_scored, points_if_scored) = unscored, scored
    home_attacks = np.array([[each.home_has_ball] for each in contests])
    goal = CONVERSION_RATE * np.array([not each.sudden_death for each in contests])
    by_points = np.add.reduceat(next_scores, _FIRST_OF_EACH_WORTH, axis=1)
    own, against = by_points[:, :3], by_points[:, 3:6]
    changes = next_scores[:, -1:] * if_not
    for side, is_own in ((1, home_attacks), (-1, ~home_attacks)):
        tries, goals, field_goals = np.where(is_own, own, against).T
        for worth, chance in (
            (TRY_POINTS + GOAL_POINTS, tries * goal),
            (TRY_POINTS, tries * (1 - goal)),
            (GOAL_POINTS, goals),
            (1, field_goals),
        ):
            changes += chance[:, None] * shifted(if_scored, side * worth)
    none, next_points = next_scores[:, -1], (next_scores * np.abs(NEXT_SCORE_VALUES)).sum(axis=1)
    return changes, none * points + (1 - none) * points_if_scored + next_points


def with_golden_point(
    changes: Floats, contests: Sequence[Contest], golden_s: Floats, tables: Mapping[str, Any]
) -> tuple[Floats, Floats]:
    """Shares out the chance of ending level. Also gives the points that this adds, on average."""
    lead, prior, extra_players = np.array(
        [(c.match.lead, c.match.prior or 0, c.golden_extra_players) for c in contests], np.float64
    ).T
    edge = prior + _POINTS_A_MATCH_PER_PLAYER * extra_players
    is_level = lead[:, None] + MARGIN_CHANGES == 0
    decided = changes * is_level * -np.expm1(-tables["golden_rate_per_s"] * golden_s)[:, None]
    home = 1 / (1 + np.exp(-tables["golden_odds_per_point"] * edge))[:, None]
    changes = changes - decided
    for points, share in zip(GOLDEN_POINTS, tables["golden_shares"], strict=True):
        changes += share * (
            home * shifted(decided, points) + (1 - home) * shifted(decided, -points)
        )
    return changes, decided.sum(axis=1) * (tables["golden_shares"] * GOLDEN_POINTS).sum()
