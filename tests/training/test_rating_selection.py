import numpy as np
import pytest

from models.ratings.complementary import rows_of
from models.ratings.pairings import Pairings
from training.ratings.group_descent import Penalty, lengths, path
from training.ratings.selection import Problem, select


@pytest.fixture(scope="module")
def rows():
    """Simulated: feature 0 acts in a line, 1 in a curve, and 2 only tells who is playing."""
    random, teams, count = np.random.default_rng(1), 20, 500
    sides = np.array([random.choice(teams, 2, replace=False) for _ in range(count)])
    offence, defence = random.normal(0, 8, (2, teams))
    features = random.normal(size=(4, count, 2))
    features[2] += offence[sides[:, ::-1]] / 4
    others = features[:, :, ::-1]
    points = offence[sides] + defence[sides[:, ::-1]] + 4 * others[0] + 3 * others[1] ** 2
    points += random.normal(0, 8, (count, 2))
    return rows_of(Pairings(teams, sides, np.zeros(count, bool)), points, features)


def test_every_penalty_and_rule_finds_the_features_that_act(rows):
    choices = select(rows, repeats=5)
    assert len({(choice.penalty.name, choice.rule) for choice in choices}) == 8
    assert [choice.chosen.tolist() for choice in choices] == [[True, True, False, False]] * 8
    assert [choice.cv_error for choice in choices[4:]] == pytest.approx([64] * 4, rel=0.15)


@pytest.mark.parametrize(
    ("penalty", "slope_at"),
    [
        (Penalty("lasso", 0), lambda size, cut: cut),
        (Penalty("adaptive_lasso", 1), lambda size, cut: cut),
        (Penalty("mcp", 3), lambda size, cut: (cut - size / 3).clip(0)),
        (Penalty("scad", 3.7), lambda size, cut: ((3.7 * cut - size) / 2.7).clip(0, cut)),
    ],
)
def test_each_step_of_a_path_meets_its_penaltys_conditions_for_a_minimum(rows, penalty, slope_at):
    problem, steps = Problem(rows), []
    data, thresholds = problem.whole._replace(tolerance=1e-9), problem.thresholds([penalty])

    def keep(coefficients, _):
        steps.append(coefficients.copy())
        return data.squared_error(coefficients)

    path(data, [penalty], thresholds, keep, np.inf)
    assert not steps[0].any()
    assert lengths(steps[-1]).all()
    for coefficients, cut in zip(steps, thresholds, strict=True):
        pull, size = data.moment[..., None] - data.gram @ coefficients, lengths(coefficients)
        held = (slope_at(size, cut) / size.clip(1e-30)).repeat(4, axis=1) * coefficients
        assert lengths(pull - held)[size > 0] == pytest.approx(0, abs=1e-6)
        assert (lengths(pull) <= cut + 1e-6)[size == 0].all()
