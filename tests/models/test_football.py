import random

import numpy as np
import pytest

from engine.positions import position_of
from gainline.situations import parse_situation, situation_step
from models.enquiry import answered
from models.football import GAINS, MARGIN_CHANGES
from models.football_features import WIDTH, feature_rows
from models.forecasts import distributions, forecasts
from tests.games import signals_in

MIDGAME = {
    "down": 1,
    "distance": 10,
    "yards_to_goal": 75,
    "period": 3,
    "clock": "900",
    "season": 2024,
}


@pytest.fixture(scope="module")
def states(models):
    rng, states = random.Random(1), []
    for _ in range(300):
        spot = rng.randint(1, 99)
        step, setup = situation_step(
            parse_situation(
                {
                    "down": rng.randint(1, 4),
                    "distance": rng.randint(1, min(spot, 30)),
                    "yards_to_goal": spot,
                    "period": rng.randint(1, 5),
                    "overtime_possession": rng.randint(1, 3),
                    "clock": str(rng.randint(0, 900)),
                    "home_score": rng.randint(0, 40),
                    "away_score": rng.randint(0, 40),
                    "spread": rng.choice([None, -7, 3]),
                    "postseason": rng.random() < 0.2,
                }
            )
        )
        states.append(position_of(step.after, setup, 2024))
    return states


def signals(models, **situation):
    return signals_in(models, **MIDGAME | situation)


def distributions_of(models, states):
    return answered(models.football["nfl"], lambda enquiry: distributions(enquiry, states))


def home_chance(models, **situation):
    return signals(models, **situation)["win_probability"].home


def test_a_row_is_as_wide_as_the_network_expects(models, states):
    play_time = models.football["nfl"].play_time
    assert feature_rows(states, play_time).shape == (len(states), WIDTH)


@pytest.mark.parametrize("size", [1, 2, 3, 17])
def test_the_answer_is_the_same_to_the_bit_in_any_batch(models, states, size):
    parts = [distributions_of(models, states[i : i + size]) for i in range(0, len(states), size)]
    for whole, *pieces in zip(distributions_of(models, states), *parts, strict=True):
        assert np.array_equal(whole, np.concatenate(pieces))


def test_win_probability_is_read_off_the_margin(models, states):
    _, change, *_ = outputs = distributions_of(models, states)
    for output in outputs:
        assert output.sum(axis=1) == pytest.approx(1, abs=1e-4)
    found = answered(models.football["nfl"], lambda e: forecasts(e, states, [0] * len(states)))
    for state, chances, forecast in zip(states, change, found, strict=True):
        margins = state.lead + MARGIN_CHANGES
        assert forecast.win == pytest.approx(chances[margins > 0].sum(), abs=3e-4)
        assert 0 < forecast.win < 1
        assert state.ties_stand or forecast.tie == 0


def test_no_gain_passes_a_goal_line(models, states):
    gains = distributions_of(models, states)[3]
    for state, chances in zip(states, gains, strict=True):
        assert not chances[
            (state.yards_to_goal < GAINS) | (state.yards_to_goal - 100 > GAINS)
        ].any()


@pytest.mark.parametrize(
    "better",
    [{"home_score": 3}, {"yards_to_goal": 30}, {"spread": 7}, {"away_score": 0, "home_score": 14}],
)
def test_a_better_position_is_a_better_chance(models, better):
    assert home_chance(models, **better) > home_chance(models) + 0.03


def test_the_goal_line_is_worth_most_of_a_touchdown(models):
    drive = signals(models, distance=1, yards_to_goal=1)["ex_try_set"]
    assert 0.85 < drive.value < 0.97
    assert 0.4 < drive.next_play < 0.65
    assert 5.9 < drive.expected_points < 6.8


def test_a_touchdown_on_the_next_play_is_a_share_of_the_gains_that_score(models):
    for down, spot in ((1, 1), (2, 4), (3, 9)):
        now = signals(models, down=down, distance=spot, yards_to_goal=spot)
        assert 0.8 < now["ex_try_set"].next_play / now["gain"].first_down <= 1
