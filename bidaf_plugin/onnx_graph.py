"""An ONNX graph as a function. Each call runs on the caller's thread."""

from collections.abc import Collection

from numpy.typing import NDArray

from bidaf_plugin.errors import InputError
from bidaf_plugin.telemetry import wants_onnx_telemetry

_Arrays = dict[str, NDArray]
# On a CPU the fused kernel is slower than the sum and the normalisation apart.
_SLOWER_FUSED = ["SkipLayerNormFusion"]


class Graph:
    """Arrays by name in, arrays by name out. A graph has only the inputs that its model uses."""

    def __init__(self, content: bytes) -> None:
        import onnxruntime  # Slow to import, and most commands do without it.

        if not wants_onnx_telemetry():  # The variable has no effect on Windows' own tracing, or on an earlier import.
            onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every shape that it has seen.
        options.log_severity_level = 4  # Its errors are raised as well as logged.
        try:
            self._session = onnxruntime.InferenceSession(
                content, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSED
            )
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise InputError(f"ONNX Runtime cannot load the model: {str(error).splitlines()[0]}") from None
        self.inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]

    def __call__(self, arrays: _Arrays, without: Collection[str] = ()) -> _Arrays:
        names = [name for name in self._outputs if name not in without]
        return dict(zip(names, self._session.run(names, {name: arrays[name] for name in self.inputs}), strict=True))
