import numpy as np
import polars as pl
import pytest

from engine.punts import PuntFinder
from models.artifacts import SHIPPED, load_artifact
from models.punt import PuntModel
from models.punt_features import PuntRow
from models.runtime import open_network
from replay.files import InputError
from replay.punt_simulator import simulate_punt
from training.punts.flights import TRACKING, flight_frames, read_tracked_plays, rows_of
from training.punts.model import fit_punts, train_punts
from training.punts.network import fit_network
from training.punts.outcomes import LANDINGS, PLAYS, read_outcomes


@pytest.fixture(scope="module")
def outcomes(data):
    return read_outcomes(data, pytest.fail)


@pytest.fixture(scope="module")
def frames(data, outcomes):
    return flight_frames(read_tracked_plays(data, pytest.fail), outcomes)


@pytest.fixture(scope="module")
def trained(frames, outcomes):
    return fit_punts(frames, outcomes)


def test_the_papers_own_example_is_a_lost_muff_that_its_label_calls_a_gain(outcomes):
    clement = outcomes.filter(gameid=2019100606, playid=3010).row(0, named=True)
    assert (clement["turnover"], clement["ball_lost"], clement["choice"]) == (True, True, None)
    assert (clement["zero_or_loss"], clement["end_yard_line"]) == (False, 19)


def test_a_recovery_that_was_reversed_is_no_turnover(outcomes):
    assert not outcomes.filter(pl.col("result").is_in(["downed", "fair catch"]))["turnover"].any()


def test_a_game_is_in_one_fold_and_its_weights_give_the_true_mix(frames):
    assert frames.select("gameid", "fold").n_unique() == frames["gameid"].n_unique()
    punts = frames.unique(["gameid", "playid"])
    returned = punts.filter(result="return")["weight"].sum() / punts["weight"].sum()
    assert returned == pytest.approx(0.37, abs=0.03)


def test_the_export_matches_the_fit(frames, trained):
    rows = frames.gather_every(20).with_columns(returner_known=pl.col("frame") % 2)
    inputs = {"rows": rows.select(PuntRow._fields).to_numpy().astype(np.float32)}
    [served] = open_network(trained.files[PuntModel.FILE]).run(["heads"], inputs)
    fitted = np.column_stack(fit_network(frames).heads(rows_of(rows)))
    np.testing.assert_allclose(served, fitted, atol=1e-4)


def test_the_papers_scores_are_matched(trained):
    scores = trained.card.scores["paper_model"]
    assert scores["accuracy"] > 0.729
    assert scores["balanced_accuracy"] > 0.720


@pytest.mark.parametrize(
    ("moment", "least_auc"),
    [("one_second_before_arrival", 0.84), ("two_seconds_before_arrival", 0.80)],
)
def test_the_live_model_ranks_punts_and_places_returns(trained, moment, least_auc):
    scores = trained.card.scores[moment]
    assert scores["zero_or_loss"]["auc"] >= least_auc
    assert scores["later_games"]["auc"] >= least_auc
    assert list(scores["returns_below"].values()) == pytest.approx(
        [0.1, 0.25, 0.5, 0.75, 0.9], abs=0.03
    )
    for choice in ("return", "fair_catch", "bail"):
        assert abs(scores[choice]["bias_yd"]) < 1


def test_the_published_chance_is_calibrated_in_every_second_of_the_flight(trained):
    seconds = trained.card.scores["by_second_of_flight"]
    assert [second["from_s"] for second in seconds] == [0, 1, 2, 3, 4]
    for second in seconds:
        published = second["zero_or_loss"]
        assert published["mean_chance"] == pytest.approx(published["true_rate"], abs=0.02)
        assert published["calibration_error"] < 0.06


def test_the_forecast_before_the_kick_beats_the_base_rate(trained):
    scores = trained.card.scores["play_by_play"]["zero_or_loss"]
    assert scores["log_loss"] < scores["base_rate_log_loss"] - 0.02


def test_training_rebuilds_the_shipped_model(trained):
    finder = PuntFinder()
    rows = [punt.row for punt in map(finder.observe, simulate_punt("1", "home", 65, 0)) if punt]
    fresh, shipped = (
        [model.before_kick(65), *(forecast.outlook for forecast in model.predict(rows))]
        for model in map(PuntModel, (trained, load_artifact(SHIPPED, PuntModel.NAME)))
    )
    np.testing.assert_allclose(fresh, shipped, rtol=0.01, atol=1e-3)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"plays\.csv\.gz"):
        train_punts(tmp_path, pytest.fail)


def test_too_few_punts_are_refused(data, tmp_path):
    for path in PLAYS, LANDINGS:
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_bytes((data / path).read_bytes())
    pl.read_parquet(data / TRACKING, n_rows=20_000).write_parquet(tmp_path / TRACKING)
    with pytest.raises(InputError, match="needs 20 of each"):
        train_punts(tmp_path, pytest.fail)
