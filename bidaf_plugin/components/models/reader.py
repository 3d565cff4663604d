"""The model: one body and one head."""

from itertools import accumulate
from typing import Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator, RegularizerApplicator

from bidaf_plugin.components.dataset_readers.query import Query
from bidaf_plugin.components.models.base import AnsweringModel
from bidaf_plugin.components.models.base_model import take_weights
from bidaf_plugin.components.models.head import Head, Outputs
from bidaf_plugin.components.models.metrics import Accuracy, SpanMetrics
from bidaf_plugin.components.training.side_by_side import side_by_side, split_evenly
from bidaf_plugin.nn.body import Body
from bidaf_plugin.nn.embedder import Texts


@Model.register("bidaf-plugin")
class Reader(AnsweringModel):
    """BiDAF, or any other reader that the parts in its slots make. The loss is the mean over the questions.

    `pretrained_file` is an archive to start from, or 'default' or 'fast'. AllenNLP drops that key on loading.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        body: Body,
        head: Lazy[Head],
        initializer: Optional[InitializerApplicator] = None,
        regularizer: Optional[RegularizerApplicator] = None,
        pretrained_file: str | None = None,
        format_version: int = 1,
    ) -> None:
        super().__init__(vocab, format_version, regularizer)
        self.body = body
        self.head = head.construct(
            vocab=vocab, feature_dim=body.interaction.get_feature_dim(), state_dim=body.interaction.get_output_dim()
        )
        self.metrics = SpanMetrics() if self.head.answers_with_spans else Accuracy()
        if pretrained_file is not None:
            take_weights(self, pretrained_file)
        if initializer is not None:
            initializer(self)

    def forward(self, queries: list[Query], **texts: Texts) -> Outputs:  # type: ignore[override]
        """`texts` are the `question`, the `passage` and any `options`."""
        counts = [{name: len(rows) for name, rows in query.texts().items()} for query in queries]
        first_rows = {name: [0, *accumulate(count[name] for count in counts)] for name in texts}
        trained_on = max(sum(query.learnable for query in queries), 1)
        passage = texts["passage"]

        def read(part: range) -> Outputs:
            rows = {name: (first[part.start], first[part.stop]) for name, first in first_rows.items()}
            whole = len(part) == len(queries)
            states = self.body(**{name: each if whole else each.select(*rows[name]) for name, each in texts.items()})
            outputs = self.head(states, queries[part.start : part.stop])
            outputs["loss"] = outputs["loss"] / trained_on
            return outputs

        # A hook, such as AllenNLP's check of the first batch, would see two threads' calls mixed up.
        if self.training and torch.is_grad_enabled() and not passage.rows.is_cuda and not self.body._forward_hooks:
            parts = split_evenly(len(queries), len(passage.rows) * passage.tokens.shape[1])
            outputs = side_by_side(read, parts, [each for each in self.parameters() if each.requires_grad])
        else:
            outputs = read(range(len(queries)))
        self.metrics.add(queries, outputs)
        return outputs
