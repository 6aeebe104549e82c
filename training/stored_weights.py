"""The NFL model's raw weights, which ship so that a college fit can start from them."""

from models.artifacts import SHIPPED, load_artifact, pack_arrays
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
    networks: dict[str, Weights] = {}
    for key, values in load_artifact(SHIPPED, NAME_OF_LEAGUE["nfl"]).arrays(WEIGHTS_FILE).items():
        network, layer, part = key.split(".")
        networks.setdefault(network, {}).setdefault(layer, {})[part] = values
    return networks
