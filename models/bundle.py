"""Every model that the engine runs, loaded and checked together."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from models.artifacts import SHIPPED, Artifact, ArtifactError, card_path, load_artifact
from models.football import NAME_OF_LEAGUE, FootballModel
from models.punt import PuntModel
from models.run_forecast import RunModel

_NAMES = (*NAME_OF_LEAGUE.values(), RunModel.NAME, PuntModel.NAME)


@dataclass(frozen=True)
class Models:
    # By league.
    football: Mapping[str, FootballModel]
    runs: RunModel
    punt: PuntModel
    # Changes whenever any model's files do.
    id: str


def load_models(folder: Path | None = None, *fresh: Artifact) -> Models:
    """Any `fresh` artifacts, then the models in `folder`, then the shipped ones for the rest."""
    own = {name for name in _NAMES if folder and card_path(folder, name).exists()}
    if folder and not own:
        raise ArtifactError(f"{folder} holds no model: expected a file such as football.card.json")
    given = {artifact.card.name: artifact for artifact in fresh}
    artifacts = {
        name: given.get(name) or load_artifact(folder if folder and name in own else SHIPPED, name)
        for name in _NAMES
    }
    digests = "".join(d for each in artifacts.values() for d in each.card.sha256.values())
    return Models(
        {league: FootballModel(artifacts[name]) for league, name in NAME_OF_LEAGUE.items()},
        RunModel(artifacts[RunModel.NAME]),
        PuntModel(artifacts[PuntModel.NAME]),
        hashlib.sha256(digests.encode()).hexdigest()[:12],
    )
