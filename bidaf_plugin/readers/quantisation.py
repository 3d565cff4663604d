"""Dynamic int8 quantisation of an ONNX graph."""

import logging
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

# ONNX Runtime's int8 products overflow on AVX2 beyond this level. At it, an int8 export rounds nothing again.
HIGHEST_LEVEL = 64
_NARROW = 16
_LARGE = 1_000


def to_int8(graph: bytes) -> bytes:
    """The weights of products and LSTMs, and word vectors, as int8. Activations are scaled anew in each call."""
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
        logging.disable(logging.WARNING)  # It advises, through the root logger, the folding that was just done.
        try:
            quantize_dynamic(
                folded, quantised, ["MatMul", "LSTM"], per_channel=True, reduce_range=True, nodes_to_exclude=kept
            )
        finally:
            logging.disable(logging.NOTSET)
        model = onnx.load(quantised)
    _round_tables(model.graph)
    return bytes(model.SerializeToString())


def _round_tables(graph: Any) -> None:
    """A large table of word vectors becomes bytes with a step for each row, just as in an archive."""
    from onnx import TensorProto, helper, numpy_helper

    tables = {
        each.name: each for each in graph.initializer if each.data_type == TensorProto.FLOAT and len(each.dims) == 2
    }
    uses = Counter(name for node in graph.node for name in node.input)
    for position, node in reversed(list(enumerate(graph.node))):
        table = (
            tables.get(node.input[0])
            if node.op_type == "Gather" and not any(each.i for each in node.attribute)
            else None
        )
        if table is None or table.dims[0] < _LARGE or uses[table.name] > 1:
            continue
        name, (_, ids), (looked_up,) = table.name, node.input, node.output
        values, levels, steps = numpy_helper.to_array(table), f"{name}:levels", f"{name}:steps"
        step = np.maximum(np.abs(values).max(axis=1, keepdims=True) / np.float32(HIGHEST_LEVEL), np.float32(1e-12))
        stored = {levels: (values / step).round().astype(np.int8), steps: step}
        graph.initializer.remove(table)
        graph.initializer.extend(numpy_helper.from_array(each, key) for key, each in stored.items())
        del graph.node[position]
        for new in (
            helper.make_node("Mul", [f"{name}:floats", f"{name}:own_steps"], [looked_up]),
            helper.make_node("Cast", [f"{name}:own_levels"], [f"{name}:floats"], to=TensorProto.FLOAT),
            helper.make_node("Gather", [steps, ids], [f"{name}:own_steps"]),
            helper.make_node("Gather", [levels, ids], [f"{name}:own_levels"]),
        ):
            graph.node.insert(position, new)
