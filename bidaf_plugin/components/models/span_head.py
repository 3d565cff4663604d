"""The head that answers with a start and an end."""

from collections.abc import Sequence

import torch
from allennlp.common import Lazy
from torch import Tensor

from bidaf_plugin.components.dataset_readers.spans import Query
from bidaf_plugin.components.models.head import Head, Outputs, by_query, targets
from bidaf_plugin.decoding.answers import best_answers
from bidaf_plugin.nn.interaction import PassageStates
from bidaf_plugin.nn.span_output import SpanOutput
from bidaf_plugin.text.errors import InputError


@Head.register("span")
class SpanHead(Head):
    """loss = sum of -(log p1[start] + log p2[end]);  answer = argmax of p1[start] * p2[end] over start <= end.

    One softmax runs over all K passages of a question.
    """

    def __init__(
        self, feature_dim: int, state_dim: int, output: Lazy[SpanOutput], max_answer_tokens: int | None = None
    ) -> None:
        super().__init__()
        if max_answer_tokens is not None and max_answer_tokens < 1:
            raise InputError("max_answer_tokens must be positive, or null for no limit")
        self.output = output.construct(feature_dim=feature_dim, state_dim=state_dim)
        self._max_answer_tokens = max_answer_tokens

    def forward(self, states: PassageStates, queries: Sequence[Query]) -> Outputs:
        log_p1, log_p2 = (_log_softmax(logits, queries) for logits in self.output(states))
        p1s, p2s = (by_query(log_p.detach().cpu(), queries) for log_p in (log_p1, log_p2))
        rows, starts, ends = torch.tensor(targets(queries), dtype=torch.long, device=log_p1.device).view(-1, 3).T
        return {
            "loss": -(log_p1[rows, starts] + log_p2[rows, ends]).sum(),
            "log_p1": p1s,
            "log_p2": p2s,
            "answers": [
                best_answers(query.passages, p1.numpy(), p2.numpy(), query.question.top_k, self._max_answer_tokens)
                for query, p1, p2 in zip(queries, p1s, p2s, strict=True)
            ],
        }


def _log_softmax(logits: Tensor, queries: Sequence[Query]) -> Tensor:
    return torch.cat([rows.flatten().log_softmax(dim=0).view_as(rows) for rows in by_query(logits, queries)])
