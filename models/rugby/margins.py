"""Builds the final margin's distribution from its parts, one row a contest, for the home side.

Each row runs over `MARGIN_CHANGES`: the change from the present lead. Nothing here multiplies
matrices, whose rounding can depend on a row's place in its batch.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.rugby.grids import GOLDEN_POINTS, MARGIN_CHANGES, NEXT_SCORE_POINTS
from models.rugby.scenes import CONVERSION_RATE, GOAL_POINTS, TRY_POINTS, Contest

Floats = NDArray[np.float64]

# In `NEXT_SCORES`: a try, a goal and a field goal; the same against; and none.
_FIRST_OF_EACH_WORTH = np.flatnonzero(np.diff(NEXT_SCORE_POINTS, prepend=0))


def shifted(changes: Floats, points: int) -> Floats:
    # What would wrap around is a swing of 90 points, whose chance rounds to nothing.
    return np.concatenate([changes[:, -points:], changes[:, :-points]], axis=1)


def with_conversion(changes: Floats, kicker: NDArray[Any]) -> Floats:
    """`kicker` is 1 where home has a conversion to come, -1 where away has, and else 0."""
    side = kicker[:, None]
    made = np.where(side > 0, shifted(changes, GOAL_POINTS), shifted(changes, -GOAL_POINTS))
    converted: Floats = changes + CONVERSION_RATE * np.abs(side) * (made - changes)
    return converted


def after_next_score(
    next_scores: Floats, attacker: Floats, converts: Floats, if_scored: Floats, if_not: Floats
) -> Floats:
    """The next score, and then the rest of the match. `attacker` is 1 for home and -1 for away."""
    by_points = np.add.reduceat(next_scores, _FIRST_OF_EACH_WORTH, axis=1)
    own, against = by_points[:, :3], by_points[:, 3:6]
    home_attacks, goal = attacker[:, None] > 0, CONVERSION_RATE * converts
    changes: Floats = next_scores[:, -1:] * if_not
    for side, is_own in ((1, home_attacks), (-1, ~home_attacks)):
        tries, goals, field_goals = np.where(is_own, own, against).T
        for points, chance in (
            (TRY_POINTS + GOAL_POINTS, tries * goal),
            (TRY_POINTS, tries * (1 - goal)),
            (GOAL_POINTS, goals),
            (1, field_goals),
        ):
            changes += chance[:, None] * shifted(if_scored, side * points)
    return changes


def with_golden_point(
    changes: Floats, contests: Sequence[Contest], golden_s: Floats, tables: Mapping[str, Any]
) -> tuple[Floats, Floats]:
    """Shares out the chance of ending level. Also gives the points that this adds, on average."""
    lead, edge = np.array([(c.match.lead, c.match.prior or 0) for c in contests], np.float64).T
    is_level = lead[:, None] + MARGIN_CHANGES == 0
    decided = changes * is_level * -np.expm1(-tables["golden_rate_per_s"] * golden_s)[:, None]
    home = 1 / (1 + np.exp(-tables["golden_odds_per_point"] * edge))[:, None]
    changes = changes - decided
    for points, share in zip(GOLDEN_POINTS, tables["golden_shares"], strict=True):
        changes += share * (
            home * shifted(decided, points) + (1 - home) * shifted(decided, -points)
        )
    return changes, decided.sum(axis=1) * (tables["golden_shares"] * GOLDEN_POINTS).sum()
