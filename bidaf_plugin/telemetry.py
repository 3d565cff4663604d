"""Turns off the dependencies' reports to their makers, unless the user has set their variables."""

import os
import sys

_ONNX_RUNTIME, _HUGGING_FACE = "ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"


def turn_off_telemetry() -> None:
    """Both libraries read their variable as they are imported, and worker processes inherit it."""
    os.environ.setdefault(_ONNX_RUNTIME, "1")
    # AllenNLP's commands import this library before any plugin.
    if _HUGGING_FACE not in os.environ and (hub := sys.modules.get("huggingface_hub.constants")):
        vars(hub)[_HUGGING_FACE] = True
    os.environ.setdefault(_HUGGING_FACE, "1")


def wants_onnx_telemetry() -> bool:
    """Whether the user has turned ONNX Runtime's back on."""
    return os.environ.get(_ONNX_RUNTIME) != "1"
