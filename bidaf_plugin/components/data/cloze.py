"""Cloze questions, whose answer is one of the passage's entities or words."""

import random
from dataclasses import replace
from typing import Any

from allennlp.data import DatasetReader, Instance

from bidaf_plugin.components.data.query import Query, Target
from bidaf_plugin.components.data.question_reader import QuestionReader, question_of
from bidaf_plugin.components.data.report import ReadingReport
from bidaf_plugin.corpora.example import Example, Label, TaskKind
from bidaf_plugin.readers.retrievers import MentionRetriever
from bidaf_plugin.tasks.answers import span_answer
from bidaf_plugin.tasks.cloze import ClozeTask
from bidaf_plugin.text.tokens import ENTITY
from bidaf_plugin.text.windows import Windowing


@DatasetReader.register("bidaf-plugin-cloze")
class ClozeReader(QuestionReader):
    """Each mention of an entity is read in a window of its own, `window_tokens` wide, and only there can it answer.

    A Chinese passage that is split into words and has no markers is read whole, and any word can answer.
    `for_training` reshuffles the entity ids for every batch.
    """

    kind = TaskKind.CLOZE
    task: ClozeTask = ClozeTask()

    def __init__(self, window_tokens: int = 19, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.retriever = MentionRetriever(Windowing("cloze", window_tokens, overlap=0))

    def _labelled(self, query: Query, example: Example, report: ReadingReport) -> Query:
        windows = query.windows
        targets = tuple(
            Target(number, token, token)
            for number, token in self.task.candidates(query)
            if span_answer(windows[number], token, token, 0.0).text == example.labels[0].text
        )
        if not targets:
            self._note_unusable(example, "the answer is not in the passage", report)
        return replace(query, learnable=bool(targets), targets=targets)

    def _instance(self, query: Query) -> Instance:
        has_markers = query.example is not None and ENTITY.search(query.example.passage)
        return _Reshuffling(query, self) if self.for_training and has_markers else query.as_instance()

    def reshuffled(self, query: Query) -> Query:
        """The same question with its entity ids permuted."""
        example = query.example
        assert example is not None
        markers = sorted({*ENTITY.findall(example.passage), *ENTITY.findall(example.question)})
        shuffled = dict(zip(markers, random.sample(markers, len(markers)), strict=True))
        question, passage, answer = (
            ENTITY.sub(lambda marker: shuffled[marker.group()], text)
            for text in (example.question, example.passage, example.labels[0].text)
        )
        example = replace(example, question=question, passage=passage, labels=(Label(answer, None),), entities=None)
        return replace(self._query(question_of(example)), example=example, learnable=True, targets=query.targets)


class _Reshuffling(Instance):
    __slots__ = ["_query", "_reader"]

    def __init__(self, query: Query, reader: ClozeReader) -> None:
        super().__init__(query.as_instance().fields)
        self._query, self._reader = query, reader

    def as_tensor_dict(self, padding_lengths: Any = None) -> dict[str, Any]:
        return self._reader.reshuffled(self._query).as_instance().as_tensor_dict()
