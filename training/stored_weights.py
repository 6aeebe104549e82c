"""Raw weights, which ship so that another fit can start from them: college's from the NFL's."""

from collections.abc import Iterator

from models.artifacts import SHIPPED, Artifact, load_artifact, pack_arrays
from models.football import NAME_OF_LEAGUE
from training.mdn import Array, Weights

WEIGHTS_FILE = "football_weights.npz"


def packed_weights(**networks: Weights) -> bytes:
    return pack_arrays(**dict(_flattened(networks)))


def _flattened(weights: Weights, path: str = "") -> Iterator[tuple[str, Array]]:
    for name, inner in weights.items():
        if isinstance(inner, dict):
            yield from _flattened(inner, f"{path}{name}.")
        else:
            yield path + name, inner


def shipped_nfl_weights() -> dict[str, Weights]:
    return unpacked_weights(load_artifact(SHIPPED, NAME_OF_LEAGUE["nfl"]), WEIGHTS_FILE)


def unpacked_weights(artifact: Artifact, file_name: str) -> dict[str, Weights]:
    networks: dict[str, Weights] = {}
    for key, values in artifact.arrays(file_name).items():
        *path, part = key.split(".")
        layer: Weights = networks
        for name in path:
            layer = layer.setdefault(name, {})
        layer[part] = values
    return networks
