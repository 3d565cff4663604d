"""Passages of any length as overlapping windows, and the windows most likely to answer a question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from rank_bm25 import BM25Plus

from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.lexicon import stem
from bidaf_plugin.text.tokens import TOKENIZERS, Tokens, tokenize

SENTENCE_ENDS = ".?!。？！"


@dataclass(frozen=True, eq=False, slots=True)
class Window(Tokens):
    """A stretch of passage `passage_index`, from its token `first_token` on. `text` is the whole passage.

    Answers start only at `own_starts`, so that two overlapping windows never split one answer's probability.
    """

    passage_index: int
    first_token: int
    own_starts: range

    @classmethod
    def of(cls, tokens: Tokens, passage_index: int = 0, first: int = 0, stop: int | None = None) -> "Window":
        starts, ends = tokens.starts[first:stop], tokens.ends[first:stop]
        return cls(tokens.text, starts, ends, passage_index, first, range(len(starts)))

    def holds(self, start: int, end: int) -> bool:
        """Whether an answer at those characters can come from this window."""
        inside = self.starts[0] <= start and end <= self.ends[-1]
        return bool(inside) and self.covering(start, end)[0] in self.own_starts

    def visible_text(self) -> str:
        return self.text[self.starts[0] : self.ends[-1]]


@dataclass(frozen=True)
class Windowing:
    """How a model reads: at most `max_windows` windows a question, each of at most `tokens` tokens.

    Neighbours share at least `overlap` tokens, and any answer three quarters that long lies whole in one window.
    """

    tokenizer: str = "spacy"
    tokens: int = 400
    overlap: int = 100
    max_windows: int = 6

    def __post_init__(self) -> None:
        if self.tokenizer not in TOKENIZERS:
            raise InputError(f"the tokenizer must be {' or '.join(TOKENIZERS)}, not {self.tokenizer!r}")
        if not 0 <= 2 * self.overlap <= self.tokens or min(self.tokens, self.max_windows) < 1:
            raise InputError("windows need positive `tokens` and `max_windows`, and an `overlap` of at most half")

    def read(self, question: str, passages: tuple[str, ...]) -> tuple[Tokens, tuple[Window, ...]]:
        """The question's tokens, and the windows to read for it in the order of the text."""
        question_tokens, document = tokenize(question, self.tokenizer), self.document(passages)
        windows = document.windows
        if len(windows) > self.max_windows:
            windows = document.ranked(question_tokens)[: self.max_windows]
        return question_tokens, share_out(windows)

    def document(self, passages: tuple[str, ...]) -> "Document":
        return _document(passages, self)

    def cuts(self, passage: Tokens) -> Iterator[tuple[int, int]]:
        """(first token, stop) of each window. Both move back a little to a sentence's edge, where there is one."""

        def snapped(edge: int, reach: int) -> int:
            for position in range(edge, edge - reach, -1):
                if passage.text[passage.starts[position - 1]] in SENTENCE_ENDS:
                    return position
            return edge

        first, reach = 0, (self.tokens - self.overlap) // 5
        while len(passage) - first > self.tokens:
            stop = snapped(first + self.tokens, reach)
            yield first, stop
            first = snapped(stop - self.overlap, reach) if self.overlap else stop
        # The last window is at least half full, since a few words alone are hard to read.
        yield (min(first, len(passage) - self.tokens // 2) if first else 0), len(passage)


class Document:
    """Some passages as windows. A blank passage has nothing to offer while there is any other."""

    def __init__(self, passages: Sequence[str], windowing: Windowing) -> None:
        self.passages = [tokenize(passage, windowing.tokenizer) for passage in passages]
        self.windows = [
            Window.of(passage, index, first, stop)
            for index, passage in enumerate(self.passages)
            if passage.ends[-1] > 0
            for first, stop in windowing.cuts(passage)
        ] or [Window.of(self.passages[0])]

    def ranked(self, question: Tokens) -> list[Window]:
        """By BM25 over the words' first letters, best first."""
        if len(self.windows) == 1:
            return self.windows
        scores = self._index.get_scores(sorted({stem(word) for word in question.words() if word[:1].isalnum()}))
        return [self.windows[index] for index in np.argsort(-scores, kind="stable")]

    @cached_property
    def _index(self) -> BM25Plus:
        return BM25Plus(([stem(word) for word in window.words()] for window in self.windows), k1=1.2, delta=0)


def share_out(windows: Sequence[Window]) -> tuple[Window, ...]:
    """In the order of the text, with each start that two windows share given to one of them."""
    ordered = sorted(windows, key=lambda window: (window.passage_index, window.first_token))
    for before, after in pairwise(range(len(ordered))):
        left, right = ordered[before], ordered[after]
        shared = left.first_token + len(left) - right.first_token
        if left.passage_index == right.passage_index and shared > 0:
            # The later window takes over once it has some text to its left.
            ordered[before] = replace(left, own_starts=range(left.own_starts.start, len(left) - shared + shared // 4))
            ordered[after] = replace(right, own_starts=range(shared // 4, len(right)))
    return tuple(window for window in ordered if window.own_starts)


# Questions on one document mostly follow each other.
_document = lru_cache(maxsize=4)(Document)
