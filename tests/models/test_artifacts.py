import json
import shutil

import numpy as np
import pytest

from models.artifacts import SHIPPED, Artifact, ArtifactError, load_artifact, pack_arrays
from models.bundle import load_models
from tests.served import gainline


@pytest.fixture
def folder(tmp_path):
    for path in SHIPPED.glob("football*"):
        shutil.copy(path, tmp_path)
    return tmp_path


def test_the_shipped_artifacts_stay_under_15_mb():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 15_000_000


def test_a_folder_needs_only_the_models_that_it_replaces(models, folder):
    assert load_models(folder).id == models.id


def test_a_damaged_file_is_refused(folder):
    (folder / "football.onnx").write_bytes(b"cut short")
    with pytest.raises(ArtifactError, match=r"football\.onnx is damaged"):
        load_models(folder)


def test_a_newer_format_is_refused(folder):
    card = folder / "football.card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"format": 3}))
    with pytest.raises(ArtifactError, match="has format 3"):
        load_models(folder)


def test_a_folder_with_no_model_is_not_passed_over_in_silence(tmp_path):
    with pytest.raises(ArtifactError, match="holds no model"):
        load_models(tmp_path)


def test_a_model_whose_card_is_lost_is_not_replaced_in_silence(folder):
    (folder / "football.card.json").unlink()
    load_artifact(SHIPPED, "runs").save(folder)
    with pytest.raises(ArtifactError, match=r"without its football\.card\.json"):
        load_models(folder)


def test_one_model_under_the_name_of_another_is_refused(tmp_path):
    load_artifact(SHIPPED, "college").save(tmp_path)
    (tmp_path / "college.card.json").rename(tmp_path / "football.card.json")
    for path in tmp_path.glob("college.[on]*"):
        path.unlink()
    with pytest.raises(ArtifactError, match="card of a 'college' model"):
        load_models(tmp_path)


def with_table(name, table, change):
    tables = load_artifact(SHIPPED, name).arrays(f"{name}.npz")
    return pack_arrays(**tables | {table: change(tables[table])})


@pytest.mark.parametrize(
    ("name", "file", "content", "cause"),
    [
        ("football", "football.onnx", lambda: b"no network", "can run"),
        ("football", "football_result.onnx", lambda: None, "lacks 'football_result.onnx'"),
        ("football", "football_result.onnx", (SHIPPED / "football.onnx").read_bytes, "dimensions"),
        ("college", "college.onnx", (SHIPPED / "punt.onnx").read_bytes, "can run"),
        ("football", "football.npz", lambda: pack_arrays(), "lacks 'play_time_s'"),
        (
            "football",
            "football.npz",
            lambda: with_table("football", "field_goal", lambda table: table * np.nan),
            "no number",
        ),
        (
            "football",
            "football.npz",
            lambda: with_table("football", "punt", lambda table: table * 2),
            "add to 1",
        ),
        ("runs", "runs.npz", lambda: with_table("runs", "figures", lambda t: t[:2]), "can run"),
        ("runs", "runs.npz", lambda: with_table("runs", "shifts", lambda t: t * 99), "can run"),
        ("punt", "punt.onnx", (SHIPPED / "football.onnx").read_bytes, "can run"),
    ],
)
def test_a_wrong_file_is_refused_though_its_card_vouches_for_it(
    tmp_path, name, file, content, cause
):
    shipped = load_artifact(SHIPPED, name)
    files = {key: held for key, held in (shipped.files | {file: content()}).items() if held}
    Artifact(shipped.card, files).save(tmp_path)
    with pytest.raises(ArtifactError, match=f"(?s)the {name} model in .*{cause}"):
        load_models(tmp_path)


def test_the_worker_refuses_a_damaged_model_before_it_connects(folder):
    (folder / "football.npz").write_bytes(b"")
    nowhere = ("--mqtt", "mqtt://127.0.0.1:1", "--redis", "redis://127.0.0.1:1")
    done = gainline("run", *nowhere, "--models", folder, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "football.npz is damaged" in done.stderr
