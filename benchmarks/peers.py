"""The transformer readers that the bundled models are compared with. They download 260 and 500 MB."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_plugin.tasks.ranked_spans import ranked_spans

NAMES = {"distilbert": "distilbert/distilbert-base-cased-distilled-squad", "roberta": "deepset/roberta-base-squad2"}
Reader = Callable[[list[dict[str, Any]]], list[str]]
# The pipeline's own windows, and its longest answer.
_PIECES, _STRIDE, _ANSWER_PIECES = 384, 128, 15


def load(name: str, device: str = "cpu", **settings: Any) -> Reader:
    """transformers' pipeline, which takes the `settings`. On a CPU it is fastest one window at a time."""
    from transformers import pipeline

    reader = pipeline("question-answering", model=NAMES[name], device=device, batch_size=1 if device == "cpu" else 64)

    def answer(records: list[dict[str, Any]]) -> list[str]:
        found = reader([{"question": each["question"], "context": each["passage"]} for each in records], **settings)
        return [each["answer"] for each in (found if isinstance(found, list) else [found])]

    return answer


def export_distilbert(path: Path) -> None:
    """As ONNX Runtime's own tools make it: through its transformer optimiser, then in dynamic int8."""
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import AutoModelForQuestionAnswering

    model = AutoModelForQuestionAnswering.from_pretrained(NAMES["distilbert"], return_dict=False)
    names, example = ["input_ids", "attention_mask"], torch.ones(1, 8, dtype=torch.long)
    axes = {name: {0: "batch", 1: "pieces"} for name in names}
    torch.onnx.export(
        model, (example, example), path, input_names=names, dynamic_axes=axes, dynamo=False, opset_version=14
    )
    optimize_model(str(path), "bert", model.config.n_heads, model.config.dim).save_model_to_file(str(path))
    quantize_dynamic(path, path, per_channel=True, reduce_range=True, extra_options={"DefaultTensorType": 1})


def load_exported_distilbert(path: Path) -> Reader:
    """Run as our own exports are: one question on each core."""
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer, options = Tokenizer.from_pretrained(NAMES["distilbert"]), onnxruntime.SessionOptions()
    tokenizer.enable_truncation(_PIECES, stride=_STRIDE, strategy="only_second")
    options.intra_op_num_threads = 1
    session, pool = onnxruntime.InferenceSession(path, options), ThreadPoolExecutor(os.cpu_count())

    def best_in(window: Any) -> tuple[float, int, int]:
        inputs = {"input_ids": np.array([window.ids]), "attention_mask": np.array([window.attention_mask])}
        is_passage = np.array(window.sequence_ids) == 1
        starts, ends = (np.where(is_passage, each[0], -np.inf) for each in session.run(None, inputs))
        logit, first, last = next(ranked_spans(starts, ends, _ANSWER_PIECES))
        return logit, window.offsets[first][0], window.offsets[last][1]

    def answer(record: dict[str, Any]) -> str:
        encoded = tokenizer.encode(record["question"], record["passage"])
        _, start, end = max(map(best_in, [encoded, *encoded.overflowing]))
        return record["passage"][start:end]

    return lambda records: list(pool.map(answer, records))
