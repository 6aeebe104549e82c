"""Raw weights, which ship so that another fit can start from them: college's from the NFL's."""

from models.artifacts import SHIPPED, Artifact, load_artifact, pack_arrays
from models.football import NAME_OF_LEAGUE
from training.mdn import Weights

WEIGHTS_FILE = "football_weights.npz"


def packed_weights(**networks: Weights) -> bytes:
    return pack_arrays(
        **{
            f"{network}.{layer}.{part}": values
            for network, layers in networks.items()
            for layer, parts in layers.items()
            for part, values in parts.items()
        }
    )


def shipped_nfl_weights() -> dict[str, Weights]:
    return unpacked_weights(load_artifact(SHIPPED, NAME_OF_LEAGUE["nfl"]), WEIGHTS_FILE)


def unpacked_weights(artifact: Artifact, file_name: str) -> dict[str, Weights]:
    networks: dict[str, Weights] = {}
    for key, values in artifact.arrays(file_name).items():
        network, layer, part = key.split(".")
        networks.setdefault(network, {}).setdefault(layer, {})[part] = values
    return networks
