"""Splits sentences into words, and marks those that a cloze question may hide."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from bidaf_plugin.errors import InputError
from bidaf_plugin.text.folding import HAN_CHARACTER
from bidaf_plugin.text.tokens import tokenize

_OPENS_A_SENTENCE = re.compile(r"[\"“‘(:.]")


class Word(NamedTuple):
    text: str
    is_candidate: bool


Sentence = list[Word]


def english_names(sentences: Sequence[str]) -> list[Sentence]:
    """A run of capitalised words is one name, and "Marsh" stands for "Ida Marsh" if no other name ends so.

    A word that opens a sentence counts only if it is also capitalised elsewhere, or leads a longer name.
    """
    split = [tokenize(each).words() for each in sentences]
    lower = {word for words in split for word in words if word.islower()}
    inside = {word for words in split for n, word in enumerate(words) if not _opens(words, n)}

    def is_name(words: list[str], n: int) -> bool:
        if not words[n][:1].isupper() or words[n] == "I":
            return False
        leads_a_name = any(each[:1].isupper() for each in words[n + 1 : n + 2])
        return not _opens(words, n) or (words[n].lower() not in lower and (words[n] in inside or leads_a_name))

    def joined(words: list[str]) -> Iterator[Word]:
        for named, numbers in groupby(range(len(words)), lambda n: is_name(words, n)):
            run = [words[n] for n in numbers]
            yield from [Word(" ".join(run), True)] if named else (Word(each.lower(), False) for each in run)

    found = [list(joined(words)) for words in split]
    full_names = defaultdict(set)
    for word in (word for words in found for word in words if word.is_candidate and " " in word.text):
        full_names[word.text.rpartition(" ")[2]].add(word)
    aliases = {Word(last, True): names.pop() for last, names in full_names.items() if len(names) == 1}
    return [[aliases.get(word, word) for word in words] for words in found]


def chinese_nouns(sentences: Sequence[str]) -> list[Sentence]:
    """By jieba's parts of speech."""
    try:
        import jieba.posseg
    except ModuleNotFoundError:
        raise InputError("splitting Chinese into words needs jieba; run `pip install jieba`") from None
    jieba.setLogLevel(logging.WARNING)
    return [
        [
            Word(word, tag.startswith("n") and HAN_CHARACTER.match(word) is not None)
            for word, tag in jieba.posseg.cut(sentence)
            if word.strip()
        ]
        for sentence in sentences
    ]


def _opens(words: list[str], n: int) -> bool:
    return n == 0 or _OPENS_A_SENTENCE.fullmatch(words[n - 1]) is not None
