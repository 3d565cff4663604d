"""Questions whose answer is a span of the passage."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any, Optional

from allennlp.common import FromParams
from allennlp.data import DatasetReader

from bidaf_plugin.components.data.distractors import Distractors
from bidaf_plugin.components.data.query import Query, Target
from bidaf_plugin.components.data.question_reader import QuestionReader, question_of
from bidaf_plugin.components.data.report import ReadingReport
from bidaf_plugin.corpora.example import Example, TaskKind
from bidaf_plugin.errors import InputError
from bidaf_plugin.readers.retrievers import Bm25Retriever
from bidaf_plugin.readers.window_index import WindowIndex
from bidaf_plugin.tasks.span import SpanTask
from bidaf_plugin.text.alignment import Ambiguous, Unusable, locate
from bidaf_plugin.text.tokens import Tokens
from bidaf_plugin.text.windows import Window, Windowing, partition_starts

_Spans = Sequence[tuple[int, int]]
# A file with no articles is one long one. Distractors come from this many neighbouring questions' passages.
_ARTICLE_QUESTIONS = 2_000


@dataclass(frozen=True)
class WindowSettings(Windowing, FromParams):
    """`Windowing`, as a config sets it."""


@DatasetReader.register("bidaf-plugin-spans")
class SpanReader(QuestionReader):
    """Reads every format of span questions, with passages of any length.

    Scoring and answering read the `windows` that rank best. Training reads the window with the answer, and any
    `distractors`. It keeps unanswerable questions with `no_answer`, and none with over `max_question_tokens`.
    With `known_answerable`, the model does not learn from this data how likely an answer is. That is for a data set
    without unanswerable questions, whose wording would otherwise become a sign that there is an answer.
    """

    kind, task = TaskKind.SPAN, SpanTask()
    retriever: Bm25Retriever

    def __init__(
        self,
        windows: Optional[WindowSettings] = None,
        distractors: Optional[Distractors] = None,
        no_answer: bool = False,
        max_question_tokens: int | None = None,
        known_answerable: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if (distractors or max_question_tokens) and not self.for_training:
            raise InputError("distractors and max_question_tokens need for_training")
        if known_answerable and no_answer:
            raise InputError("known_answerable and no_answer exclude each other")
        self.windowing = windows or WindowSettings()
        self.retriever = Bm25Retriever(self.windowing)
        self._distractors = distractors
        self._no_answer = no_answer or not self.for_training
        self._max_question_tokens = max_question_tokens
        self._known_answerable = known_answerable

    def _queries(self, examples: Iterator[Example], report: ReadingReport) -> Iterator[Query]:
        return self._training_queries(examples, report) if self.for_training else super()._queries(examples, report)

    def _labelled(self, query: Query, example: Example, report: ReadingReport) -> Query:
        spans = self._spans(example, report)
        targets = _targets(query.windows, spans or ())
        if spans and not targets:
            self._note_unusable(example, "the answer is not in the windows that rank best", report)
        return replace(query, learnable=bool(targets) or not example.labels, targets=targets)

    def _training_queries(self, examples: Iterator[Example], report: ReadingReport) -> Iterator[Query]:
        # A seed of its own, so that every worker and process makes the same stream before it takes its shard.
        chance = random.Random(0)
        for _, group in groupby(examples, lambda example: example.group):
            while article := list(islice(group, _ARTICLE_QUESTIONS if self._distractors else 1)):
                numbers = {passage: n for n, passage in enumerate(dict.fromkeys(each.passage for each in article))}
                index = self.retriever.index(tuple(numbers))
                for example in article:
                    query = self._for_learning(example, index, numbers[example.passage], report)
                    if query and self._distractors:
                        yield from self._distractors.around(query, index, chance)
                    elif query:
                        yield query

    def _for_learning(self, example: Example, index: WindowIndex, number: int, report: ReadingReport) -> Query | None:
        question = self.windowing.tokenize(example.question)
        if self._max_question_tokens and len(question) > self._max_question_tokens:
            report.note(example, "left out", f"the question has over {self._max_question_tokens} tokens")
            return None
        if (spans := self._spans(example, report)) is None:
            return None

        windows = [window for window in index.windows if window.passage_index == number]
        if len(windows) > 1:
            windows = [window for window in index.ranked(example.question) if window.passage_index == number]
        if spans:
            passage = index.passages[number]
            windows = [window for window in windows if _targets([window], spans)] or self._cut(passage, number, spans)
            first, last = passage.covering(*spans[0])
            if not windows:
                report.note(example, "left out", f"the answer has over {self.windowing.tokens} tokens")
                return None
            if (passage.starts[first], passage.ends[last]) != spans[0]:
                report.note(example, "widened", "the answer starts or ends inside a token")
        read = partition_starts(windows[: self.windowing.max_windows if len(spans) > 1 else 1] or index.windows[:1])
        targets = _targets(read, spans)
        if spans and not targets:
            read = (windows[0],)
            targets = _targets(read, spans)
        return Query(
            question_of(example), (question,) * len(read), read, example, True, targets, self._known_answerable
        )

    def _cut(self, passage: Tokens, number: int, spans: _Spans) -> list[Window]:
        """A window made for an answer too long for the overlap."""
        first, last = passage.covering(*spans[0])
        spare = self.windowing.tokens - (last - first + 1)
        start = max(0, first - spare // 2)
        return [Window.of(passage, number, start, start + self.windowing.tokens)] if spare >= 0 else []

    def _spans(self, example: Example, report: ReadingReport) -> _Spans | None:
        """The characters of the answer: at one place, at several if it is ambiguous, at none if it has no answer."""
        if not example.labels:
            if not self._no_answer:
                report.note(example, "left out", "the question has no answer, and no_answer is off")
            return () if self._no_answer else None

        results = [locate(example.passage, *label) for label in example.labels]
        usable = Counter(result for result in results if not isinstance(result, Unusable))
        if unusable := [result for result in results if isinstance(result, Unusable)]:
            if not usable:
                self._note_unusable(example, unusable[0].reason, report)
                return None
            report.note(example, "with one of several answers unusable", unusable[0].reason)

        # Where people disagree, the span that most of them chose is the target.
        answer = min(usable, key=lambda answer: (isinstance(answer, Ambiguous), -usable[answer]))
        if isinstance(answer, Ambiguous):
            report.note(example, "ambiguous", "the answer has no offset and occurs several times; any of them is right")
            return answer.spans
        if answer.repair:
            report.note(example, "repaired", answer.repair)
        return [(answer.start, answer.end)]


def _targets(windows: Sequence[Window], spans: _Spans) -> tuple[Target, ...]:
    places = ((n, *window.covering(*span)) for n, window in enumerate(windows) for span in spans if window.holds(*span))
    return tuple(map(Target._make, dict.fromkeys(places)))
