"""The slot that turns passage states into a loss and answers."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.common import Registrable
from torch import Tensor

from bidaf_plugin.components.dataset_readers.query import Query

Outputs = dict[str, Any]


class Head(torch.nn.Module, Registrable):
    """PassageStates and their queries -> `loss`, summed over the learnable queries, and `answers`.

    Every output but the loss has one item a query. A query's K windows are consecutive rows of the states.
    """

    default_implementation = "span"
    answers_with_spans = False


def by_query(rows: Tensor, queries: Sequence[Query]) -> Sequence[Tensor]:
    """(B, ...) -> one (K, ...) for each query."""
    return rows.split([len(query.windows) for query in queries])


def total(losses: Sequence[Tensor], logits: Tensor) -> Tensor:
    """The sum. With no losses it is a zero that still has a gradient."""
    return torch.stack(list(losses)).sum() if losses else logits.flatten()[:0].sum()
