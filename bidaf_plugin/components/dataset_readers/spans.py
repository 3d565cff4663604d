"""Questions whose answer is a span of the passage."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from bidaf_plugin.components.dataset_readers.report import ReadingReport
from bidaf_plugin.components.dataset_readers.texts_field import TextsField
from bidaf_plugin.components.plain_errors import show_input_errors_plainly
from bidaf_plugin.corpora.example import Example
from bidaf_plugin.corpora.squad import read_squad
from bidaf_plugin.runtime.questions import Question
from bidaf_plugin.text.alignment import Located, Unusable, locate
from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.limits import check_size
from bidaf_plugin.text.tokens import Tokens, is_blank, tokenize

# Questions on one passage mostly follow each other, and then share its tokens.
_passage_tokens = lru_cache(maxsize=16)(tokenize)


@dataclass(frozen=True, slots=True)
class Query:
    """An instance's metadata: a tokenised question with its K passages.

    `example` holds the gold answers, if there are any. `target` is the span to learn, as (passage, first token,
    last token), and is None where no label could be placed.
    """

    question: Question
    question_tokens: Tokens
    passages: tuple[Tokens, ...]
    example: Example | None = None
    target: tuple[int, int, int] | None = None

    def as_instance(self) -> Instance:
        # The question stands once for each passage, so that the rows of both fields pair up.
        question = TextsField((self.question_tokens,) * len(self.passages))
        return Instance({"question": question, "passage": TextsField(self.passages), "queries": MetadataField(self)})


@DatasetReader.register("bidaf-plugin-spans")
class SpanReader(DatasetReader):
    """Reads SQuAD 1.1 and 2.0 files.

    By default every question is kept whole, as scoring needs; one with no usable label adds nothing to the loss.
    `for_training` leaves those out instead, cuts passages at `max_passage_tokens`, and leaves out questions whose
    answer is cut off or that have more than `max_question_tokens`.
    """

    def __init__(
        self,
        for_training: bool = False,
        max_passage_tokens: int | None = None,
        max_question_tokens: int | None = None,
        max_instances: int | None = None,
        serialization_dir: str | None = None,
    ) -> None:
        super().__init__(
            max_instances,
            manual_distributed_sharding=True,
            manual_multiprocess_sharding=True,
            serialization_dir=serialization_dir,
        )
        show_input_errors_plainly()
        for limit in (max_passage_tokens, max_question_tokens):
            if limit is not None and (limit < 1 or not for_training):
                raise InputError("max_passage_tokens and max_question_tokens must be positive, and need for_training")
        self._for_training = for_training
        self._max_passage_tokens = max_passage_tokens
        self._max_question_tokens = max_question_tokens

    def text_to_instance(self, question: Question) -> Instance:
        return Query(question, tokenize(question.text), tuple(map(_passage_tokens, question.passages))).as_instance()

    def _read(self, file_path: str | os.PathLike[str]) -> Iterator[Instance]:
        report = ReadingReport()
        try:
            # Sharding what is left after the checks keeps the shards even.
            for query in self.shard_iterable(self._queries(file_path, report)):
                yield query.as_instance()
        finally:
            worker, process = self.get_worker_info(), self.get_distributed_info()
            if report.questions and not (worker and worker.id) and not (process and process.global_rank):
                report.publish(str(file_path), self.serialization_dir if self._for_training else None)

    def _queries(self, path: str | os.PathLike[str], report: ReadingReport) -> Iterator[Query]:
        kept = 0
        for example in read_squad(path):
            report.questions += 1
            query = self._query(example, report)
            if query.target is not None or not self._for_training:
                kept += 1
                yield query
        if not kept:
            raise InputError(f"{path}: none of its {report.questions} questions can be trained on")

    def _query(self, example: Example, report: ReadingReport) -> Query:
        try:
            check_size(example.question, [example.passage])
        except InputError as error:
            raise InputError(f"{example.place}: {error}") from None
        question, passage = tokenize(example.question), _passage_tokens(example.passage)
        span = self._span(example, question, passage, report)
        if isinstance(span, Unusable):
            report.note(example, "left out" if self._for_training else "scored without a loss", span.reason)
        return Query(
            Question(example.question, (example.passage,), example.id),
            question,
            (passage.first(self._max_passage_tokens),),
            example,
            None if isinstance(span, Unusable) else (0, *span),
        )

    def _span(
        self, example: Example, question: Tokens, passage: Tokens, report: ReadingReport
    ) -> tuple[int, int] | Unusable:
        if is_blank(example.question):
            return Unusable("the question is blank")
        if not example.labels:
            return Unusable("the question has no answer")
        if self._max_question_tokens and len(question) > self._max_question_tokens:
            return Unusable(f"the question has over {self._max_question_tokens} tokens")

        results = [locate(example.passage, *label) for label in example.labels]
        located = Counter(result for result in results if isinstance(result, Located))
        unusable = [result for result in results if isinstance(result, Unusable)]
        if not located:
            return unusable[0]
        if unusable:
            report.note(example, "with one of several answers unusable", unusable[0].reason)

        # Where people disagree, the span that most of them chose is learnt.
        for answer, _ in located.most_common():
            first, last = passage.covering(answer.start, answer.end)
            if last < (self._max_passage_tokens or len(passage)):
                if answer.repair:
                    report.note(example, "repaired", answer.repair)
                if (passage.starts[first], passage.ends[last]) != (answer.start, answer.end):
                    report.note(example, "widened", "the answer starts or ends inside a token")
                return first, last
        return Unusable(f"the answer ends after token {self._max_passage_tokens}")
