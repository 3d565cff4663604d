"""Exports an archive, and checks the result against it."""

import logging
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from allennlp.models.archival import Archive

from bidaf_plugin.components.dataset_readers.texts_field import batch_texts
from bidaf_plugin.components.exporting.graphs import encode_graph, read_graph, to_int8
from bidaf_plugin.components.models.reader import Reader
from bidaf_plugin.components.models.span_head import SpanHead
from bidaf_plugin.nn.attention_flow import AttentionFlow
from bidaf_plugin.nn.span_output import BidafOutput
from bidaf_plugin.runtime.exported import ExportedModel
from bidaf_plugin.runtime.onnx_backend import OnnxBackend
from bidaf_plugin.runtime.reading import LOGITS
from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.lexicon import PIECE_NAMESPACE, WORD_NAMESPACE
from bidaf_plugin.text.tokens import tokenize
from bidaf_plugin.text.windows import Windowing

_STORY = "Ida Marsh built the unremarkable mill in 1902. Her son sold it to the town of Elwick for 300 pounds. "
_TRACED = [("Who built the mill?", _STORY), ("When?", "In 1902.")]
# Other lengths than the traced ones, down to a single token.
_CHECKED = [
    ("To whom did her son sell the mill, after all?", _STORY * 3),
    ("Day", "Tuesday"),
    ("小明住在哪里？", "小明住在北京，在上海工作。"),
    ("How much was paid, uncharacteristically?", _STORY[47:]),
]
# The largest difference in any start's or end's probability.
_TOLERANCE = {"fp32": 1e-3, "int8": 0.25}


@torch.no_grad()
def export(archive: Archive, int8: bool) -> tuple[ExportedModel, float]:
    """The exported model, and the largest difference in probability that the check found."""
    model = _exportable(archive)
    windowing = Windowing(**asdict(archive.validation_dataset_reader.windowing))  # type: ignore[attr-defined]
    question, passage = (
        batch_texts([tokenize(text, windowing.tokenizer) for text in side], model.vocab)
        for side in zip(*_TRACED, strict=True)
    )
    graphs = encode_graph(model, passage), read_graph(model, model.body.encode(question), model.body.encode(passage))
    words, pieces = (_entries(model.vocab, namespace) for namespace in (WORD_NAMESPACE, PIECE_NAMESPACE))
    exported = ExportedModel(windowing, model.head.decoder(), "fp32", words, pieces, *graphs)  # type: ignore[operator]
    difference = _check(model, exported)
    if int8:
        logging.disable(logging.WARNING)  # The quantiser advises, through the root logger, a step that it has had.
        try:
            exported = replace(exported, precision="int8", encode=to_int8(graphs[0]), read=to_int8(graphs[1]))
        finally:
            logging.disable(logging.NOTSET)
        difference = _check(model, exported)
    return exported, difference


def _exportable(archive: Archive) -> Reader:
    model = archive.model
    if not isinstance(model, Reader):
        raise InputError("an ensemble cannot be exported; export one of its members")
    head: Any = model.head
    parts = [(model.body.interaction, AttentionFlow), (head, SpanHead), (getattr(head, "output", None), BidafOutput)]
    for part, kind in parts:
        if not isinstance(part, kind):
            raise InputError(f"its {type(part).__name__} cannot be exported; only BiDAF span models can")
    return model.eval()


def _entries(vocab: Any, namespace: str) -> list[str]:
    by_id = vocab.get_index_to_token_vocabulary(namespace) if namespace in vocab.get_namespaces() else {}
    return [by_id[index] for index in range(len(by_id))]


def _check(model: Any, exported: ExportedModel) -> float:
    backend, largest = OnnxBackend(exported), 0.0
    for texts in _CHECKED:
        question, passage = (tokenize(text, exported.windowing.tokenizer) for text in texts)
        expected = model.head.output(model.body(*(batch_texts([each], model.vocab) for each in (question, passage))))
        (outputs,) = backend.read(question, [passage])
        for name, logits in zip(LOGITS, expected, strict=True):
            difference = torch.from_numpy(outputs[name]).softmax(dim=1) - logits.softmax(dim=1)
            largest = float(np.maximum(largest, difference.abs().max().item()))
    if not largest <= _TOLERANCE[exported.precision]:
        raise InputError(
            f"in {exported.precision} a probability is {largest:.3g} off the archive's; nothing was written"
        )
    return largest
