import numpy as np
import pytest
from scipy import integrate

from models.artifacts import SHIPPED, load_artifact
from models.run_forecast import LONGEST_DISTANCE, RUN_YARDS, SHARES, TABLES_FILE
from training.skew_t import density


@pytest.fixture(scope="module")
def tables():
    return load_artifact(SHIPPED, "runs").arrays(TABLES_FILE)


def test_the_papers_worked_example(models):
    parameters, _ = models.runs.in_full(1, 10, 75)
    expected = {"xi": 0.221, "omega": 4.150, "alpha": 1.811, "nu": 2.505}
    assert parameters == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("state", [(1, 10, 75), (4, 1, 1), (3, 2, 40), (2, 25, 99), (1, 5, 5)])
def test_a_lookup_equals_direct_integration(models, tables, state):
    _, distance, spot = state
    parameters, chances = models.runs.in_full(*state)
    yards = np.arange(spot - 99, spot + 1)
    shape = tuple(parameters.values())
    direct = np.array([integrate.quad(density, y - 0.5, y + 0.5, shape)[0] for y in yards])
    mass = tables["touchdown_mass"][spot - 1]
    direct = (1 - mass) * direct / direct.sum() + mass * (yards == spot)
    assert chances[np.isin(RUN_YARDS, yards)] == pytest.approx(direct, abs=1e-4)
    forecast = models.runs.forecast(*state)
    assert forecast.mean == pytest.approx(direct @ yards, abs=1e-3)
    assert forecast.first_down == pytest.approx(direct[yards >= distance].sum(), abs=2e-4)
    assert forecast.touchdown == pytest.approx(direct[-1], abs=2e-4)
    assert forecast.q50 == yards[np.argmax(direct.cumsum() >= 0.5)]


def test_every_cell_is_a_proper_distribution(tables):
    possible = np.arange(LONGEST_DISTANCE)[:, None] <= np.arange(99)
    assert (tables["shares"].sum(axis=-1)[:, possible] == SHARES).all()
    chances = tables["figures"][..., 1:]
    assert chances.shape == (4, 99, 99, 4)
    assert ((chances >= 0) & (chances <= 1)).all()
    assert (np.diff(tables["quantiles"]) >= 0).all()
    assert (tables["quantiles"][..., -1] <= np.arange(1, 100)).all()
