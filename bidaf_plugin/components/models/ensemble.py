"""Several trained models that vote."""

from dataclasses import replace
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.data.batch import Batch
from allennlp.models import Model
from allennlp.nn.util import move_to_device

from bidaf_plugin.components.data.query import Query
from bidaf_plugin.components.models.answering_model import AnsweringModel
from bidaf_plugin.components.models.metrics import Outputs
from bidaf_plugin.nn.embedding.texts import Texts
from bidaf_plugin.tasks.ensemble import EnsembleTask, vote


@Model.register("bidaf-plugin-ensemble")
class Ensemble(AnsweringModel):
    """Each member reads the batch with its own vocabulary, and votes for its best answer.

    `vocab` holds the members' vocabularies, as `joint_vocabulary` joins them. The loss is the members' mean.
    """

    def __init__(self, vocab: Vocabulary, members: list[Lazy[Model]], format_version: int = 1) -> None:
        super().__init__(vocab, format_version)
        self.members: Any = torch.nn.ModuleList(
            member.construct(vocab=_copy_namespaces(vocab, _prefix(number), Vocabulary(), ""))
            for number, member in enumerate(members)
        )
        models: list[Any] = list(self.members)
        for member in models[1:]:
            member.warns_of_language = False  # The first speaks for all.
        self.metrics = type(models[0].metrics)()
        self.task = EnsembleTask(tuple(member.task for member in models))

    def single_models(self) -> dict[str, Any]:
        nested = enumerate(member.single_models() for member in self.members)
        return {f"{number}/{prefix}": model for number, models in nested for prefix, model in models.items()}

    def forward(self, queries: list[Query], passage: Texts, **others: Texts) -> Outputs:  # type: ignore[override]
        best_only = [replace(query, question=replace(query.question, top_k=1)) for query in queries]
        outputs = []
        for member in self.members:
            batch = Batch([query.as_instance() for query in best_only])
            batch.index_instances(member.vocab)
            outputs.append(member(**move_to_device(batch.as_tensor_dict(), passage.rows.device)))

        answers = [
            vote([output["answers"][index][0] for output in outputs])[: query.question.top_k]
            for index, query in enumerate(queries)
        ]
        voted = {"answers": answers, "loss": torch.stack([output["loss"] for output in outputs]).mean()}
        self.metrics.add(queries, voted)
        return voted

    def extend_embedder_vocab(self, embedding_sources_mapping: Any = None) -> None:
        """AllenNLP calls this on loading, and would resize every member's table to the joint vocabulary."""


def joint_vocabulary(vocabularies: list[Vocabulary]) -> Vocabulary:
    """One vocabulary that holds each member's namespaces under a prefix."""
    joint = Vocabulary()
    for number, vocabulary in enumerate(vocabularies):
        _copy_namespaces(vocabulary, "", joint, _prefix(number))
    return joint


def _prefix(number: int) -> str:
    return f"member{number}_"


def _copy_namespaces(source: Vocabulary, old_prefix: str, target: Vocabulary, new_prefix: str) -> Vocabulary:
    for namespace in source.get_namespaces():
        if namespace.startswith(old_prefix):
            tokens = source.get_index_to_token_vocabulary(namespace)
            renamed = new_prefix + namespace.removeprefix(old_prefix)
            target.add_tokens_to_namespace([tokens[index] for index in range(len(tokens))], renamed)
    return target
