from dataclasses import replace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.punts import PuntFinder
from models.artifacts import SHIPPED, ArtifactError, load_artifact
from models.punt import PuntModel
from models.punt_features import PAPER_WIDTH, Mover, PuntRow, punt_row
from replay.punt_simulator import simulate_punt


@pytest.fixture(scope="module")
def model():
    return PuntModel(load_artifact(SHIPPED, PuntModel.NAME))


def standing(x, y):
    return Mover(x, y, 0, 0)


def late_in_flight(gunner_x=24, receiver_count=11, returner_x=18):
    ball = Mover(returner_x + 8, 20, -11, 0)
    kickers = [Mover(gunner_x + 6 * n, 22 + n, -8, 0) for n in range(11)]
    blockers = [standing(returner_x + 5 + 4 * n, 32) for n in range(receiver_count - 1)]
    return punt_row(ball, kickers, [standing(returner_x, 20), *blockers], 3.6)


def test_the_papers_ten_features():
    ball = Mover(15, 50, -10, 0)
    kickers = [standing(40, 20), Mover(16, 50, -7, -3), standing(15, 48), standing(18, 46)]
    receivers = [standing(18, 50), standing(12, 50), standing(15, 45), standing(21, 50)]
    row = punt_row(ball, kickers, receivers, 3.0)
    assert row[:PAPER_WIDTH] == pytest.approx((15, 1, 2, 2, -7, 3, 10 / 3, 0, 0, 1))
    assert (row.returner_yard_line, row.returner_to_ball_yd) == (12, 3)


def test_a_ball_over_the_end_zone_and_out_of_bounds():
    players = [standing(5, 5), standing(9, 9)]
    row = punt_row(Mover(-1, -0.5, -10, 0), players, players, 4.0)
    assert row[6:PAPER_WIDTH] == (0, 1, 1, 1)


def test_a_gunner_on_the_returner_raises_the_risk(model):
    covered, free = model.predict([late_in_flight(gunner_x=24), late_in_flight(gunner_x=45)])
    assert covered > 0.6
    assert free < 0.2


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
def test_any_row_gives_a_chance(model, row):
    assert 0 <= model.predict([row])[0] <= 1


def test_a_model_of_other_inputs_is_refused():
    artifact = load_artifact(SHIPPED, PuntModel.NAME)
    card = msgspec.structs.replace(artifact.card, settings={"inputs": ["ball_yard_line"]})
    with pytest.raises(ArtifactError, match="gainline train punts"):
        PuntModel(replace(artifact, card=card))
