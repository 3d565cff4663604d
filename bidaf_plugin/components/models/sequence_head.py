"""Match-LSTM's sequence model."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn.functional import pad

from bidaf_plugin.components.dataset_readers.query import Query
from bidaf_plugin.components.models.head import Head, Outputs, by_query
from bidaf_plugin.decoding.answers import best_distinct
from bidaf_plugin.decoding.sequences import pointed_answer
from bidaf_plugin.nn.answer_pointer import AnswerPointer
from bidaf_plugin.nn.interaction import PassageStates


@Head.register("sequence_pointer")
class SequenceHead(Head):
    """Points at one token a step, then at an added stop position whose state is zero.

    loss = sum of -(sum_k log beta_k[a_k] + log beta_(n+1)[stop]). Each window gives one answer.
    """

    answers_with_spans = True

    def __init__(self, state_dim: int, hidden_size: int, dropout: float = 0.0, max_answer_tokens: int = 30) -> None:
        super().__init__()
        self.pointer = AnswerPointer(state_dim, hidden_size, dropout)
        self._max_answer_tokens = max_answer_tokens

    def forward(self, states: PassageStates, queries: Sequence[Query]) -> Outputs:
        stop = states.mask.shape[1]
        first_rows = accumulate((len(query.windows) for query in queries), initial=0)
        wanted = [
            (row + window, step, position)
            for query, row in zip(queries, first_rows, strict=False)
            for window, first, last in query.targets[:1]
            for step, position in enumerate([*range(first, last + 1), stop])
        ]
        log_beta = self._point(states, at_least=max((step + 1 for _, step, _ in wanted), default=1))
        rows, steps, positions = torch.tensor(wanted, dtype=torch.long, device=log_beta.device).view(-1, 3).T

        by_question = by_query(log_beta.detach().cpu(), queries)
        answers = []
        for query, pointed in zip(queries, by_question, strict=True):
            longest = min(query.question.max_answer_tokens or self._max_answer_tokens, self._max_answer_tokens)
            found = [pointed_answer(*pair, longest) for pair in zip(query.windows, pointed.numpy(), strict=True)]
            answers.append(best_distinct(sorted(found, key=lambda answer: -answer.score), query.question.top_k))
        return {"loss": -log_beta[rows, steps, positions].sum(), "log_beta": by_question, "answers": answers}

    def _point(self, states: PassageStates, at_least: int) -> Tensor:
        """log beta (B, steps, T + 1), for the steps that the loss and the answers need."""
        stop = states.mask.shape[1]
        steps: list[Tensor] = []
        stopped = torch.zeros_like(states.mask[:, 0])
        for logits in self.pointer.steps(pad(states.M, (0, 0, 0, 1)), pad(states.mask, (0, 1), value=True)):
            if steps:
                stopped |= logits.argmax(dim=1) == stop
            steps.append(logits.log_softmax(dim=1))
            if len(steps) >= at_least and (len(steps) > self._max_answer_tokens or stopped.all()):
                break
        return torch.stack(steps, dim=1)
