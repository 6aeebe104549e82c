"""A better position is never a worse chance, and nothing is certain before the end."""

import numpy as np
import pytest

from engine.positions import rule_fields
from engine.rules import rules_for
from models.enquiry import answered
from models.forecasts import forecasts
from models.position import (
    ANSWERING,
    KICKOFF,
    OPENING,
    SCRIMMAGE,
    TOSS,
    TRY,
    Pace,
    Position,
    as_rows,
    opening_turn,
)
from training.result_network import new_weights, result_chances

LINES = 250
# Each runs from worst to best for the attacker.
BETTER = {
    "lead": range(-30, 31),
    "yards_to_goal": range(99, 0, -1),
    "distance": range(30, 0, -1),
    "down": range(4, 0, -1),
    "timeouts": range(4),
    "defence_timeouts": range(3, -1, -1),
    "spread": range(-40, 41, 2),
}


def anywhere(rng, league, stage=SCRIMMAGE):
    rules = rules_for(league, int(rng.choice([2005, 2015, 2019, 2024, 2026])), rng.random() < 0.2)
    period, spot = int(rng.choice([1, 2, 3, 4, 4, 4, 5])), int(rng.integers(1, 100))
    turn = max(int(rng.integers(OPENING, ANSWERING + 1)), opening_turn(rules.overtime))
    snapped = stage == SCRIMMAGE
    return Position(
        stage,
        int(rng.integers(1, 5)) * snapped,
        min(int(rng.geometric(0.15)), spot) * snapped,
        spot if snapped else 65 * (stage == KICKOFF),
        period,
        int(600 * rng.random() ** 3),
        Pace.NONE if rng.random() < 0.6 else Pace(rng.integers(len(Pace))),
        rng.random() < 0.1,
        int(rng.normal(0, 7)) if period < 5 else int(rng.choice([0, -3, -7])) * (turn == ANSWERING),
        *rng.integers(0, 4, 2).tolist(),
        1,
        0,
        rng.normal(0, 7),
        True,
        int(rng.choice([0, 38, 55])),
        2022,
        turn * (period == 5),
        *rule_fields(rules),
    )


def line_through(position, field):
    line = [position.but(**{field: value}) for value in BETTER[field]]
    if field == "yards_to_goal":
        return [each.but(distance=min(each.distance, each.yards_to_goal)) for each in line]
    return [each for each in line if each.distance <= each.yards_to_goal or not each.down]


def chances_of(model, positions):
    ahead = model.lookahead()
    pending = [ahead.chances(position) for position in positions]
    ahead.answer()
    return np.array([chances() for chances in pending])


def may_play_for_a_tie(position):
    return position.turn == ANSWERING and position.ties_stand and position.clock_s < 60


def worst_fall(values):
    return (np.maximum.accumulate(values) - values).max()


@pytest.mark.parametrize("league", ["nfl", "cfb"])
@pytest.mark.parametrize("field", BETTER)
def test_a_better_snap_never_wins_less_or_loses_more(models, league, field):
    rng = np.random.default_rng(0)
    for _ in range(LINES):
        position = anywhere(rng, league)
        chances = chances_of(models.football[league], line_through(position, field))
        if field == "lead" and may_play_for_a_tie(position):
            # From 3 behind a side kicks for the tie, and from 4 behind it must play for the win.
            needs_a_touchdown = np.array(BETTER["lead"]) < -3
            assert worst_fall(chances[needs_a_touchdown, 0]) < 1e-5
            assert worst_fall(chances[~needs_a_touchdown, 0]) < 1e-5
            assert worst_fall(-chances[:, 2]) < 0.005
            continue
        assert max(worst_fall(chances[:, 0]), worst_fall(-chances[:, 2])) < 1e-5


@pytest.mark.parametrize("league", ["nfl", "cfb"])
@pytest.mark.parametrize("stage", [KICKOFF, TRY, TOSS])
@pytest.mark.parametrize("field", ["lead", "timeouts", "defence_timeouts", "spread"])
def test_nor_does_a_better_kickoff_try_or_toss(models, league, stage, field):
    rng = np.random.default_rng(1)
    for _ in range(LINES // 10):
        position = anywhere(rng, league, stage)
        chances = chances_of(models.football[league], line_through(position, field))
        # At a try a side may trade wins for ties, so there it is their sum that must not fall.
        assert worst_fall(chances @ [1, 0.5 * (stage == TRY), 0]) < 1e-5, position


def test_that_holds_for_any_weights_and_so_for_a_users_own_fit():
    rng = np.random.default_rng(2)
    weights = {
        name: {part: each + rng.normal(0, 0.15, each.shape) for part, each in layer.items()}
        for name, layer in new_weights(rng).items()
    }
    for field in BETTER:
        for _ in range(20):
            rows = as_rows(line_through(anywhere(rng, "nfl"), field))
            chances = result_chances(np, weights, rows)
            assert max(worst_fall(chances[:, 0]), worst_fall(-chances[:, 2])) < 1e-9


@pytest.mark.parametrize("league", ["nfl", "cfb"])
def test_no_possible_result_is_0_or_1(models, league):
    rng = np.random.default_rng(3)
    positions = [
        anywhere(rng, league, stage).but(lead=lead)
        for stage in (SCRIMMAGE, KICKOFF, TRY, TOSS)
        for lead in (-100, -30, -1, 0, 3, 30, 100)
        for _ in range(30)
    ]
    found = answered(
        models.football[league], lambda e: forecasts(e, positions, [0] * len(positions))
    )
    for position, forecast in zip(positions, found, strict=True):
        win, tie, lose = forecast.win, forecast.tie, forecast.lose
        assert 0 < min(win, lose) <= max(win, lose) < 1
        assert (tie > 0) == bool(position.ties_stand)
        assert win + tie + lose == pytest.approx(1, abs=1e-9)
