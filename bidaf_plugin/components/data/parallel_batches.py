"""Turns texts into arrays in other processes, since one core cannot feed a GPU."""

import multiprocessing
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from allennlp.data import Instance, TensorDict

from bidaf_plugin.components.data.texts_field import TextsField
from bidaf_plugin.nn.embedding.texts import Texts

# A worker's own copy, which it inherits by forking.
_batches: list[Sequence[Instance]] = []


def collated_in_parallel(batches: list[Sequence[Instance]], workers: int) -> Iterator[TensorDict]:
    """As `allennlp_collate` of each batch, in their order, for instances of texts and metadata."""
    with multiprocessing.get_context("fork").Pool(workers, _batches.extend, (batches,)) as pool:
        for batch, arrays in zip(batches, pool.imap(_text_arrays, range(len(batches))), strict=True):
            texts: Any = {name: Texts(*map(torch.from_numpy, each)) for name, each in arrays.items()}
            fields: Any = {name: [instance[name] for instance in batch] for name in batch[0] if name not in texts}
            yield texts | {name: [field.metadata for field in each] for name, each in fields.items()}


def _text_arrays(number: int) -> dict[str, list[Any]]:
    batch: Any = _batches[number]
    texts = {
        name: field.batch_tensors([instance[name].texts for instance in batch])
        for name, field in batch[0].items()
        if isinstance(field, TextsField)
    }
    return {name: [tensor.numpy() for tensor in each if tensor is not None] for name, each in texts.items()}
