"""Fitting, ONNX export and evaluation. Needs the `train` extra."""
