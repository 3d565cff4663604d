"""The words of a question and a text, as search and ranking compare them.

SQLite's tokenizer would take a run of Chinese as one word. So each character becomes a word, and a question is searched
by its characters and its pairs of neighbouring characters.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from bidaf_plugin.text.folding import fold
from bidaf_plugin.text.stop_words import STOP_WORDS
from bidaf_plugin.text.tokens import STEM_LETTERS, UNSPACED

# A control character, which documents do not keep and the tokenizer takes for a space.
_GAP = "\x1f"
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_TERM = re.compile(rf"([{UNSPACED}]+)|[^\W_{UNSPACED}]+(?:[-_./:][^\W_{UNSPACED}]+)*")
_WORD = re.compile(rf"(?=\w)[{UNSPACED}]|[^\W_{UNSPACED}]+")
_PART = re.compile(r"[^\W_]+")
_LETTERS_OR_DIGITS = re.compile(r"\d+|[^\W\d_]+")
_AFTER_A_LETTER = re.compile(r"(?<=[A-Za-z])[₀-₉²³]+")
_CAPITALS = re.compile(r"\b[A-Z]{2,4}\b", re.ASCII)
_MAX_TERMS = 64


def indexed(text: str) -> str:
    """Folded, and with each Chinese character apart."""
    if text.isascii():
        return text
    text = plain(text.encode(errors="replace").decode())
    return _UNSPACED_RUN.sub(lambda run: _GAP + _GAP.join(run.group()) + _GAP, text)


def readable(stored: str) -> str:
    """Joins the characters that `indexed` put apart. They stay folded."""
    return stored.replace(_GAP, "")


def acronyms(text: str) -> list[str]:
    """A term of its own for each name that is spelt like a stop word, such as IT or WHO. Search ignores case."""
    return [f"{word.lower()}0" for word in dict.fromkeys(_CAPITALS.findall(text)) if word.lower() in STOP_WORDS]


def query(question: str) -> str:
    """Matches any of the question's words. Each is quoted, so nothing in a question is query syntax."""
    terms = list(dict.fromkeys(_terms(question)))
    telling = [term for term in terms if not STOP_WORDS.issuperset(term.split())]
    telling = ([] if question.isupper() else acronyms(question)) + telling
    return " OR ".join(f'"{term}"' for term in (telling or terms)[:_MAX_TERMS])


def words(text: str) -> list[str]:
    """Folded and in lower case. A Chinese character is a word."""
    return _WORD.findall(plain(text).lower())


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """The first letters of each word that is no stop word."""
    telling = (word for word in words(text) if word not in STOP_WORDS)
    return frozenset((word.removesuffix("s")[:STEM_LETTERS] if word.isalpha() else word) for word in telling)


def coverage(question: str, text: str) -> float:
    """The fraction of the question's stems that the text has."""
    return len(stems(question) & stems(text)) / max(1, len(stems(question)))


def plain(text: str) -> str:
    """As it is typed: CO₂ as CO2."""
    if text.isascii():
        return text
    return _AFTER_A_LETTER.sub(lambda digits: unicodedata.normalize("NFKC", digits[0]), fold(text))


def _terms(text: str) -> Iterator[str]:
    for term in _TERM.finditer(plain(text).lower()):
        parts = _PART.findall(term.group())
        if term.group(1):
            yield from (" ".join(pair) for run in parts for pair in pairwise(run))
            yield from "".join(parts)
            continue
        yield " ".join(parts)  # A name such as read.csv also counts as a phrase.
        yield from parts
        # P-304 is also written P304, and the other way round.
        if len(runs := _LETTERS_OR_DIGITS.findall(term.group())) == 2 and runs[0].isalpha() and runs[1].isdigit():
            yield from (" ".join(runs), "".join(runs))
