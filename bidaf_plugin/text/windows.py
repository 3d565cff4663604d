"""Passages of any length as overlapping windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from bidaf_plugin.errors import InputError
from bidaf_plugin.text.tokens import STEM_LETTERS, TOKENIZERS, Tokens, tokenize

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
        return cls(
            tokens.text, starts, ends, passage_index, first, range(len(starts)), stem_letters=tokens.stem_letters
        )

    def holds(self, start: int, end: int) -> bool:
        """Whether an answer at those characters can come from this window."""
        inside = self.starts[0] <= start and end <= self.ends[-1]
        return bool(inside) and self.covering(start, end)[0] in self.own_starts

    def visible_text(self) -> str:
        return self.text[self.starts[0] : self.ends[-1]]


@dataclass(frozen=True)
class Windowing:
    """How a model splits text: into at most `max_windows` windows a question, each of at most `tokens` tokens.

    Neighbours share at least `overlap` tokens, and any answer three quarters that long lies whole in one window.
    The match flags compare words by their first `stem_letters` letters.
    """

    tokenizer: str = "spacy"
    tokens: int = 400
    overlap: int = 100
    max_windows: int = 6
    stem_letters: int = STEM_LETTERS

    def __post_init__(self) -> None:
        if self.tokenizer not in TOKENIZERS:
            raise InputError(f"the tokenizer must be {' or '.join(TOKENIZERS)}, not {self.tokenizer!r}")
        if not 0 <= 2 * self.overlap <= self.tokens or min(self.tokens, self.max_windows) < 1:
            raise InputError("windows need positive `tokens` and `max_windows`, and an `overlap` of at most half")
        if self.stem_letters < 1:
            raise InputError("`stem_letters` must be positive")

    def tokenize(self, text: str) -> Tokens:
        return tokenize(text, self.tokenizer, self.stem_letters)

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


def partition_starts(windows: Sequence[Window]) -> tuple[Window, ...]:
    """The windows in text order. Each start position in an overlap is assigned to one of them."""
    ordered = sorted(windows, key=lambda window: (window.passage_index, window.first_token))
    for before, after in pairwise(range(len(ordered))):
        left, right = ordered[before], ordered[after]
        shared = left.first_token + len(left) - right.first_token
        if left.passage_index == right.passage_index and shared > 0:
            # The later window takes over once it has some text to its left.
            ordered[before] = replace(left, own_starts=range(left.own_starts.start, len(left) - shared + shared // 4))
            ordered[after] = replace(right, own_starts=range(shared // 4, len(right)))
    return tuple(window for window in ordered if window.own_starts)
