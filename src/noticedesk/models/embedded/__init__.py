"""The default model: it points at values that code has found, and never writes."""

import os

# ONNX Runtime's own builds report to Microsoft, unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
