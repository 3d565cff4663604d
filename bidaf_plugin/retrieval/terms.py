"""Text and questions as SQLite's full-text search takes them.

Its tokenizer would take a run of Chinese as one word. So each character becomes a word, and a question is searched by
its characters and its pairs of neighbouring characters.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from bidaf_plugin.text.folding import fold
from bidaf_plugin.text.stop_words import STOP_WORDS
from bidaf_plugin.text.tokens import UNSPACED

# A control character, which documents do not keep and the tokenizer takes for a space.
_GAP = "\x1f"
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_WORD = re.compile(rf"([{UNSPACED}]+)|[^\W_{UNSPACED}]+(?:[-_./:][^\W_{UNSPACED}]+)*")
_PART = re.compile(r"[^\W_]+")
_AFTER_A_LETTER = re.compile(r"(?<=[A-Za-z])[₀-₉²³]+")
_MAX_TERMS = 64


def indexed(text: str) -> str:
    """Folded, and with each Chinese character apart."""
    if text.isascii():
        return text
    text = _plain(text.encode(errors="replace").decode())
    return _UNSPACED_RUN.sub(lambda run: _GAP + _GAP.join(run.group()) + _GAP, text)


def readable(stored: str) -> str:
    """Joins the characters that `indexed` put apart. They stay folded."""
    return stored.replace(_GAP, "")


def query(question: str) -> str:
    """Matches any of the question's words. Each is quoted, so nothing in a question is query syntax."""
    return " OR ".join(f'"{term}"' for term in _search_terms(question))


def coverage(question: str, text: str) -> float:
    """The fraction of the question's search terms that the text has."""
    terms = _search_terms(question)
    return len(set(_terms(text)).intersection(terms)) / max(1, len(terms))


def _plain(text: str) -> str:
    """CO₂ is typed as CO2."""
    return _AFTER_A_LETTER.sub(lambda digits: unicodedata.normalize("NFKC", digits[0]), fold(text))


def _search_terms(question: str) -> list[str]:
    terms = list(dict.fromkeys(_terms(question)))
    return ([term for term in terms if not STOP_WORDS.issuperset(term.split())] or terms)[:_MAX_TERMS]


def _terms(text: str) -> Iterator[str]:
    for word in _WORD.finditer(_plain(text).lower()):
        parts = _PART.findall(word.group())
        if word.group(1):
            yield from (" ".join(pair) for run in parts for pair in pairwise(run))
            yield from "".join(parts)
        else:
            yield " ".join(parts)  # A name such as read.csv also counts as a phrase.
            yield from parts
