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
from training.export import export_onnx
from training.punt_network import fit_network
from training.punts import train_punts


@pytest.fixture(scope="module")
def trained(data):
    return train_punts(data, pytest.fail)


def test_the_calibration_undoes_a_skewed_sample_and_the_export_matches_the_fit():
    random = np.random.default_rng(0)
    rows = random.normal(size=(6000, len(PuntRow._fields))).astype(np.float32)
    rows[:, PuntRow._fields.index("flight_s")] = random.uniform(0, 5, len(rows))
    rows[:, PuntRow._fields.index("returner_known")] = random.random(len(rows)) < 0.8
    truth = 1 / (1 + np.exp(-1 - 1.5 * rows[:, 1]))
    labels = (random.random(len(rows)) < truth).astype(float)
    kept = (labels == 0) | (random.random(len(rows)) < 0.25)
    sample, outcomes = rows[kept].astype(float), labels[kept]
    network = fit_network(sample, outcomes, sample, outcomes, 1 + 3 * outcomes)

    session = open_network(export_onnx(network, rows.shape[1]))
    (served,) = session.run(["zero_or_loss"], {"rows": rows})
    assert served == pytest.approx(network(np, rows)["zero_or_loss"], abs=1e-6)
    assert served.mean() == pytest.approx(truth.mean(), abs=0.02)
    assert np.abs(served - truth).mean() < 0.06


def test_the_papers_scores_are_matched(trained):
    scores = trained.card.scores["one_second_before_arrival"]["class_balanced"]
    assert scores["accuracy"] > 0.729
    assert scores["balanced_accuracy"] > 0.720


def test_the_published_chance_is_calibrated_in_every_second_of_the_flight(trained):
    seconds = trained.card.scores["by_second_of_flight"]
    assert [second["from_s"] for second in seconds] == [0, 1, 2, 3, 4]
    for second in seconds:
        published = second["published"]
        assert published["mean_chance"] == pytest.approx(published["true_rate"], abs=0.02)
        assert published["calibration_error"] < 0.06
        assert published["log_loss"] < second["class_balanced"]["log_loss"]


def test_training_rebuilds_the_shipped_model(trained):
    shipped = load_artifact(SHIPPED, PuntModel.NAME)
    finder = PuntFinder()
    rows = [punt.row for punt in map(finder.observe, simulate_punt("1", "home", 65, 0)) if punt]
    assert PuntModel(trained).predict(rows) == pytest.approx(
        PuntModel(shipped).predict(rows), abs=1e-3
    )
    assert trained.card.settings["games"] == shipped.card.settings["games"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"plays\.csv\.gz"):
        train_punts(tmp_path, pytest.fail)


def test_too_few_punts_are_refused(data, tmp_path):
    source, folder = data / "punts/bdb2022", tmp_path / "punts/bdb2022"
    folder.mkdir(parents=True)
    (folder / "plays.csv.gz").write_bytes((source / "plays.csv.gz").read_bytes())
    name = "tracking2020_punts.parquet"
    pl.read_parquet(source / name, n_rows=20_000).write_parquet(folder / name)
    with pytest.raises(InputError, match="training needs 20 of each"):
        train_punts(tmp_path, pytest.fail)
