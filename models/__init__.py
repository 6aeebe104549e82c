"""Features, inference and shipped artifacts. Arrays in, arrays out."""

import os

# Otherwise onnxruntime stores a device id and reports to its makers. It reads this as it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
