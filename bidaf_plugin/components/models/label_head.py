"""The head for answers that need not stand in the passage: yes or no, a count, a list, a path."""

from collections.abc import Sequence
from typing import Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary

from bidaf_plugin.components.dataset_readers.babi import LABEL_NAMESPACE
from bidaf_plugin.components.dataset_readers.query import Query
from bidaf_plugin.components.models.head import Head, Outputs
from bidaf_plugin.decoding.candidates import label_answers
from bidaf_plugin.nn.interaction import PassageStates
from bidaf_plugin.nn.mention_hops import MentionHops
from bidaf_plugin.nn.pooling import Pooling


@Head.register("label")
class LabelHead(Head):
    """p = softmax(W2 ReLU(W1 [pool(hops(M)) ; pool(U)])) over the answers seen in training.  loss = sum of -log p."""

    def __init__(
        self, vocab: Vocabulary, state_dim: int, hidden_size: int, hops: Optional[Lazy[MentionHops]] = None
    ) -> None:
        super().__init__()
        self._ids = vocab.get_token_to_index_vocabulary(LABEL_NAMESPACE)
        self._labels = sorted(self._ids, key=self._ids.__getitem__)
        self.hops = hops.construct(input_dim=state_dim) if hops else None
        self.passage_pooling, self.question_pooling = Pooling(state_dim, heads=3), Pooling(state_dim, heads=1)
        self.W1 = torch.nn.Linear(self.passage_pooling.output_dim + self.question_pooling.output_dim, hidden_size)
        self.W2 = torch.nn.Linear(hidden_size, len(self._labels))

    def forward(self, states: PassageStates, queries: Sequence[Query]) -> Outputs:
        question, passage = states.texts["question"], states.texts["passage"]
        asked = self.question_pooling(question.states, question.mask)
        M = states.M if self.hops is None else self.hops(states.M, passage, asked)
        pooled = torch.cat([self.passage_pooling(M, states.mask), asked], dim=1)
        log_p = self.W2(self.W1(pooled).relu()).log_softmax(dim=1)

        golds = [query.example.labels[0].text.lower() if query.example else None for query in queries]
        rows = [row for row, gold in enumerate(golds) if gold in self._ids]
        answers = [
            label_answers(self._labels, p, query.question.top_k)
            for query, p in zip(queries, log_p.detach().exp().cpu().numpy(), strict=True)
        ]
        return {"loss": -log_p[rows, [self._ids[golds[row] or ""] for row in rows]].sum(), "answers": answers}
