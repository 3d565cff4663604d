"""Exports an archive, and checks the result against it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from allennlp.models.archival import Archive

from bidaf_plugin.components.archives.graphs import network_graphs
from bidaf_plugin.components.archives.unexportable import unexportable_part
from bidaf_plugin.components.data.texts_field import batch_questions
from bidaf_plugin.components.data.vocabulary_notes import PIECE_TOKENIZER, entries, read_note
from bidaf_plugin.components.models.single_model import SingleModel
from bidaf_plugin.components.models.torch_backend import TorchBackend, torch_reader
from bidaf_plugin.errors import InputError
from bidaf_plugin.readers.backend import NetworkOutput
from bidaf_plugin.readers.exported import ExportedModel, ExportedNetwork
from bidaf_plugin.readers.onnx_backend import OnnxBackend
from bidaf_plugin.readers.quantisation import to_int8
from bidaf_plugin.tasks.choice import ChoiceTask
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.tasks.task import PreparedQuestion, softmax
from bidaf_plugin.text.lexicon import PIECE_NAMESPACE, WORD_NAMESPACE
from bidaf_plugin.text.windows import Window, Windowing

_STORY = "Ida Marsh built the unremarkable mill in 1902. Her son sold it to the town of Elwick for 300 pounds. "
_SEQUEL = (
    "A flood carried off the wheel in the spring of 1931, and for twenty years nothing was ground there. "
    "Today the lower floor is a bakery, which opens at seven, and the loft holds a small museum of tools. "
)
_TRACED = [("Who built the mill?", _STORY), ("When?", "In 1902.")]
# Other lengths than the traced ones, down to a single token. No answer stands twice, for rounding to choose between.
_CHECKED = [
    ("To whom did her son sell the mill, after all?", _STORY + _SEQUEL),
    ("Day", "Tuesday"),
    ("小明住在哪里？", "小明住在北京，在上海工作。"),
    ("How much was paid, uncharacteristically?", _STORY[47:]),
]
_OPTIONS = ["Ida", "the town of Elwick", "Her son", "nobody knows"]
_UNLIKELY = 10


class _Difference(NamedTuple):
    """Between two outputs for one input: the largest in any `probability`, and in the `shape` of a distribution.

    `shape` is the distance between the centred logits, relative to the archive's spread. It is 1 for an export that
    finds everything alike, and about 1.4 for an unrelated one. Logits count only down to _UNLIKELY below the best.
    """

    probability: float
    shape: float


# For every input. Rounding can tip a model that is torn between two answers, but it leaves the shape as it is.
_TOLERANCE = {"fp32": _Difference(1e-3, 0.01), "int8": _Difference(0.5, 0.7)}
_TYPICAL_IN_INT8 = 0.25


@torch.no_grad()
def export(archive: Archive, int8: bool, path: Path | None = None) -> tuple[ExportedModel, float]:
    """The exported model, and the largest difference in probability that the check found. `path` is the archive's."""
    model: Any = archive.model.eval()
    manifest = torch_reader(model, archive.validation_dataset_reader, archive=path).manifest
    networks, differences = {}, []
    for prefix, member in model.single_models().items():
        networks[prefix], difference = _export_network(member, manifest.retriever.windowing, int8)
        differences.append(difference)
    return ExportedModel(manifest, "int8" if int8 else "fp32", networks), max(differences)


def _export_network(model: SingleModel, windowing: Windowing, int8: bool) -> tuple[ExportedNetwork, float]:
    has_options = isinstance(model.task, ChoiceTask)
    checked = list(_questions(_CHECKED, windowing, has_options))
    traced = list(_questions(_TRACED, windowing, has_options))
    if has_options:  # An export reads one multiple-choice question at a time.
        traced = traced[-1:]
    words, pieces = (entries(model.vocab, namespace) for namespace in (WORD_NAMESPACE, PIECE_NAMESPACE))
    try:
        graphs = network_graphs(model.network, batch_questions(traced, model.vocab))
        network = ExportedNetwork(graphs, words, pieces, read_note(model.vocab, PIECE_TOKENIZER))
        difference = _check(model, network, checked, "fp32")
    except Exception as error:  # A part's own code, the exporter and ONNX Runtime can raise anything.
        part = unexportable_part(model, *(batch_questions(each[:1], model.vocab) for each in (traced, checked)))
        cause = str(error).strip().partition("\n")[0][:300]
        raise InputError(f"{part or 'the model'} cannot be exported to ONNX: {cause}") from None
    if int8:
        network = network._replace(graphs={name: to_int8(graph) for name, graph in graphs.items()})
        difference = _check(model, network, checked, "int8")
    return network, difference


def _questions(pairs: list[tuple[str, str]], windowing: Windowing, has_options: bool) -> Iterator[PreparedQuestion]:
    for number, (text, passage) in enumerate(pairs):
        window = Window.of(windowing.tokenize(passage))
        prepared = PreparedQuestion(Question(text, (passage,)), (windowing.tokenize(text),), (window,))
        options = _OPTIONS[: number + 1] if has_options else []
        yield replace(prepared, options=tuple(map(windowing.tokenize, options)))


def _check(model: SingleModel, network: ExportedNetwork, batch: list[PreparedQuestion], precision: str) -> float:
    archived, exported = TorchBackend(model), OnnxBackend(network)
    differences = [_difference(*archived.run([prepared]), *exported.run([prepared])) for prepared in batch]
    for prepared, found in zip(batch, differences, strict=True):
        for (kind, value), most in zip(found._asdict().items(), _TOLERANCE[precision], strict=True):
            if not value <= most:
                cause = f"the {kind} of its output for {prepared.question.text!r} is {value:.3g} off the archive's"
                raise InputError(f"in {precision} {cause}; nothing was written")
    probabilities = [each.probability for each in differences]
    if (typical := np.median(probabilities)) > _TYPICAL_IN_INT8:
        raise InputError(f"in {precision} the median error is {typical:.3g} in probability; nothing was written")
    return max(probabilities)


def _difference(expected: NetworkOutput, actual: NetworkOutput) -> _Difference:
    differences = []
    for name, rows in expected.logits.items():
        # A sequence pointer has a distribution a step, and in torch it stops early.
        for one, other in zip(np.atleast_2d(rows[0]), np.atleast_2d(actual.logits[name][0]), strict=False):
            archived, exported = (np.maximum(each - each.max(), -_UNLIKELY) for each in (one, other))
            shape = np.std(archived - exported) / max(np.std(archived), 0.1)
            differences.append((np.abs(softmax(one) - softmax(other)).max(), shape))
    return _Difference(*map(float, np.max(differences, axis=0)))
