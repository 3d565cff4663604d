"""A span model as two ONNX graphs, so that one encoding of a passage serves many questions."""

import io
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from bidaf_plugin.components.models.reader import Reader
from bidaf_plugin.nn.embedder import Texts
from bidaf_plugin.nn.interaction import Encoded
from bidaf_plugin.runtime.reading import LOGITS

_OPSET = 17 if torch.__version__ >= "1.13" else 16
_NARROW = 16
_SIDES = ("question", "passage")


class _Call(torch.nn.Module):
    """The exporter traces a module's `forward`, and finds the weights among its parts."""

    def __init__(self, model: Reader, function: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self._function = model, function

    def forward(self, *inputs: Tensor) -> Any:
        return self._function(*inputs)


def encode_graph(model: Reader, passage: Texts) -> bytes:
    words = {name: {0: "words"} for name in Texts._fields[:5]} | {
        name: {0: "words", 1: name} for name in ("characters", "pieces")
    }
    inputs = words | {name: {0: "texts", 1: "tokens"} for name in ("tokens", "mask")} | {"rows": {0: "batch"}}
    call = _Call(model, lambda *fields: model.body.encode(Texts._make(fields)).states)
    return _trace(call, tuple(passage), inputs, {"states": {0: "batch", 1: "tokens"}})


def read_graph(model: Reader, question: Encoded, passage: Encoded) -> bytes:
    def read(*fields: Tensor) -> tuple[Tensor, ...]:
        states = model.body.interact(Encoded._make(fields[:3]), Encoded._make(fields[3:]))
        return *model.head.output(states), *states.attention.values()  # type: ignore[operator]

    inputs = {f"{side}_{name}": {0: "batch", 1: f"{side}_tokens"} for side in _SIDES for name in Encoded._fields}
    axes = ("batch", "passage_tokens", "question_tokens")
    ranks = dict.fromkeys(LOGITS, 2) | {
        name: each.dim() for name, each in model.body.interact(question, passage).attention.items()
    }
    outputs = {name: dict(enumerate(axes[:rank])) for name, rank in ranks.items()}
    return _trace(_Call(model, read), (*question, *passage), inputs, outputs)


def to_int8(graph: bytes) -> bytes:
    """The weights of products and LSTMs as int8. Activations are scaled anew in each call."""
    import onnx
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    with tempfile.TemporaryDirectory() as folder:
        folded, quantised = Path(folder, "folded.onnx"), Path(folder, "int8.onnx")
        # Only constant weights are quantised, so all that is computed from constants is folded first.
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        # A narrow matrix costs little, and each of its outputs matters much.
        folded_graph = onnx.load(folded).graph
        narrow = {each.name for each in folded_graph.initializer if len(each.dims) < 2 or min(each.dims) < _NARROW}
        kept = [node.name for node in folded_graph.node if node.op_type == "MatMul" and node.input[1] in narrow]
        # Seven bits, because a product of full bytes overflows on processors without VNNI.
        quantize_dynamic(
            folded, quantised, ["MatMul", "LSTM"], per_channel=True, reduce_range=True, nodes_to_exclude=kept
        )
        return quantised.read_bytes()


def _trace(call: _Call, example: tuple[Tensor, ...], inputs: dict[str, Any], outputs: dict[str, Any]) -> bytes:
    # The newer exporter, which torch 2.9 made the default, fixes an LSTM's length.
    options: Any = {"dynamo": False} if torch.__version__ >= "2.5" else {}
    graph = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They guess at what the check after the export measures.
        torch.onnx.export(
            call.eval(),
            example,
            graph,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=inputs | outputs,
            opset_version=_OPSET,
            **options,
        )
    return graph.getvalue()
