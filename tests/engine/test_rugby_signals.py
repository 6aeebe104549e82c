"""What a match publishes, and that it keeps the engine's guarantees."""

import random

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.events import Deletion
from engine.schema import json_schema
from gainline.alert_rules import load_alert_rules
from replay.rugby.simulated_match import SimulatedMatch, Start
from replay.samples import sample_match
from tests.games import Subscriber, info, timeline, value_of
from tests.rugby import ALWAYS, KEY, WITH_TACKLES, Match

PLAYS = 90


@pytest.fixture(scope="module")
def whole(models):
    return Subscriber(models, sample_match().events(), KEY)


def of_signal(subscriber, name):
    return [update for update in subscriber.stream if update["signal"] == name]


def test_per_tackle_signals_are_absent_without_tackles_and_once_they_stop(models):
    match = Match(models)
    match.play("try", "home", (4, 0))
    assert match.latest.keys() == ALWAYS
    match.tackles("home", 20)
    assert match.latest.keys() >= WITH_TACKLES
    assert {match.latest[name]["trained_on"] for name in WITH_TACKLES - ALWAYS} == {"simulated"}
    assert "no_tackles" in match.play("clock", clock_s=2100)["flags"]
    assert not match.latest.keys() & WITH_TACKLES - ALWAYS
    assert match.chances["ball_trained_on"] is None


def test_a_long_run_is_a_big_play_and_lifts_the_set(models):
    match = Match(models)
    match.tackles("away", 20, 29)
    before = match.latest["ex_try_set"]["value"], match.chances["away"]
    assert not match.latest["gain"]["big_play"]
    match.tackles("away", 59)
    assert match.latest["gain"]["big_play"]
    assert match.latest["ex_try_set"]["value"] > 2 * before[0]
    assert match.chances["away"] > before[1]
    assert match.latest["momentum"]["set"] > 0.03
    assert match.latest["momentum"]["match"] < 0


def test_only_the_last_tackle_has_a_decision(models):
    for start_x, usual in ((5, "defensive_kick"), (45, "attacking_kick")):
        match = Match(models)
        match.tackles("home", *range(start_x, start_x + 32, 8))
        assert match.latest["decision"]["advice"] is None
        match.tackles("home", start_x + 32)
        options = match.latest["decision"]["options"]
        assert sum(each["chance"] for each in options.values()) == pytest.approx(1, abs=0.001)
        assert options[usual]["chance"] > 0.7
        assert options[usual]["expected_points"] > options["run"]["expected_points"]


@pytest.mark.parametrize(
    ("kind", "fields", "simulated"),
    [("tackle", {"x": 30}, True), ("try", {"score": (8, 0)}, False)],
)
def test_game_over_says_so_when_the_simulated_ball_is_behind_it(models, kind, fields, simulated):
    match = Match(models, alert_rules=load_alert_rules())
    match.play("clock", score=(4, 0), period=2, clock_s=30)
    match.tackles("away", 90)
    match.play(kind, "home", **fields)
    [over] = [each for each in of_signal(match, "alert") if each["kind"] == "game_over"]
    assert over["simulated"] == simulated


def test_dvoa_is_tries_less_those_expected_for_each_play(models):
    match, expected = Match(models), []
    for x in (70, 85):
        match.tackles("home", x)
        expected.append(match.latest["ex_try_set"]["value"])
    assert match.latest["form"]["home"]["value_over_average"] is None
    match.play("try", "home", (4, 0))
    form, value = match.latest["form"], pytest.approx(100 - 50 * sum(expected), abs=0.01)
    assert form["home"]["value_over_average"] == form["away"]["defence_over_average"] == value


def test_win_probability_and_the_scoreline_agree_throughout(whole):
    pairs = zip(of_signal(whole, "win_probability"), of_signal(whole, "scoreline"), strict=True)
    for chances, line in pairs:
        assert chances["home"] + chances["away"] + chances["tie"] == pytest.approx(1, abs=1e-9)
        assert (line["home_by"][0], line["away_by"][0]) == (chances["home"], chances["away"])
        assert line["home_by"] == sorted(line["home_by"], reverse=True)
        assert not line["effectively_over"] or max(chances["home"], chances["away"]) >= 0.9
    assert line["effectively_over"]


def test_every_kind_of_update_fits_the_schema_and_says_what_is_simulated(whole):
    validator = jsonschema.Draft202012Validator(json_schema("update"))
    advised = next(update for update in of_signal(whole, "decision") if update["advice"])
    for update in (*whole.stream[:24], advised, *whole.latest.values()):
        validator.validate(update)
    assert all(update["simulated"] for update in of_signal(whole, "state")[1:])


@settings(max_examples=5)
@given(st.integers(0, 2**32))
def test_a_mangled_feed_ends_in_the_clean_timeline(models, whole, seed):
    rng, match = random.Random(seed), sample_match()
    plays = match.plays[:PLAYS]
    events = [replace(event, revision=10) for event in (match.info, *plays)]
    clean = Subscriber(models, events, KEY)
    assert timeline(clean.stream).items() <= timeline(whole.stream).items()
    events += rng.choices(events, k=10)
    for play in rng.sample(plays, 10):
        wrong = replace(rng.choice(match.plays), id=play.id, revision=rng.uniform(0, 9))
        ghost = replace(wrong, id=f"ghost-{play.id}", order=rng.uniform(0, PLAYS))
        events += [wrong, ghost, Deletion(id=ghost.id, revision=10)]
    rng.shuffle(events)
    messy = Subscriber(models, events, KEY)
    assert timeline(messy.stream) == timeline(clean.stream)
    assert {name: value_of(update) for name, update in messy.latest.items()} == {
        name: value_of(update) for name, update in clean.latest.items()
    }


def test_batch_cuts_change_nothing(models, whole):
    single = Subscriber(models, key=KEY)
    for event in sample_match().events()[:PLAYS]:
        single.send(event)
    assert single.stream == whole.stream[: len(single.stream)]


def test_batch_cuts_change_nothing_in_a_close_finish(models):
    finish = SimulatedMatch("a", info(2025), 1, start=Start(2, 300, 12, 12)).document.events()
    single = Subscriber(models, key=KEY)
    for event in finish:
        single.send(event)
    assert single.stream == Subscriber(models, finish, KEY).stream
    assert any(update.get("edge_unit") == "win_probability" for update in single.stream)
