"""Every model that the engine runs, loaded and checked together."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from models.artifacts import (
    SHIPPED,
    Artifact,
    ArtifactError,
    card_path,
    load_artifact,
    pack_arrays,
)
from models.football import NAME_OF_LEAGUE, FootballModel
from models.punt import PuntModel
from models.ratings import dated
from models.ratings.dated import DatedRatings, try_ratings
from models.rugby.model import RugbyModel
from models.rugby.trial import try_rugby
from models.run_forecast import RunModel
from models.trials import try_football, try_punt, try_runs

Model = TypeVar("Model")

_RATINGS = {league: dated.artifact_name(league) for league in dated.LEAGUES}
_NAMES = (
    *NAME_OF_LEAGUE.values(),
    RunModel.NAME,
    PuntModel.NAME,
    RugbyModel.NAME,
    *_RATINGS.values(),
)


@dataclass(frozen=True)
class Models:
    # By league.
    football: Mapping[str, FootballModel]
    runs: RunModel
    punt: PuntModel
    rugby: RugbyModel
    # Changes whenever any model's files do.
    id: str
    # By league.
    ratings: Mapping[str, DatedRatings] = field(default_factory=dict)
    ignores_lines: bool = False

    def without_lines(self, wanted: bool = True) -> "Models":
        """For a broadcaster that may not use betting lines, whatever the feed sends."""
        if not wanted:
            return self
        return replace(self, ignores_lines=True, id=_short_digest(f"{self.id} without lines"))

    def without_ratings(self) -> "Models":
        return replace(self, ratings={}, id=_short_digest(f"{self.id} without ratings"))


def load_models(folder: Path | None = None, *fresh: Artifact) -> Models:
    """Any `fresh` artifacts, then the models in `folder`, then the shipped ones for the rest."""
    own = _own_models(folder) if folder else {}
    given = own | {artifact.card.name: artifact for artifact in fresh}
    artifacts = {name: given.get(name) or load_artifact(SHIPPED, name) for name in _NAMES}

    def opened(
        name: str, build: Callable[[Artifact], Model], trial: Callable[[Model], None]
    ) -> Model:
        if name not in own:
            return build(artifacts[name])
        try:
            trial(model := build(artifacts[name]))
        except ArtifactError as error:
            raise ArtifactError(f"the {name} model in {folder} is refused: {error}") from error
        # The files match their card, yet may hold anything, and each library fails in its own way.
        except Exception as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise ArtifactError(
                f"the {name} model in {folder} is not one that this release can run: {reason}"
            ) from error
        return model

    runs = opened(RunModel.NAME, RunModel, try_runs)
    football = {
        league: opened(name, _football_model, lambda model: try_football(model, runs))
        for league, name in NAME_OF_LEAGUE.items()
    }
    digests = "".join(d for each in artifacts.values() for d in each.card.sha256.values())
    punt = opened(PuntModel.NAME, PuntModel, try_punt)
    ratings = {league: opened(name, DatedRatings, try_ratings) for league, name in _RATINGS.items()}
    rugby = opened(RugbyModel.NAME, RugbyModel, try_rugby)
    return Models(football, runs, punt, rugby, _short_digest(digests), ratings)


def _short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _own_models(folder: Path) -> dict[str, Artifact]:
    if not folder.is_dir():
        raise ArtifactError(f"there is no folder {folder}")
    carded = [name for name in _NAMES if card_path(folder, name).exists()]
    for name in _NAMES:
        if name not in carded and any(
            (folder / f"{name}.{end}").exists() for end in ("onnx", "npz")
        ):
            raise ArtifactError(f"{folder} holds a {name} model without its {name}.card.json")
    if not carded:
        raise ArtifactError(f"{folder} holds no model: expected a file such as football.card.json")
    return {name: load_artifact(folder, name) for name in carded}


def _football_model(artifact: Artifact) -> FootballModel:
    """Format 1 has no tables of kicks, which `decision` needs, so it borrows the shipped ones."""
    if artifact.card.format == 1:
        file = f"{artifact.card.name}.npz"
        tables = load_artifact(SHIPPED, artifact.card.name).arrays(file) | artifact.arrays(file)
        artifact = Artifact(artifact.card, {**artifact.files, file: pack_arrays(**tables)})
    return FootballModel(artifact)
