"""The paper's head for CNN and DailyMail."""

from collections.abc import Sequence

import torch

from bidaf_plugin.components.dataset_readers.query import Query
from bidaf_plugin.components.models.head import Head, Outputs, by_query, total
from bidaf_plugin.decoding.candidates import entity_answers
from bidaf_plugin.nn.concatenation import Concatenation
from bidaf_plugin.nn.dropout import SequenceDropout
from bidaf_plugin.nn.interaction import PassageStates


@Head.register("cloze")
class ClozeHead(Head):
    """p1 = softmax(w1 . [G ; M]) over the mentions of entities alone;  p(entity) = sum of p1 over its mentions.

    loss = sum of -log p(answer).
    """

    def __init__(self, feature_dim: int, state_dim: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.w1 = torch.nn.Linear(feature_dim + state_dim, 1, bias=False)
        self.dropout = SequenceDropout(dropout)

    def forward(self, states: PassageStates, queries: Sequence[Query]) -> Outputs:
        logits = self.dropout(Concatenation(states.G, states.M)).linear(self.w1.weight).squeeze(2)
        centres = [window.own_starts.start for query in queries for window in query.windows]
        mentions = logits[range(len(centres)), centres]

        losses, answers = [], []
        for query, its_mentions in zip(queries, by_query(mentions, queries), strict=True):
            log_p1 = its_mentions.log_softmax(dim=0)
            if query.learnable:
                losses.append(-log_p1[[target.window for target in query.targets]].logsumexp(dim=0))
            ranked = entity_answers(query.windows, log_p1.exp().tolist(), query.question.entities or {})
            answers.append(ranked[: query.question.top_k])
        return {"loss": total(losses, mentions), "answers": answers}
