"""Turns a function written against the array API into an ONNX file."""

from collections.abc import Callable, Mapping
from typing import Any

import ndonnx
import numpy as np
from spox.opset.ai.onnx import v17 as operators


class _Tracer:
    """ndonnx, without the guard against empty batches that doubles the cost of a small product."""

    def __getattr__(self, name: str) -> Any:
        return getattr(ndonnx, name)

    def matmul(self, left: ndonnx.Array, right: ndonnx.Array) -> ndonnx.Array:
        return ndonnx.asarray(operators.matmul(left.unwrap_spox(), right.unwrap_spox()))


def export_onnx(function: Callable[[Any, Any], Mapping[str, Any]], input_width: int) -> bytes:
    """Trace `function(xp, rows)`, where `rows` is float32 of shape (any, `input_width`).

    Training runs the same function with `xp` set to its own array library, so what is served
    cannot drift from what was fitted.
    """
    rows = ndonnx.argument(shape=("rows", input_width), dtype=ndonnx.float32)
    with np.errstate(all="ignore"):
        model = ndonnx.build({"rows": rows}, dict(function(_Tracer(), rows)))
    serialized: bytes = model.SerializeToString()
    return serialized
