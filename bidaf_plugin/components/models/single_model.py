"""The AllenNLP model: a network, with its task's loss and metrics."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Embedding, Highway
from allennlp.nn import InitializerApplicator, RegularizerApplicator
from torch import Tensor

from bidaf_plugin.answering.language_check import LanguageCheck
from bidaf_plugin.components.data.query import Query
from bidaf_plugin.components.data.vocabulary_notes import entries, trained_language
from bidaf_plugin.components.models.answering_model import AnsweringModel
from bidaf_plugin.components.models.losses import LOSSES, by_question, gold_tokens
from bidaf_plugin.components.models.metrics import Accuracy, Outputs, SpanMetrics
from bidaf_plugin.components.models.span_loss import selection_loss
from bidaf_plugin.components.models.warm_start import recovered_run, take_weights
from bidaf_plugin.errors import InputError
from bidaf_plugin.nn.bodies.body import Body
from bidaf_plugin.nn.embedding.texts import Texts
from bidaf_plugin.nn.network import Network
from bidaf_plugin.nn.outputs.head import Head
from bidaf_plugin.readers.protocols import DEFAULT_THRESHOLD, Traits
from bidaf_plugin.tasks.label import ClosedWorldTask
from bidaf_plugin.tasks.registry import task_from_json
from bidaf_plugin.tasks.task import PreparedQuestion
from bidaf_plugin.text.lexicon import PIECE_NAMESPACE, WORD_NAMESPACE

# All of bAbI has under 200. A model with so few can say nothing about ordinary text.
_CLOSED_WORLD_WORDS = 1_000


@Model.register("bidaf-plugin")
class SingleModel(AnsweringModel):
    """BiDAF, or any other network that a `body` and a `head` make. The loss is the mean over the questions.

    `pretrained_file` is an archive to start from, or a bundled model's name. AllenNLP drops that key on loading.
    `threshold` is the score below which `bidaf ask` says that it has no good answer.
    `no_answer_threshold` is a key of stored archives, and has no effect.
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
        threshold: float = DEFAULT_THRESHOLD,
        no_answer_threshold: float = 1.0,
        serialization_dir: str | None = None,
    ) -> None:
        super().__init__(vocab, format_version, regularizer)
        if not 0 <= threshold <= 1:
            raise InputError(f"model.threshold must be from 0 to 1, not {threshold}")
        self.threshold = threshold
        self.warns_of_language = True
        self.body = body
        self.head = head.construct(vocab=vocab, feature_dim=body.get_feature_dim(), state_dim=body.get_output_dim())
        self.task = task_from_json({"type": self.head.task, **self.head.task_settings()})
        words = vocab.get_token_to_index_vocabulary(WORD_NAMESPACE)
        if (
            isinstance(self.task, ClosedWorldTask)
            and len(words) < _CLOSED_WORLD_WORDS
            and not entries(vocab, PIECE_NAMESPACE)
        ):
            self.task = replace(self.task, words=tuple(word for word in words if not word.startswith("@@")))
        self.metrics = SpanMetrics() if self.task.answers_with_spans else Accuracy()
        if pretrained_file is not None and not recovered_run(serialization_dir):
            take_weights(self, pretrained_file)
        if initializer is not None:
            initializer(self)

    @property
    def network(self) -> Network:
        return Network(self.body, self.head)

    @cached_property
    def _check_language(self) -> Callable[[str, str], str | None]:
        return partial(LanguageCheck(), Traits(*trained_language(self.vocab)))

    def single_models(self) -> dict[str, Any]:
        return {"": self}

    def forward(self, queries: list[Query], **inputs: Any) -> Outputs:  # type: ignore[override]
        if not self.training and self.warns_of_language:
            for query in queries:
                self._check_language(query.question.text, query.windows[0].visible_text())
        outputs = self.loss_and_answers(queries, count_learnable(queries), **inputs)
        if "answers" in outputs:
            self.metrics.add(queries, outputs)
        return outputs

    def loss_and_answers(
        self,
        queries: Sequence[Query],
        batch_size: int,
        teacher: Callable[[Sequence[Query]], Sequence[Query]] | None = None,
        vector_cache: Callable[[Texts], Texts] | None = None,
        dataset: Sequence[str] = (),
        loss_only: bool = False,
        **texts: Texts,
    ) -> Outputs:
        """For all or part of a batch with `batch_size` learnable questions. It changes no state.

        `texts` are the `question`, the `passage` and any `options`. A trainer's callbacks add the two functions,
        and AllenNLP's `interleaving` reader adds each query's `dataset`, which is not used.
        """
        if teacher is not None:
            queries = teacher(queries)
        if vector_cache is not None:
            texts = {name: vector_cache(each) for name, each in texts.items()}
        answer_tokens = max((last + 1 - first for query in queries for _, first, last in query.targets), default=0)
        gold = gold_tokens(self.task, queries, texts["passage"].mask.device)
        logits, states = self.network(texts, option_counts(queries), answer_tokens, gold)

        has_no_answer = any(query.learnable and not query.targets for query in queries)
        if self.training and self.task.name == "span" and has_no_answer and "no_answer_logits" not in logits:
            raise InputError("the reader gives questions without an answer, so the model's head needs no_answer: true")
        loss = LOSSES[self.task.name](self.task, queries, logits).sum()
        if self.training and states.selection is not None:
            loss = loss + selection_loss(queries, states.selection.logits)
        if loss_only:
            return {"loss": loss / batch_size}
        pairs = list(zip(queries, by_question(as_arrays(logits), queries), strict=True))
        return {
            "answers": [self.task.decode(*pair) for pair in pairs],
            "token_probabilities": [self.task.token_probabilities(*pair) for pair in pairs],
            "loss": loss / batch_size,
        }


def count_learnable(queries: Sequence[Query]) -> int:
    """What the summed loss is divided by."""
    return max(sum(query.learnable for query in queries), 1)


def option_counts(batch: Sequence[PreparedQuestion]) -> list[int]:
    """How many options each question of a batch has."""
    return [len(prepared.options) for prepared in batch]


def as_arrays(tensors: Mapping[str, Tensor]) -> dict[str, Any]:
    """Tensors as NumPy arrays, for decoding."""
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def outside_parts(module: torch.nn.Module) -> Iterator[torch.nn.Module]:
    """The outermost modules that are neither this plugin's nor the plain layers that it builds on."""
    for child in module.children():
        if type(child).__module__.startswith(("bidaf_plugin.", "torch.nn.")) or type(child) in (Highway, Embedding):
            yield from outside_parts(child)
        else:
            yield child
