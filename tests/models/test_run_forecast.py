from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from models.artifacts import SHIPPED, load_artifact
from models.run_curves import LEAST_NU, LEAST_OMEGA, LONGEST_DISTANCE
from models.run_forecast import SHARES, TABLES_FILE
from models.run_paper import PAPER_SHIFTS

STATES = [(1, 10, 75), (4, 1, 1), (3, 2, 40), (2, 25, 99), (1, 5, 5), (4, 1, 99), (3, 60, 70)]


@pytest.fixture(scope="module")
def tables():
    return load_artifact(SHIPPED, "runs").arrays(TABLES_FILE)


def integrated(parameters, spot, mass):
    """The paper's density as it prints it, by SciPy's adaptive quadrature."""
    xi, omega, alpha, nu = parameters
    yards = np.arange(spot - 99, spot + 1)

    def density(within_the_yard):
        z = (yards + within_the_yard - xi) / omega
        skew = special.stdtr(nu + 1, alpha * z * np.sqrt((nu + 1) / (nu + z * z)))
        return 2 / omega * stats.t.pdf(z, nu) * skew

    masses = integrate.quad_vec(density, -0.5, 0.5, epsrel=1e-7)[0]
    return yards, (1 - mass) * masses / masses.sum() + mass * (yards == spot)


def assert_equals_integration(runs, tables, state, shift):
    _, distance, spot = state
    curve, forecast = runs.curve(*state, shift), runs.forecast(*state, shift)
    yards, direct = integrated(curve.parameters, spot, tables["touchdown_mass"][spot - 1])
    assert list(curve.distribution()[0]) == yards.tolist()
    assert curve.distribution()[1] == pytest.approx(direct, abs=1e-4)
    outcomes = yards < 0, yards >= distance, yards >= 10, yards == spot
    assert forecast[1:5] == pytest.approx([direct[each].sum() for each in outcomes], abs=1e-4)
    assert forecast.mean == pytest.approx(direct @ yards, abs=1e-3)
    for level, quantile in zip((0.1, 0.25, 0.5, 0.75, 0.9), forecast[5:], strict=True):
        assert (
            direct[yards < quantile].sum() - 1e-4 < level < direct[yards <= quantile].sum() + 1e-4
        )
    ranked = direct[yards < 1].sum() + direct[yards == 1].sum() / 2
    assert curve.percentile(1) == pytest.approx(100 * ranked, abs=0.01)


def assert_proper(curve):
    assert (curve.cdf[0], curve.cdf[-1]) == (0, 1)
    assert np.diff(curve.cdf).min() > -1e-7


def test_the_papers_worked_example(models):
    parameters = models.runs.paper_curve(1, 10, 75).parameters
    assert parameters == pytest.approx((0.221, 4.150, 1.811, 2.505), abs=0.00051)


def test_the_papers_shifts_add_to_omega_and_nu_and_not_to_their_logs(models):
    parameters = models.runs.paper_curve(1, 10, 75, PAPER_SHIFTS["LA"]).parameters
    assert parameters == pytest.approx((0.405, 5.350, 2.154, 2.588), abs=0.001)


@pytest.mark.parametrize("state", STATES)
def test_the_leagues_lookup_equals_direct_integration(models, tables, state):
    assert_equals_integration(models.runs, tables, state, None)


@settings(max_examples=60)
@given(st.data(), st.integers(1, 4), st.integers(1, 99))
def test_a_teams_lookup_equals_direct_integration(models, tables, data, down, spot):
    shift = data.draw(st.sampled_from(list(models.runs.shifts.values())))
    state = down, data.draw(st.integers(1, spot)), spot
    assert_equals_integration(models.runs, tables, state, shift)


def test_a_shift_that_leaves_no_mean_or_no_width_is_still_a_distribution(models, tables):
    heaviest = models.runs.paper_curve(4, 1, 99, PAPER_SHIFTS["NO"])
    assert heaviest.parameters.nu == pytest.approx(0.14, abs=0.005)
    direct = integrated(heaviest.parameters, 99, tables["paper_touchdown_mass"][98])[1]
    assert heaviest.distribution()[1] == pytest.approx(direct, abs=1e-4)
    beyond = models.runs.paper_curve(4, 1, 99, (0, -9, 0, -9))
    assert (beyond.parameters.omega, beyond.parameters.nu) == (LEAST_OMEGA, LEAST_NU)
    assert_proper(beyond)


def test_every_league_cell_is_a_proper_distribution(tables):
    possible = np.arange(LONGEST_DISTANCE)[:, None] <= np.arange(99)
    assert (tables["third_downs"].sum(axis=-1)[possible] == SHARES).all()
    chances = tables["figures"][..., 1:]
    assert chances.shape == (4, 99, 99, 4)
    assert ((chances >= 0) & (chances <= 1)).all()
    assert (np.diff(tables["quantiles"]) >= 0).all()
    assert (tables["quantiles"][..., -1] <= np.arange(1, 100)).all()


def test_every_team_is_a_proper_distribution_where_its_parameters_are_most_extreme(models):
    runs, corners = models.runs, [(1, 1), (1, 99), (40, 40), (99, 99)]
    assert {team for team, _ in runs.shifts} == set(PAPER_SHIFTS)
    assert {season for _, season in runs.shifts} == set(range(2004, 2027))
    for down, corner in product(range(1, 5), corners):
        for shift in runs.shifts.values():
            assert_proper(runs.curve(down, *corner, shift))
        for shift in PAPER_SHIFTS.values():
            assert_proper(runs.paper_curve(down, *corner, shift))
