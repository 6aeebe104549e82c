"""The simulator against real totals, the method against the simulator, and the held-out scores."""

import pytest

from gainline.rugby.inputs import read_matches
from models.bundle import load_models
from models.errors import UserError
from replay.rugby.simulated_match import Strength
from replay.rugby.simulated_season import planted_strengths
from tests.rugby import REAL_TACKLES, Match
from training.rugby import planted
from training.rugby.calibration import calibration
from training.rugby.examples import NO_LABEL, tackle_examples
from training.rugby.scores import evaluate_matches
from training.rugby.train import train_rugby


def test_the_simulator_is_within_a_tenth_of_the_real_figures():
    for name, real, simulated in calibration(matches=300, seed=1):
        if real > 0.02:
            assert simulated == pytest.approx(real, rel=0.1), name


def test_ex_try_set_is_within_a_point_of_the_simulators_true_chance(models):
    average = dict.fromkeys("ABCD", Strength())
    matches = planted.planted_matches(average, [2025], seed=1)
    errors = planted.ex_try_set_errors(matches, average, models.rugby, plays=40, trials=2500)
    assert errors["mean_absolute_error"] < 0.01


def test_dvoa_ranks_planted_strengths(models):
    strengths = dict(list(planted_strengths(seed=1).items())[:6])
    matches = planted.planted_matches(strengths, [2024, 2025], seed=1)
    assert planted.dvoa_correlation(matches, strengths, models.rugby) > 0.9


def test_the_shipped_card_holds_scores_from_seasons_that_its_fit_had_not_seen(models):
    scores = models.rugby.card.scores
    assert (max(scores["trained_on_seasons"]), scores["seasons"]) == (2023, [2024, 2025])
    assert scores["win_probability"]["all"]["log_loss"] <= 0.450
    assert scores["without_prior"]["all"]["log_loss"] <= 0.463
    assert 0.77 <= scores["margin_interval"]["all"]["covers"] <= 0.83


def test_the_real_carries_fall_across_their_forecasts(models, data):
    [match] = read_matches([data / REAL_TACKLES])
    scores = evaluate_matches([match], models).scores
    assert scores["ex_try_set"]["rows"] == 279
    assert 0.72 < scores["metres"]["covers"] < 0.88
    assert 45 < scores["metres"]["mean_percentile"] < 55
    assert {example.choice for example in tackle_examples(match)} == {NO_LABEL}


def test_a_clubs_export_replaces_the_per_tackle_outputs_and_keeps_the_rest(models, data, tmp_path):
    artifact = train_rugby(read_matches([data / REAL_TACKLES]), models)
    artifact.save(tmp_path)
    own, shipped = Match(load_models(tmp_path)), Match(models)
    assert own.chances["home"] == shipped.chances["home"]
    for match in (own, shipped):
        match.tackles("home", 50, 60)
    assert own.latest["ex_try_set"]["trained_on"] == "real"
    # The export has no kicks.
    assert own.latest["decision"]["trained_on"] == "simulated"
    ratio = own.latest["ex_try_set"]["value"] / shipped.latest["ex_try_set"]["value"]
    assert 0.5 < ratio < 2
    assert ratio != 1


def test_a_few_score_flows_are_refused(models, data):
    with pytest.raises(UserError, match="at least 100"):
        train_rugby(read_matches([data / "rugby/championdata/untouched"]), models)
