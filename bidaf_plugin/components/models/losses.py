"""Each task's loss. A question that has no usable label has none."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from bidaf_plugin.components.data.query import Query
from bidaf_plugin.components.models.span_loss import span_loss
from bidaf_plugin.tasks.task import PreparedQuestion

_Logits = Mapping[str, Tensor]


def sequence_loss(task: Any, query: Query, logits: _Logits) -> Tensor | None:
    """-(sum_k log beta_k[a_k] + log beta_(n+1)[stop])."""
    if not query.targets:
        return None
    log_beta, (window, first, last) = logits["pointer_logits"], query.targets[0]
    positions = [*range(first, last + 1), log_beta.shape[2] - 1]
    return -log_beta[window, range(len(positions)), positions].sum()


def cloze_loss(task: Any, query: Query, logits: _Logits) -> Tensor | None:
    """-log of the sum of p1 over the answer's mentions."""
    if not query.learnable:
        return None
    candidates = task.candidates(query)
    rows, positions = map(list, zip(*candidates, strict=True))
    log_p1 = logits["start_logits"][rows, positions].log_softmax(dim=0)
    gold = {(target.window, target.first) for target in query.targets}
    return -log_p1[[number for number, each in enumerate(candidates) if each in gold]].logsumexp(dim=0)


def label_loss(task: Any, query: Query, logits: _Logits) -> Tensor | None:
    """-log p[answer], for an answer that was seen in training."""
    if query.example is None or (gold := query.example.labels[0].text.lower()) not in task.labels:
        return None
    return -logits["label_logits"][0].log_softmax(dim=0)[task.labels.index(gold)]


def generation_loss(task: Any, query: Query, logits: _Logits) -> Tensor | None:
    """-sum_i log p(y_i | the right tokens before it), up to and including the end."""
    if not (ids := _gold_ids(task, query)):
        return None
    return -logits["taught_logits"][0].log_softmax(dim=1)[range(len(ids)), ids].sum()


def gold_tokens(task: Any, queries: Sequence[Query], device: torch.device) -> Tensor | None:
    """`PassageStates.gold_tokens`."""
    if task.name != "generation":
        return None
    rows = [torch.tensor(_gold_ids(task, query) or [0]) for query in queries for _ in query.windows]
    return pad_sequence(rows, batch_first=True).to(device)


def _gold_ids(task: Any, query: Query) -> list[int] | None:
    return None if query.example is None else task.ids(query.example.labels[0].text)


def choice_loss(task: Any, query: Query, logits: _Logits) -> Tensor | None:
    """-log p[answer]."""
    if query.example is None:
        return None
    return -logits["option_logits"][0].log_softmax(dim=0)[query.example.labels[0].offset]


def by_question(rows: Mapping[str, Any], batch: Sequence[PreparedQuestion]) -> list[dict[str, Any]]:
    """Tensors or arrays (R, ...) by name -> each question's consecutive rows of them, one for each of its windows."""
    bounds = pairwise(accumulate((len(prepared.windows) for prepared in batch), initial=0))
    return [{name: each[start:stop] for name, each in rows.items()} for start, stop in bounds]


def _one_by_one(loss: Callable[..., Tensor | None], task: Any, queries: Sequence[Query], logits: _Logits) -> Tensor:
    losses = (loss(task, query, own) for query, own in zip(queries, by_question(logits, queries), strict=True))
    # Its sum is a zero that has a gradient.
    none = max(logits.values(), key=lambda each: each.requires_grad).flatten()[:0]
    return torch.cat([none, *(each[None] for each in losses if each is not None)])


# (task, queries, the batch's logits) -> one loss for each question that has one.
LOSSES: dict[str, Callable[[Any, Sequence[Query], _Logits], Tensor]] = {
    "span": span_loss,
    "sequence": partial(_one_by_one, sequence_loss),
    "cloze": partial(_one_by_one, cloze_loss),
    "label": partial(_one_by_one, label_loss),
    "generation": partial(_one_by_one, generation_loss),
    "choice": partial(_one_by_one, choice_loss),
}
