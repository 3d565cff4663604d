"""Runs a network in torch, behind the same reader as an exported one."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from allennlp.nn.util import move_to_device

from bidaf_plugin.components.data.texts_field import batch_questions
from bidaf_plugin.components.data.vocabulary_notes import trained_language
from bidaf_plugin.components.models.losses import by_question
from bidaf_plugin.components.models.single_model import SingleModel, as_arrays, option_counts
from bidaf_plugin.nn.bodies.separate import SeparateBody
from bidaf_plugin.readers.backend import STAGES, NetworkOutput, joined_backend
from bidaf_plugin.readers.exported import bundled_traits
from bidaf_plugin.readers.manifest import Manifest
from bidaf_plugin.readers.network_reader import NetworkReader
from bidaf_plugin.readers.protocols import Traits
from bidaf_plugin.tasks.task import PreparedQuestion

# Padded passage tokens in one pass, so that one long passage does not multiply by the batch size.
_TOKENS_AT_ONCE = 16_000
# However short a row is, it takes about as much memory as this many tokens.
_LEAST_TOKENS = 50


def torch_reader(model: Any, dataset_reader: Any, name: str = "", archive: Path | None = None) -> NetworkReader:
    """The manifest takes its task from the model, and its retriever from the dataset reader.

    If the model is from a bundled `archive`, it has the threshold and the calibration of the export beside that.
    """
    _use_one_thread_after_fork()
    members = model.single_models()
    first = next(iter(members.values()))
    traits = bundled_traits(archive) or Traits(*trained_language(first.vocab), first.threshold)
    backend = joined_backend({prefix: TorchBackend(member) for prefix, member in members.items()})
    return NetworkReader(Manifest(model.task, dataset_reader.retriever, traits), backend, name)


@cache
def _use_one_thread_after_fork() -> None:
    """OpenMP's threads do not survive a fork, and torch in the child would wait for them forever."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


@cache
def _lasting_thread(process: int) -> ThreadPoolExecutor:
    """A thread that has used torch holds a native lock as it ends. A process that is forked then would hang."""
    return ThreadPoolExecutor(1, "bidaf-torch")


class TorchBackend:
    """Reads questions of like length as padded batches, on the model's device."""

    def __init__(self, model: SingleModel) -> None:
        self._model = model
        self._lock = threading.Lock()  # torch spreads one call over the cores itself.

    def run(self, batch: Sequence[PreparedQuestion], with_vectors: bool = False) -> list[NetworkOutput]:
        if threading.current_thread() is threading.main_thread():
            return self._run(batch, with_vectors)
        return _lasting_thread(os.getpid()).submit(self._run, batch, with_vectors).result()

    def _run(self, batch: Sequence[PreparedQuestion], with_vectors: bool) -> list[NetworkOutput]:
        outputs: dict[int, NetworkOutput] = {}
        for group in _groups_of_like_length(batch):
            with self._lock, torch.no_grad():
                outputs.update(
                    zip(group, self._run_padded([batch[index] for index in group], with_vectors), strict=True)
                )
        return [outputs[index] for index in range(len(batch))]

    def _run_padded(self, batch: Sequence[PreparedQuestion], with_vectors: bool) -> list[NetworkOutput]:
        model = self._model
        texts = move_to_device(batch_questions(batch, model.vocab), next(model.parameters()).device)
        logits, states = model.network(texts, option_counts(batch))
        vectors = {}
        before, after = STAGES[:2] if isinstance(model.body, SeparateBody) else STAGES[2:]
        for side in ("question", "passage") if with_vectors else ():
            if side in states.texts:
                vectors[f"{side}_{after}"] = states.texts[side].states
            if (embeddings := model.body.embeddings(texts[side])) is not None:
                vectors[f"{side}_{before}"] = embeddings
        split = (by_question(as_arrays(tensors), batch) for tensors in (logits, states.attention, vectors))
        return list(map(NetworkOutput, *split))


def _groups_of_like_length(batch: Sequence[PreparedQuestion]) -> Iterator[list[int]]:
    lengths = [max(_LEAST_TOKENS, len(each.question_rows[0]), *map(len, each.windows)) for each in batch]
    group: list[int] = []
    rows = 0
    for index in sorted(range(len(batch)), key=lengths.__getitem__):
        if group and (rows + len(batch[index].windows)) * lengths[index] > _TOKENS_AT_ONCE:
            yield group
            group, rows = [], 0
        group.append(index)
        rows += len(batch[index].windows)
    if group:
        yield group
