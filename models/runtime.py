"""onnxruntime, set up for small batches on the live path."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
from numpy.typing import NDArray

# Past this, a layer's values no longer fit in the processor's cache.
_ROWS_PER_CALL = 192


def open_network(onnx_bytes: bytes) -> onnxruntime.InferenceSession:
    # One thread: a pool costs more than it saves at this size, and would spin between plays.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(onnx_bytes, options, providers=["CPUExecutionProvider"])


class Network:
    """One with the input `rows`, whose answer for a row does not depend on the others."""

    def __init__(self, onnx_bytes: bytes) -> None:
        self._run = open_network(onnx_bytes).run

    def run(self, rows: NDArray[np.float32], names: Sequence[str]) -> list[NDArray[np.float32]]:
        parts: list[list[NDArray[np.float32]]] = [
            self._run(names, {"rows": rows[start : start + _ROWS_PER_CALL]})
            for start in range(0, len(rows), _ROWS_PER_CALL)
        ]
        return parts[0] if len(parts) == 1 else list(map(np.concatenate, zip(*parts, strict=True)))
