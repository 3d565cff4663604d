"""What the readers of all tasks share."""

import os
import signal
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from allennlp.common import Params
from allennlp.data import DatasetReader, Instance

from bidaf_plugin.components.console import quieten_console
from bidaf_plugin.components.data.query import Query
from bidaf_plugin.components.data.report import ReadingReport
from bidaf_plugin.components.data.shards import shard
from bidaf_plugin.components.plain_errors import show_input_errors_plainly
from bidaf_plugin.corpora.example import Example, TaskKind
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.errors import at_place
from bidaf_plugin.limits import MAX_WHOLE_PASSAGE_TOKENS, check_size
from bidaf_plugin.readers.retrievers import Retriever, WholePassageRetriever
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.tasks.task import Task
from bidaf_plugin.text.tokens import is_blank
from bidaf_plugin.text.windows import Windowing


class QuestionReader(DatasetReader):
    """By default every question is kept, as scoring needs; one with no usable label adds nothing to the loss.

    `for_training` leaves those out instead. A subclass names the `kind` of files that it reads, the
    `retriever` and the `task` that prepare their questions, and finds their targets.
    """

    kind: TaskKind
    task: Task
    retriever: Retriever

    def __init__(
        self, for_training: bool = False, max_instances: int | None = None, serialization_dir: str | None = None
    ) -> None:
        super().__init__(max_instances, serialization_dir=serialization_dir)
        show_input_errors_plainly()
        self.for_training = for_training

    @classmethod
    def from_params(cls, params: Params, *arguments: Any, **extras: Any) -> Any:
        # `allennlp train` builds the reader first, so nearly all settings are still to be logged.
        quieten_console(extras.get("serialization_dir"))
        return super().from_params(params, *arguments, **extras)

    def text_to_instance(self, question: Question) -> Instance:
        return self._instance(self._query(question))

    def _query(self, question: Question) -> Query:
        windows = self.retriever.retrieve(question.text, question.passages)
        return Query.unlabelled(self.task.prepare(question, windows, self.retriever.windowing))

    def _labelled(self, query: Query, example: Example, report: ReadingReport) -> Query:
        """The query made learnable, or left as it is with the reason in `report`."""
        return replace(query, learnable=True)

    def _queries(self, examples: Iterator[Example], report: ReadingReport) -> Iterator[Query]:
        for example in examples:
            with at_place(example.place):
                query = self._query(question_of(example))
            yield query if example.unlabelled else self._labelled(replace(query, example=example), example, report)

    def _instance(self, query: Query) -> Instance:
        return query.as_instance()

    def _note_unusable(self, example: Example, reason: str, report: ReadingReport) -> None:
        report.note(example, "left out" if self.for_training else "scored without a loss", reason)

    def read(self, file_path: str | os.PathLike[str]) -> Iterator[Instance]:  # type: ignore[override]
        worker, process = self.get_worker_info(), self.get_distributed_info()
        if worker is not None:  # It inherits a handler that prints a traceback when the loader ends it.
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        report = ReadingReport()
        try:
            queries = self._queries(self._examples(file_path, report), report)
            kept = (query for query in queries if query.learnable or not self.for_training)
            if (first := next(kept, None)) is None:
                report.refuse(str(file_path), "trained on" if self.for_training else "scored")
            # Only what is left after the checks is sharded, which keeps the shards even.
            own: Iterator[Query] = islice(chain([first], kept), self.max_instances)
            if process and self.for_training:
                own = shard(own, process.global_rank, process.world_size)
            if worker:
                own = islice(own, worker.id, None, worker.num_workers)
            yield from map(self._instance, own)
        finally:
            if report.questions and not (worker and worker.id) and not (process and process.global_rank):
                report.publish(str(file_path), self.serialization_dir if self.for_training else None)

    def _examples(self, path: str | os.PathLike[str], report: ReadingReport) -> Iterator[Example]:
        for example in read_examples(path, self.kind):
            report.questions += 1
            with at_place(example.place):
                check_size(example.question, [example.passage], example.options)
            if self.for_training and (example.unlabelled or is_blank(example.question)):
                report.note(example, "left out", example.unlabelled or "the question is blank")
                continue
            if example.unlabelled:
                report.note(example, "answered but not scored", example.unlabelled)
            yield example


class WholePassageReader(QuestionReader):
    """Reads each passage as one window."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.retriever = WholePassageRetriever(Windowing("simple", MAX_WHOLE_PASSAGE_TOKENS, overlap=0))


def question_of(example: Example) -> Question:
    """The example without its answers."""
    return Question(
        example.question, (example.passage,), example.id, options=example.options, entities=example.entities
    )
