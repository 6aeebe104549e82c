import json
import shutil

import pytest

from models.artifacts import SHIPPED, ArtifactError
from models.bundle import load_models


@pytest.fixture
def folder(tmp_path):
    for path in SHIPPED.glob("football.*"):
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
    card.write_text(json.dumps(json.loads(card.read_text()) | {"format": 2}))
    with pytest.raises(ArtifactError, match="has format 2"):
        load_models(folder)


def test_a_folder_with_no_model_is_not_passed_over_in_silence(tmp_path):
    with pytest.raises(ArtifactError, match="holds no model"):
        load_models(tmp_path)
