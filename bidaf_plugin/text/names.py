"""Names, codes and paths in a question or a text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from bidaf_plugin.text.stop_words import STOP_WORDS
from bidaf_plugin.text.terms import acronyms, plain
from bidaf_plugin.text.tokens import STEM_LETTERS

_LONGEST = 100
_BEFORE = re.compile(r"[A-Za-z0-9_./~$=:@-]*\Z")
_AFTER = re.compile(r"(?:[A-Za-z0-9_./~$=:@-]*[A-Za-z0-9_/])?(?:\(\))?")
# An option, a path, an address or an identifier. Words such as Paris-based, and/or and U.S. are none of these.
_TECHNICAL = re.compile(r"^--?[a-z]|^[.~]*/\w|^[.$][A-Za-z]|/.*/|\w[_=@]\w|[a-z]{2}\.[a-z]{2}|\(\)$")
_NAME = re.compile(r"[A-Za-z0-9À-ɏ]+(?:[-_.][0-9][A-Za-z0-9]*)*")
_RUN = re.compile(r"[0-9]+|[A-Za-zÀ-ɏ]+")
# A small number, or one with a unit or an ending, names nothing.
_QUANTITY = re.compile(r"\d\d?|\d+[a-z]{1,3}")
_SENTENCE_START = re.compile(r"(?:^|[.?!:])\W*\Z")
_NEXT_WORD = re.compile(r" ([A-Za-z]{3,}|\d+)")
_PAIRS = (("(", ")"), ("[", "]"), ("“", "”"), ("‘", "’"), ('"', '"'))


def whole_names(text: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened to the edges of such a name at either end, and to a bracket or quote that it leaves open.

    The model reads `--cache-from` or `read.csv()` as several tokens, and may start or end its answer inside one.
    """

    def name_at(position: int) -> tuple[int, int]:
        before = _BEFORE.search(text, max(0, position - _LONGEST), position)
        after = _AFTER.match(text, position, position + _LONGEST)
        assert before and after  # Both match an empty text.
        return (before.start(), after.end()) if _TECHNICAL.search(before[0] + after[0]) else (position, position)

    start, end = name_at(start)[0], name_at(end)[1]
    for opening, closing in _PAIRS:
        span = text[start:end]
        unclosed = span.count(opening) % 2 if opening == closing else span.count(opening) - span.count(closing)
        if unclosed > 0 and text.startswith(closing, end):
            end += 1
        elif (unclosed < 0 or (unclosed and opening == closing)) and text.endswith(opening, 0, start):
            start -= 1
    return start, end


class Name(NamedTuple):
    """Something that a question names: a code such as P-304, a number such as 2024, or a proper noun.

    `key` is what `name_keys` gives for a text that has it. `thing` is the word after it, as in "the Kestrel router".
    """

    kind: Literal["code", "number", "noun"]
    key: str
    thing: str = ""

    def has_rival_in(self, text: str) -> bool:
        """Whether the text calls such a thing by a name, which is another if it lacks this one."""
        before = (part.rpartition(" ")[2] for part in text.split(f" {self.thing}")[:-1]) if self.thing else ()
        return any(word[:1].isupper() and word.lower() not in STOP_WORDS for word in before)


@lru_cache(maxsize=256)
def names_in(question: str) -> tuple[Name, ...]:
    """A capital tells a proper noun only inside a sentence, and only if the question has other words without one."""
    question = plain(question)
    has_case = any(word.islower() and len(word) > 2 for word in question.split()) or not question.isascii()
    found = []
    for word in _NAME.finditer(question):
        text = word[0]
        if not text.isalpha():
            if not _QUANTITY.fullmatch(text):
                key = " ".join(_RUN.findall(text.lower()))
                found.append(Name("code" if any(map(str.isalpha, text)) else "number", f" {key} "))
        elif has_case and len(text) > 1 and not text.islower():
            if text.lower() in STOP_WORDS:
                found += [Name("noun", f" {each} ") for each in acronyms(text)]
            elif not (text[1:].islower() and question.isascii() and _SENTENCE_START.search(question, 0, word.start())):
                after = _NEXT_WORD.match(question, word.end())
                thing = after[1] if after and after[1].lower() not in STOP_WORDS else ""
                found.append(Name("noun", f" {text.lower().removesuffix('s')[:STEM_LETTERS]}", thing))
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=256)
def name_keys(text: str) -> str:
    """The text's runs of letters and of digits between spaces, so that P304, P-304 and p 304 are alike."""
    text = plain(text)
    return f" {' '.join([*_RUN.findall(text.lower()), *acronyms(text)])} "


def respelt(question: str, texts: Iterable[str]) -> str:
    """The question with each code as the texts write it. To a network, P304 and P-304 are different words."""
    if not any(name.kind == "code" for name in names_in(question)):
        return question
    text = "\n".join(texts)

    def as_written(word: re.Match[str]) -> str:
        runs = _RUN.findall(word[0])
        if len(runs) < 2 or not runs[0].isalpha() or word[0] in text:
            return word[0]
        found = re.search(rf"(?ai)(?<![a-z0-9]){'[-_ ]?'.join(runs)}(?![0-9])", text)
        return found[0] if found else word[0]

    return _NAME.sub(as_written, question)
