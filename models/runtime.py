"""onnxruntime, set up for small batches on the live path."""

import onnxruntime


def open_network(onnx_bytes: bytes) -> onnxruntime.InferenceSession:
    # One thread: a pool costs more than it saves at this size, and would spin between plays.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(onnx_bytes, options, providers=["CPUExecutionProvider"])
