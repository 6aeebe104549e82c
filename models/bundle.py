"""Every model that the engine runs, loaded and checked together."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from models.artifacts import SHIPPED, Artifact, ArtifactError, card_path, load_artifact
from models.football import FootballModel
from models.punt import PuntModel
from models.run_forecast import RunModel

_NAMES = (FootballModel.NAME, RunModel.NAME, PuntModel.NAME)


@dataclass(frozen=True)
class Models:
    football: FootballModel
    runs: RunModel
    punt: PuntModel
    # Changes whenever any model's files do.
    id: str


def load_models(folder: Path | None = None) -> Models:
    """The models in `folder`, and the shipped ones for any that it lacks."""
    own = {name for name in _NAMES if folder and card_path(folder, name).exists()}
    if folder and not own:
        raise ArtifactError(f"{folder} holds no model: expected a file such as football.card.json")
    return bundle(
        *(load_artifact(folder if folder and name in own else SHIPPED, name) for name in _NAMES)
    )


def bundle(football: Artifact, runs: Artifact, punt: Artifact) -> Models:
    digests = "".join(d for each in (football, runs, punt) for d in each.card.sha256.values())
    return Models(
        FootballModel(football),
        RunModel(runs),
        PuntModel(punt),
        hashlib.sha256(digests.encode()).hexdigest()[:12],
    )
