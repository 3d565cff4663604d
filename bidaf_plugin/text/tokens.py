"""Tokens with exact character offsets. A Chinese character is a token, except to the `chinese` tokenizer."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.text.chinese_words import word_lengths
from bidaf_plugin.text.folding import HAN_CHARACTER, fold

# Han ideographs and radicals, kana, and the punctuation written with them. Their words are not separated by spaces.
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
_PLAIN_CHUNK = re.compile(r"[\ud800-\udfff]|[^\s\ud800-\udfff]{1,256}")
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u00ad])"
# A ruled line or a row of dots. Each of its marks as a token would crowd out the words.
RULE = re.compile(rf"(?P<mark>[^\w{_BLANK}]|_)(?P=mark){{7,255}}")
_SIMPLE_TOKEN = re.compile(
    rf"\d{{1,20}}(?:[.,]\d{{1,20}}){{1,8}}|{_LETTER}{{1,{_LONGEST_CHUNK}}}|['’]s\b|{RULE.pattern}|[^{_BLANK}]",
)
_HAN_OR_SIMPLE_TOKEN = re.compile(f"({HAN_CHARACTER.pattern}{{1,{_LONGEST_CHUNK}}})|{_SIMPLE_TOKEN.pattern}")
STEM_LETTERS = 5
ENTITY = re.compile(r"@entity\d+")
PLACEHOLDER = "@placeholder"
# The Chinese sets mark the gap so, in the passage too.
CHINESE_GAP = "XXXXX"
# CNN and DailyMail come tokenised, with spaces between the tokens.
_CLOZE_TOKEN = re.compile(f"{ENTITY.pattern}|{PLACEHOLDER}|[^@{_BLANK}]{{1,{_LONGEST_CHUNK}}}|@")
_VISIBLE = re.compile(f"[^{_BLANK}]")


@dataclass(frozen=True, eq=False, slots=True)
class Tokens:
    """A text and where its tokens lie: token i is `text[starts[i]:ends[i]]`."""

    text: str
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    stem_letters: int = field(default=STEM_LETTERS, kw_only=True)

    def __len__(self) -> int:
        return len(self.starts)

    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def stems(self) -> list[str]:
        """Each word's first `stem_letters` letters, folded and in lower case."""
        return [sys.intern(fold(word[: self.stem_letters]).lower()) for word in self.words()]

    @property
    def key(self) -> tuple[Any, ...]:
        """Equal for the same stretch of the same text."""
        return self.text, int(self.starts[0]), len(self)

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The first and the last token that overlap the characters from `start` to `end`."""
        return int(np.searchsorted(self.ends, start, "right")), int(np.searchsorted(self.starts, end)) - 1


def is_blank(text: str) -> bool:
    """Whether the text has only white space, zero-width spaces and byte order marks."""
    return _VISIBLE.search(text) is None


def tokenize(text: str, tokenizer: str = "spacy", stem_letters: int = STEM_LETTERS) -> Tokens:
    """White space is never a token. A blank text gives one empty token, so that no sequence is empty."""
    spans = np.fromiter(chain.from_iterable(TOKENIZERS[tokenizer](text)), np.int32).reshape(-1, 2)
    starts, ends = (spans if len(spans) else np.zeros((1, 2), np.int32)).T.copy()
    return Tokens(text, starts, ends, stem_letters=stem_letters)


def _spacy_spans(text: str, chunks: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    for chunk in chunks.finditer(text):
        position = chunk.start()
        for length in _token_lengths(chunk.group()):
            yield position, position + length
            position += length


def _chinese_spans(text: str) -> Iterator[tuple[int, int]]:
    for found in _HAN_OR_SIMPLE_TOKEN.finditer(text):
        yield from pairwise(accumulate(word_lengths(found[1]), initial=found.start())) if found[1] else [found.span()]


TOKENIZERS: dict[str, Callable[[str], Iterator[tuple[int, int]]]] = {
    # Typeset apostrophes split as typed ones do.
    "spacy": lambda text: _spacy_spans(text.replace("’", "'"), _CHUNK),
    # spaCy's tokens as they are, which is what a model of allennlp-models has learnt from.
    "plain_spacy": lambda text: _spacy_spans(text, _PLAIN_CHUNK),
    # Numbers, runs of letters, 's, ruled lines, and each other character alone. It needs no time to start.
    "simple": lambda text: map(re.Match.span, _SIMPLE_TOKEN.finditer(text)),
    # The same, with Chinese in words.
    "chinese": _chinese_spans,
    "cloze": lambda text: map(re.Match.span, _CLOZE_TOKEN.finditer(text)),
}


@lru_cache(maxsize=1 << 17)
def _token_lengths(chunk: str) -> tuple[int, ...]:
    # spaCy would leave these whole, and it cannot encode a lone surrogate.
    if len(chunk) == 1 or (chunk.isascii() and chunk.isalpha() and chunk not in _spacy_tokenizer().rules):
        return (len(chunk),)
    return tuple(len(token) for token in _spacy_tokenizer()(chunk))


@cache
def _spacy_tokenizer() -> Any:
    # spaCy imports torch wherever it is installed, though its tokenizer has no use for it. None refuses the import.
    hidden = "torch" not in sys.modules
    if hidden:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        import spacy

        return spacy.blank("en").tokenizer
    finally:
        if hidden:
            del sys.modules["torch"]
