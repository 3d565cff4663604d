"""Mends a question's typos by the text that it is asked of. A misspelt word falls into pieces that mean nothing."""

import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache
from string import ascii_lowercase

from bidaf_plugin.readers.hugging_face.cross_encoder import RERANKER_PATHS
from bidaf_plugin.text.languages import ENGLISH

# Not a name, a short word or a part of an identifier, any of which may differ from another by one letter.
_WORD = re.compile(r"(?<!\S)[a-z]{5,20}(?=[?!,.]?(?:\s|$))")


def mended(question: str, texts: Sequence[str]) -> str:
    """Replaces a word that neither English nor the texts have, if one slip makes it of a word that both have."""

    def starts_a_word(word: str) -> bool:
        return any(re.search(rf"(?i)\b{word}", text) for text in texts)

    def mend(found: re.Match[str]) -> str:
        known, word = _common_words(), found[0]
        if word in known or starts_a_word(word):
            return word
        meant = {each for each in _slips_undone(word) if each in known and starts_a_word(each)}
        return meant.pop() if len(meant) == 1 else word

    return _WORD.sub(mend, question)


def _slips_undone(word: str) -> Iterator[str]:
    """Two letters swapped, one doubled or one dropped, after the first."""
    for at in range(1, len(word)):
        before, after = word[:at], word[at:]
        yield before + after[1:2] + after[0] + after[2:]
        if before[-1] == after[0]:
            yield before + after[1:]
        yield from (before + letter + after for letter in ascii_lowercase)


@cache
def _common_words() -> frozenset[str]:
    """The English reranker's vocabulary, which has some 20,000 whole words."""
    with zipfile.ZipFile(RERANKER_PATHS[ENGLISH]) as file:
        return frozenset(json.loads(file.read("tokenizer.json"))["model"]["vocab"])
