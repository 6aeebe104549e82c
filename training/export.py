"""Turns a function written against the array API into an ONNX file."""

from collections.abc import Callable, Mapping
from typing import Any

import ndonnx
import numpy as np


def export_onnx(function: Callable[[Any, Any], Mapping[str, Any]], input_width: int) -> bytes:
    """Trace `function(xp, rows)`, where `rows` is float32 of shape (any, `input_width`).

    Training runs the same function with `xp` set to its own array library, so what is served
    cannot drift from what was fitted.
    """
    rows = ndonnx.argument(shape=("rows", input_width), dtype=ndonnx.float32)
    with np.errstate(all="ignore"):
        model = ndonnx.build({"rows": rows}, dict(function(ndonnx, rows)))
    serialized: bytes = model.SerializeToString()
    return serialized
