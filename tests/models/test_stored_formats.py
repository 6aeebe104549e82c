"""Models that users trained with an earlier release."""

import json
from pathlib import Path

import numpy as np
import pytest

from models.bundle import load_models
from models.football import GAINS
from tests.games import Subscriber, signals_in, super_bowl, timeline

STORED = Path(__file__).parent.parent / "stored"


@pytest.fixture(scope="module")
def format_1():
    return load_models(STORED / "models_format_1")


def test_a_model_of_format_1_publishes_what_it_did_when_it_was_trained(format_1):
    published = timeline(Subscriber(format_1, super_bowl().events()).stream)
    expected = (STORED / "super_bowl_by_format_1.jsonl").read_text().splitlines()
    assert len(expected) > 100
    for play, signal, fields in map(json.loads, expected):
        now = {name: published[play, signal][name] for name in fields}
        assert now == pytest.approx(fields, abs=0.011 if signal == "scoreline" else 0.0011)


def test_a_model_of_format_1_gives_decisions_by_its_own_win_probability(models, format_1):
    situation = {"down": 4, "distance": 15, "yards_to_goal": 70, "period": 2}
    own, shipped = (signals_in(each, **situation) for each in (format_1, models))
    assert own["decision"].advice == "punt"
    assert own["decision"].punt != shipped["decision"].punt
    last_kick = {"period": 4, "clock": "0:30", "away_score": 1, "yards_to_goal": 20}
    assert signals_in(format_1, **situation | last_kick)["decision"].advice == "field_goal"


def test_a_run_model_of_format_1_forecasts_what_it_did_and_ranks_runs_too():
    stored = load_models(STORED / "runs_format_1")
    published = timeline(Subscriber(stored, super_bowl().events()).stream)
    expected = (STORED / "super_bowl_by_runs_format_1.jsonl").read_text().splitlines()
    assert len(expected) > 30
    for play, fields in map(json.loads, expected):
        assert published[play, "run_forecast"].items() >= (fields | {"fitted_to": "league"}).items()
    assert (
        sum(
            each.get("last_percentile") is not None
            for (_, signal), each in published.items()
            if signal == "run_forecast"
        )
        > 30
    )
    curve = stored.runs.curve(1, 10, 75)
    assert curve.parameters == pytest.approx((0.221, 4.150, 1.811, 2.505), abs=0.001)
    assert curve.forecast(10) == pytest.approx(stored.runs.forecast(1, 10, 75), abs=2e-4)


def test_decisions_pool_the_same_third_downs_under_either_run_model(models):
    stored, snaps = load_models(STORED / "runs_format_1"), np.array([[0, 0, 3, 49], [0, 44, 3, 89]])
    expected = stored.runs.on_third_down(*snaps, GAINS)
    assert models.runs.on_third_down(*snaps, GAINS) == pytest.approx(expected, abs=0.005)
