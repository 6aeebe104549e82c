import numpy as np
import pytest

from engine.positions import position_of
from engine.state import PREGAME, setup_for
from models.position import Position, as_rows, first_down
from training.calibration import fit_calibration
from training.result_fit import Results
from training.result_network import CORRECTIONS, result_chances
from training.stored_weights import shipped_nfl_weights

NAMES = [each.name for each in CORRECTIONS]


@pytest.fixture(scope="module")
def weights():
    return shipped_nfl_weights()["result"]


@pytest.fixture(scope="module")
def home_overrated(weights):
    """Exact chances from a world where the line gives the home side 0.1 too much in log odds."""
    rng, start = np.random.default_rng(0), position_of(PREGAME, setup_for("nfl", None), 2024)
    rows = as_rows([first_down(start, 75).but(spread_known=1, total=45)] * 3000)
    now = Position(*rows.T)
    now.period[:], now.lead[:] = rng.integers(1, 5, len(rows)), rng.integers(-10, 11, len(rows))
    now.spread[:], now.at_home[:] = rng.normal(0, 2, len(rows)), rng.choice([-1, 1], len(rows))
    planted = np.array([-0.1 * (name == "at_home_with_spread") for name in NAMES])
    return Results(rows, result_chances(np, weights, rows, planted))


@pytest.mark.parametrize(("games", "found"), [(1_000_000, -0.1), (10, 0)])
def test_a_bias_is_corrected_as_far_as_the_games_bear_it_out(weights, home_overrated, games, found):
    _, corrections = fit_calibration(weights, home_overrated, games, seed=0)
    assert corrections[NAMES.index("at_home_with_spread")] == pytest.approx(found, abs=0.01)
    assert corrections[NAMES.index("spread")] >= 0
