"""How far to stretch the spread, so that the result network trusts it as real games bear out."""

import numpy as np

from models.position import Position
from models.runtime import open_network
from training.result_fit import Results

_SCALES = np.arange(0.8, 1.61, 0.05)
_MOST_ROWS = 40_000


def fit_spread_scale(onnx_bytes: bytes, real: Results) -> float:
    """Temporal differences carry a side's strength back through a game only in part."""
    network, now = open_network(onnx_bytes), Position(*real.rows.T)
    index = np.flatnonzero((now.spread_known == 1) & (now.period <= 3) & (real.chances[:, 1] == 0))
    if not len(index):
        return 1.0
    index = index[:: len(index) // _MOST_ROWS + 1]

    def surprise(scale: float) -> float:
        rows = real.rows[index]
        Position(*rows.T).spread[:] *= scale
        [chances] = network.run(["result"], {"rows": rows})
        return float(-np.log((chances * real.chances[index]).sum(axis=1) + 1e-4).mean())

    return round(float(min(_SCALES, key=surprise)), 2)
