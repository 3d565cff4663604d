"""The model: one body and one head."""

from itertools import accumulate
from typing import Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator, RegularizerApplicator

from bidaf_plugin.components.dataset_readers.spans import Query
from bidaf_plugin.components.models.base import AnsweringModel
from bidaf_plugin.components.models.head import Head, Outputs
from bidaf_plugin.components.training.side_by_side import side_by_side, split_evenly
from bidaf_plugin.nn.body import Body
from bidaf_plugin.nn.embedder import Texts


@Model.register("bidaf-plugin")
class Reader(AnsweringModel):
    """BiDAF, or any other reader that the parts in its slots make. The loss is the mean over the questions."""

    def __init__(
        self,
        vocab: Vocabulary,
        body: Body,
        head: Lazy[Head],
        initializer: Optional[InitializerApplicator] = None,
        regularizer: Optional[RegularizerApplicator] = None,
        format_version: int = 1,
    ) -> None:
        super().__init__(vocab, format_version, regularizer)
        self.body = body
        self.head = head.construct(
            feature_dim=body.interaction.get_feature_dim(), state_dim=body.interaction.get_output_dim()
        )
        if initializer is not None:
            initializer(self)

    def forward(self, question: Texts, passage: Texts, queries: list[Query]) -> Outputs:
        first_rows = [0, *accumulate(len(query.passages) for query in queries)]
        trained_on = max(sum(query.target is not None for query in queries), 1)

        def read(part: range) -> Outputs:
            rows = first_rows[part.start], first_rows[part.stop]
            states = self.body(question.select(*rows), passage.select(*rows))
            outputs = self.head(states, queries[part.start : part.stop])
            outputs["loss"] = outputs["loss"] / trained_on
            return outputs

        if self.training and torch.is_grad_enabled() and not passage.rows.is_cuda:
            parts = split_evenly(len(queries), len(passage.rows) * passage.tokens.shape[1])
            outputs = side_by_side(read, parts, [each for each in self.parameters() if each.requires_grad])
        else:
            outputs = read(range(len(queries)))
        self._metrics.add(queries, outputs)
        return outputs
