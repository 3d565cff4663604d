"""The slot that turns passage states into a loss and answers."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.common import Registrable
from torch import Tensor

from bidaf_plugin.components.dataset_readers.spans import Query

Outputs = dict[str, Any]


class Head(torch.nn.Module, Registrable):
    """PassageStates and their queries -> `loss`, summed over the queries that have a target, and `answers`.

    Every output but the loss has one item a query. A query's K passages are consecutive rows of the states.
    """

    default_implementation = "span"


def by_query(rows: Tensor, queries: Sequence[Query]) -> Sequence[Tensor]:
    """(B, ...) -> one (K, ...) for each query."""
    return rows.split([len(query.passages) for query in queries])


def targets(queries: Sequence[Query]) -> list[tuple[int, int, int]]:
    """(row of the batch, first token, last token) for each query that has a span to learn."""
    found, row = [], 0
    for query in queries:
        if query.target is not None:
            passage, first, last = query.target
            found.append((row + passage, first, last))
        row += len(query.passages)
    return found
