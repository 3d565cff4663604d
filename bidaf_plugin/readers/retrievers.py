"""From a question's passages to the windows that a network reads."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

from bidaf_plugin.errors import InputError
from bidaf_plugin.limits import MAX_WHOLE_PASSAGE_TOKENS, check_limit
from bidaf_plugin.readers.window_index import WindowIndex
from bidaf_plugin.text.tokens import ENTITY, UNSPACED
from bidaf_plugin.text.windows import Window, Windowing, partition_starts

_MAX_MENTIONS = 2_000
_SEGMENTED = re.compile(f"[{UNSPACED}] [{UNSPACED}]")
# Questions on the same passages mostly follow each other.
_CACHED = 4
_Value = TypeVar("_Value")


class Retriever:
    """Chooses windows as `windowing` describes them. Several threads may use one at once."""

    name: ClassVar[str]

    def __init__(self, windowing: Windowing) -> None:
        self.windowing = windowing
        self._recent: tuple[tuple[tuple[str, ...], Any], ...] = ()

    def retrieve(self, question: str, passages: tuple[str, ...]) -> tuple[Window, ...]:
        """At least one window, in the order of the text."""
        raise NotImplementedError

    def _cached(self, passages: tuple[str, ...], make: Callable[[], _Value]) -> _Value:
        for key, value in self._recent:
            if key == passages:
                return value
        value = make()
        self._recent = ((passages, value), *self._recent)[:_CACHED]  # Replaced whole, so it needs no lock.
        return value


class Bm25Retriever(Retriever):
    """The `max_windows` overlapping windows that rank best by BM25."""

    name = "bm25"

    def retrieve(self, question: str, passages: tuple[str, ...]) -> tuple[Window, ...]:
        index = self.index(passages)
        windows = index.windows
        if len(windows) > self.windowing.max_windows:
            windows = index.ranked(question)[: self.windowing.max_windows]
        return partition_starts(windows)

    def index(self, passages: tuple[str, ...]) -> WindowIndex:
        return self._cached(passages, lambda: WindowIndex(passages, self.windowing))


class WholePassageRetriever(Retriever):
    """The one passage as one window, of at most `windowing.tokens` tokens."""

    name = "whole_passage"

    def retrieve(self, question: str, passages: tuple[str, ...]) -> tuple[Window, ...]:
        if len(passages) > 1:
            raise InputError('this model reads one "passage", not several')
        window = self._cached(passages, lambda: Window.of(self.windowing.tokenize(passages[0])))
        check_limit("the passage has", len(window), "tokens", self.windowing.tokens)
        return (window,)


class MentionRetriever(Retriever):
    """A window around each mention of an entity. The mention is the only answer that its window can give.

    Chinese that is split into words and has no markers is one window, in which any word can be the answer.
    """

    name = "mentions"

    def retrieve(self, question: str, passages: tuple[str, ...]) -> tuple[Window, ...]:
        check_limit("the text has", sum(text.count("@entity") for text in passages), "mentions", _MAX_MENTIONS)
        windows, reach = [], self.windowing.tokens // 2
        for index, text in enumerate(passages):
            passage = self.windowing.tokenize(text)
            for mention in ENTITY.finditer(text):
                centre = passage.covering(*mention.span())[0]
                first = max(0, centre - reach)
                window = Window.of(passage, index, first, centre + reach + 1)
                windows.append(replace(window, own_starts=range(centre - first, centre - first + 1)))
        if not windows and len(passages) == 1 and _SEGMENTED.search(passages[0]):
            check_limit("the passage has", len(passage), "tokens", MAX_WHOLE_PASSAGE_TOKENS)
            windows = [Window.of(passage)]
        if not windows:
            raise InputError(
                "a cloze passage marks its candidates as @entity0, @entity1 and so on, "
                "or is Chinese with spaces between the words; this one is neither"
            )
        return tuple(windows)


RETRIEVERS = {each.name: each for each in (Bm25Retriever, WholePassageRetriever, MentionRetriever)}
