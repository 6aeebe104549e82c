import json

import pytest

from gainline.cli import main

STATE = ("--down", 1, "--distance", 10, "--yards-to-goal", 75)


@pytest.fixture
def predict(capsys):
    def predict(*options):
        assert not main(["predict", "run", *map(str, (*STATE, *options))])
        return capsys.readouterr()

    return predict


@pytest.fixture
def predicted(predict):
    return lambda *options: json.loads(predict(*options, "--json").out)


def parameters(run):
    return [run[name] for name in ("xi", "omega", "alpha", "nu")]


def test_the_papers_coefficients_give_its_worked_example_and_the_whole_distribution(predicted):
    run = predicted("--coefficients", "paper")
    assert parameters(run) == pytest.approx([0.221, 4.150, 1.811, 2.505], abs=0.00051)
    yards, chances = run["distribution"].values()
    assert yards == list(range(-24, 76))
    assert sum(chances) == pytest.approx(1)
    assert run["mean"] == pytest.approx(
        sum(map(float.__mul__, chances, map(float, yards))), abs=1e-4
    )
    rams = predicted("--coefficients", "paper", "--team", "LA")
    assert parameters(rams) == pytest.approx([0.405, 5.350, 2.154, 2.588], abs=0.001)


def test_a_team_is_as_of_the_season_and_else_the_league(models, predict, predicted):
    runs, rams = models.runs, predicted("--team", "rams", "--season", 2019)
    curve = runs.curve(1, 10, 75, runs.shifts["LA", 2019])
    assert parameters(rams) == pytest.approx(curve.parameters, abs=1e-4)
    assert (rams["fitted_to"], rams["mean"]) == ("team", curve.forecast(10).mean)
    done = predict("--team", "LA", "--season", 1999, "--json")
    assert "no LA for 1999" in done.err
    league = json.loads(done.out)
    assert (league["fitted_to"], league["mean"]) == ("league", runs.forecast(1, 10, 75).mean)
    assert (rams["club"], league["club"]) == ("LA", None)


def test_the_worked_examples_alpha_is_not_rounded_twice(predict):
    assert "alpha 1.8105," in predict("--coefficients", "paper").out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("run", "--team", "Los Angeles"), "'Los Angeles' is none of ARI ATL"),
        (("run", "--team", "MIA", "--league", "cfb"), "--team is for the NFL"),
        (("--team", "LA"), "go with `predict run`"),
    ],
)
def test_a_team_that_cannot_be_used_is_refused(capsys, options, cause):
    assert main(["predict", *options, *map(str, STATE)]) == 2
    assert cause in capsys.readouterr().err
