from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.punts import PuntFinder
from models.artifacts import SHIPPED, ArtifactError, load_artifact, pack_arrays
from models.bundle import load_models
from models.punt import PuntModel
from models.punt_features import PAPER_WIDTH, Mover, PuntRow, punt_row
from models.punt_outlook import LOST_BALL_YD, OPEN_FROM_CHANCE
from replay.punt_simulator import simulate_punt
from tests.games import signals_in


@pytest.fixture(scope="module")
def model():
    return PuntModel(load_artifact(SHIPPED, PuntModel.NAME))


def standing(x, y):
    return Mover(x, y, 0, 0)


def late_in_flight(gunner_yd=6, receiver_count=11, landing=18, returner_x=None):
    ball = Mover(landing + 9, 20, -11, 0)
    kickers = [Mover(landing + gunner_yd + 6 * n, 22 + n, -8, 0) for n in range(11)]
    blockers = [standing(max(landing, 8) + 5 + 4 * n, 32) for n in range(receiver_count - 1)]
    returner = standing(returner_x or landing, 20)
    return punt_row(ball, kickers, [returner, *blockers], 3.6, standing(landing + 58, 20))


def test_the_papers_ten_features():
    ball = Mover(15, 50, -10, 0)
    kickers = [standing(40, 20), Mover(16, 50, -7, -3), standing(15, 48), standing(18, 46)]
    receivers = [standing(18, 50), standing(12, 50), standing(15, 45), standing(21, 50)]
    row = punt_row(ball, kickers, receivers, 3.0, standing(60, 44))
    assert row[:PAPER_WIDTH] == pytest.approx((15, 1, 2, 2, -7, 3, 10 / 3, 0, 0, 1))
    assert (row.returner_yard_line, row.returner_to_ball_yd) == (12, 3)
    assert (row.ball_mean_vx, row.ball_mean_vy) == (-15, 2)


def test_a_ball_over_the_end_zone_and_out_of_bounds():
    players = [standing(5, 5), standing(9, 9), standing(12, 9)]
    row = punt_row(Mover(-1, -0.5, -10, 0), players, players, 4.0, standing(50, 20))
    assert row[6:PAPER_WIDTH] == (0, 1, 1, 1)


def test_a_free_returner_should_return_and_a_covered_one_should_not(model):
    covered, free = model.predict([late_in_flight(gunner_yd=6), late_in_flight(gunner_yd=27)])
    assert covered.outlook.zero_or_loss > 0.6
    assert free.outlook.zero_or_loss < 0.2
    assert (covered.advice, free.advice) == ("fair_catch", "return")
    assert free.outlook.q50 > covered.outlook.q50 + 3
    assert free.outlook.fair_catch_yard_line == pytest.approx(18, abs=2)


def test_a_ball_that_is_coming_down_at_the_goal_line_should_be_left(model):
    [deep] = model.predict([late_in_flight(landing=1, returner_x=8)])
    assert deep.advice == "bail"
    assert deep.outlook.fair_catch_yard_line + 5 < deep.outlook.bail_yard_line <= 20


def test_a_lost_ball_costs_what_the_expected_points_say(models):
    def points(yard_line):
        signals = signals_in(models, down=1, distance=10, yards_to_goal=100 - yard_line)
        return signals["ex_try_set"].expected_points

    per_yard = (points(40) - points(10)) / 30
    assert (points(25) + points(75)) / per_yard == pytest.approx(LOST_BALL_YD, rel=0.15)


def test_the_deepest_man_is_not_trusted_as_the_returner_while_a_receiver_is_untracked(model):
    row = late_in_flight(receiver_count=10)
    assert not row.returner_known
    elsewhere = row._replace(returner_room_yd=30, returner_yard_line=50)
    assert model.predict([elsewhere]) == model.predict([row])


@pytest.mark.parametrize("size", [1, 2, 3, 7, 16, 33])
def test_the_batch_never_changes_a_bit(model, size):
    rows = []
    for seed in range(8):
        finder = PuntFinder()
        punts = map(finder.observe, simulate_punt("1", "home", 40 + 8 * seed, seed))
        rows += [punt.row for punt in punts if punt]
    in_parts = [c for i in range(0, len(rows), size) for c in model.predict(rows[i : i + size])]
    assert len(in_parts) > 200
    assert in_parts == model.predict(rows)


def test_no_rows_give_no_chances(model):
    assert model.predict([]) == []


@given(st.tuples(*[st.floats(-200, 200)] * len(PuntRow._fields)))
def test_any_row_gives_a_sound_forecast(model, row):
    [(outlook, heads, advice)] = model.predict([row])
    assert_sound(outlook)
    assert getattr(outlook, f"{advice}_chance") >= OPEN_FROM_CHANCE
    assert heads.lands_in_s > 0


def test_every_spot_has_a_sound_forecast_before_the_kick(model):
    outlooks = [model.before_kick(spot) for spot in range(1, 100)]
    for outlook in outlooks:
        assert_sound(outlook)
    assert (np.diff([each.landing_yard_line for each in outlooks[38:95]]) > 0).all()


def assert_sound(said):
    assert 0 <= said.zero_or_loss <= 1
    assert 0 <= said.ball_lost <= said.turnover < 0.1
    # Each is rounded to four places.
    choices = said.return_chance + said.fair_catch_chance + said.bail_chance
    assert choices == pytest.approx(1, abs=1.5e-4)
    assert said.q10 <= said.q25 <= said.q50 <= said.q75 <= said.q90
    for yard_line in said.return_yard_line, said.fair_catch_yard_line, said.bail_yard_line:
        assert -1 <= yard_line <= 100


def test_a_table_with_a_hole_is_refused_at_start_up(tmp_path):
    artifact = load_artifact(SHIPPED, PuntModel.NAME)
    tables = artifact.arrays(PuntModel.TABLES)
    tables["by_spot"][70, 3] = np.nan
    replace(artifact, files={**artifact.files, "punt.npz": pack_arrays(**tables)}).save(tmp_path)
    with pytest.raises(ArtifactError, match="holds no number"):
        load_models(tmp_path)


def test_a_model_of_other_inputs_is_refused():
    artifact = load_artifact(SHIPPED, PuntModel.NAME)
    card = msgspec.structs.replace(artifact.card, settings={"inputs": ["ball_yard_line"]})
    with pytest.raises(ArtifactError, match="gainline train punts"):
        PuntModel(replace(artifact, card=card))
