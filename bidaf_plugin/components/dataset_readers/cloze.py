"""Cloze questions, whose answer is one of the passage's entities."""

import random
from dataclasses import replace
from typing import Any

from allennlp.data import DatasetReader, Instance

from bidaf_plugin.components.dataset_readers.base import QuestionReader, question_of
from bidaf_plugin.components.dataset_readers.query import Query, Target
from bidaf_plugin.components.dataset_readers.report import ReadingReport
from bidaf_plugin.corpora.example import Example, Label, Task
from bidaf_plugin.runtime.questions import Question
from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.limits import check_limit
from bidaf_plugin.text.tokens import ENTITY, PLACEHOLDER, tokenize
from bidaf_plugin.text.windows import Window

_MAX_MENTIONS = 2_000


@DatasetReader.register("bidaf-plugin-cloze")
class ClozeReader(QuestionReader):
    """Each mention of an entity is read in a window of its own, `window_tokens` wide, and only there can it answer.

    `for_training` deals the entity numbers out afresh each time that an example goes into a batch.
    """

    task = Task.CLOZE

    def __init__(self, window_tokens: int = 19, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._reach = window_tokens // 2

    def _query(self, question: Question) -> Query:
        if PLACEHOLDER not in question.text:
            raise InputError(f"a cloze question marks its gap with {PLACEHOLDER}, and this one has none")
        check_limit("the text has", sum(text.count("@entity") for text in question.passages), "mentions", _MAX_MENTIONS)
        windows = []
        for index, text in enumerate(question.passages):
            passage = tokenize(text, "cloze")
            for mention in ENTITY.finditer(text):
                centre = passage.covering(*mention.span())[0]
                first = max(0, centre - self._reach)
                window = Window.of(passage, index, first, centre + self._reach + 1)
                windows.append(replace(window, own_starts=range(centre - first, centre - first + 1)))
        if not windows:
            raise InputError("a cloze passage marks its candidates as @entity0, @entity1 and so on; this one has none")
        return Query(question, (tokenize(question.text, "cloze"),) * len(windows), tuple(windows))

    def _labelled(self, query: Query, example: Example, report: ReadingReport) -> Query:
        centres = [window.own_starts.start for window in query.windows]
        targets = tuple(
            Target(number, centre, centre)
            for number, (window, centre) in enumerate(zip(query.windows, centres, strict=True))
            if window.text[window.starts[centre] : window.ends[centre]] == example.labels[0].text
        )
        if not targets:
            self._note_unusable(example, "the answer is not in the passage", report)
        return replace(query, learnable=bool(targets), targets=targets)

    def _instance(self, query: Query) -> Instance:
        return _Reshuffling(query, self) if self.for_training and query.example else query.as_instance()

    def reshuffled(self, query: Query) -> Query:
        example = query.example
        assert example is not None
        markers = sorted({*ENTITY.findall(example.passage), *ENTITY.findall(example.question)})
        dealt = dict(zip(markers, random.sample(markers, len(markers)), strict=True))
        question, passage, answer = (
            ENTITY.sub(lambda marker: dealt[marker.group()], text)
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
