"""bAbI questions, whose answer is one of a fixed set of labels."""

from collections.abc import Iterator
from typing import Any, Optional

from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from bidaf_plugin.components.dataset_readers.base import QuestionReader, whole_passage
from bidaf_plugin.components.dataset_readers.query import Query
from bidaf_plugin.components.dataset_readers.report import ReadingReport
from bidaf_plugin.corpora.example import Example, Task
from bidaf_plugin.runtime.questions import Question
from bidaf_plugin.text.tokens import tokenize

LABEL_NAMESPACE = "labels"


@DatasetReader.register("bidaf-plugin-babi")
class BabiReader(QuestionReader):
    """`repeats` gives a task's questions more turns in an epoch, as in {"task19": 3}."""

    task = Task.LABEL

    def __init__(self, repeats: Optional[dict[str, int]] = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._repeats = repeats or {}

    def _query(self, question: Question) -> Query:
        return Query(question, (tokenize(question.text, "simple"),), (whole_passage(question),))

    def _queries(self, examples: Iterator[Example], report: ReadingReport) -> Iterator[Query]:
        for query in super()._queries(examples, report):
            yield from [query] * (self._repeats.get(query.example.group, 1) if query.example else 1)

    def _instance(self, query: Query) -> Instance:
        instance = query.as_instance()
        instance.fields["queries"] = _QueryWithLabel(query)
        return instance


class _QueryWithLabel(MetadataField):
    __slots__: list[str] = []

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        for label in self.metadata.example.labels if self.metadata.example else ():
            counter[LABEL_NAMESPACE][label.text.lower()] += 1
