"""Splits Chinese into the words for which the Chinese reader's transformer has pieces.

`chinese_words.txt` has each word's log-probability, and `recipes.chinese_base` wrote it. Stored models were trained
on these words, so the list must never change.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tokenizers import Tokenizer, models

from bidaf_plugin.text.folding import fold

WORDS_PATH = Path(__file__).with_name("chinese_words.txt")


def word_lengths(characters: str) -> Iterator[int]:
    """Of the likeliest split of a run of Han characters, in either script. An unknown character stands alone."""
    encoding = _splitter().encode(fold(characters))
    for number, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
        yield from [end - start] if number else [1] * (end - start)


@cache
def _splitter() -> Tokenizer:
    lines = map(str.split, WORDS_PATH.read_text(encoding="utf-8").splitlines())
    return Tokenizer(models.Unigram([("<unk>", 0.0), *((word, float(score)) for word, score in lines)], 0))
