"""Models that users trained with an earlier release."""

import json
from pathlib import Path

import pytest

from models.bundle import load_models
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
