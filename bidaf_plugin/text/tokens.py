"""spaCy's English tokens with exact character offsets, and one token for each Chinese character."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Han ideographs and radicals, kana, and the punctuation written with them. No spaces part their words.
UNSPACED = (
    "\u2e80-\u2fdf\u3001-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"
    "\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65\U00020000-\U000323af"
)
# Answers often start or end at these, so they always stand alone, as in the BiDAF authors' code.
_ALONE = UNSPACED + r'\-\u2010-\u2015\u2212/~"“”°()\[\]\ud800-\udfff'
_BLANK = r"\s\u200b\ufeff"
# spaCy takes quadratic time on a long run of punctuation, so no chunk is longer than this.
_LONGEST_CHUNK = 64
_CHUNK = re.compile(f"[{_ALONE}]|[^{_ALONE}{_BLANK}]{{1,{_LONGEST_CHUNK}}}")
_VISIBLE = re.compile(f"[^{_BLANK}]")


@dataclass(frozen=True, eq=False, slots=True)
class Tokens:
    """A text and where its tokens lie: token i is `text[starts[i]:ends[i]]`."""

    text: str
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.starts)

    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def first(self, count: int | None) -> "Tokens":
        """The first `count` tokens, or all of them for None."""
        if count is None or len(self) <= count:
            return self
        return Tokens(self.text[: self.ends[count - 1]], self.starts[:count], self.ends[:count])

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The first and the last token that overlap the characters from `start` to `end`."""
        return int(np.searchsorted(self.ends, start, "right")), int(np.searchsorted(self.starts, end)) - 1


def is_blank(text: str) -> bool:
    return _VISIBLE.search(text) is None


def tokenize(text: str) -> Tokens:
    """White space is never a token. A blank text gives one empty token, so that no sequence is empty."""
    starts, ends = [], []
    for chunk in _CHUNK.finditer(text):
        position = chunk.start()
        for length in _token_lengths(chunk.group()):
            starts.append(position)
            position += length
            ends.append(position)
    return Tokens(text, np.array(starts or [0], np.int32), np.array(ends or [0], np.int32))


@lru_cache(maxsize=1 << 17)
def _token_lengths(chunk: str) -> tuple[int, ...]:
    # spaCy would leave these whole, and it cannot encode a lone surrogate.
    if len(chunk) == 1 or (chunk.isascii() and chunk.isalpha() and chunk not in _spacy_tokenizer().rules):
        return (len(chunk),)
    # Typeset apostrophes split as typed ones do, and the lengths stay the same.
    return tuple(len(token) for token in _spacy_tokenizer()(chunk.replace("’", "'")))


@cache
def _spacy_tokenizer() -> Any:
    import spacy  # Slow to import, and scoring does without it.

    return spacy.blank("en").tokenizer
