"""A model on disk: data files, and a card that says where they came from and vouches for them."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.errors import UserError

SHIPPED = Path(__file__).parent / "shipped"
# What each format holds depends on the model: see docs/models.md.
NEWEST_FORMAT = 2


class ArtifactError(UserError):
    """A model's files are missing, damaged or from a newer release."""


class Card(msgspec.Struct, kw_only=True):
    format: int = 1
    name: str
    trained_on: str
    seasons: list[int]
    rebuild: str
    settings: dict[str, Any] = {}
    scores: dict[str, Any] = {}
    sha256: dict[str, str] = {}


@dataclass(frozen=True)
class Artifact:
    card: Card
    files: Mapping[str, bytes]

    def arrays(self, file_name: str, *names: str) -> dict[str, NDArray[Any]]:
        """The named arrays of an `.npz` file, or all of them."""
        with np.load(io.BytesIO(self.files[file_name]), allow_pickle=False) as archive:
            return {name: archive[name] for name in names or archive}

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for file_name, content in self.files.items():
            (folder / file_name).write_bytes(content)
        digests = {name: _digest(content) for name, content in self.files.items()}
        card = msgspec.json.encode(msgspec.structs.replace(self.card, sha256=digests))
        card_path(folder, self.card.name).write_bytes(msgspec.json.format(card) + b"\n")


def pack_arrays(**arrays: Any) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def card_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.card.json"


def load_artifact(folder: Path, name: str) -> Artifact:
    path = card_path(folder, name)
    try:
        card = msgspec.json.decode(path.read_bytes(), type=Card)
        if not 1 <= card.format <= NEWEST_FORMAT:
            raise ArtifactError(
                f"{path} has format {card.format}; this release reads formats 1 to {NEWEST_FORMAT}"
            )
        if card.name != name:
            raise ArtifactError(f"{path} is the card of a {card.name[:40]!r} model, not of {name}")
        files = {file_name: (folder / file_name).read_bytes() for file_name in card.sha256}
    except FileNotFoundError as error:
        raise ArtifactError(f"the {name} model needs {error.filename}, which is missing") from error
    except (OSError, msgspec.DecodeError) as error:
        raise ArtifactError(f"cannot load the {name} model from {folder}: {error}") from error
    for file_name, content in files.items():
        if _digest(content) != card.sha256[file_name]:
            raise ArtifactError(f"{folder / file_name} is damaged: it does not match its card")
    return Artifact(card, files)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
