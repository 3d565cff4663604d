"""People Daily, Children's Fairy Tale and CMRC 2017: `N ||| sentence` lines, split into words, and then a query.

The query is `N ||| query ||| answer`. In CMRC 2017 it is `<qid_N> ||| query`, and a second file has the answers.
"""

import os
import re
from collections.abc import Iterator

from bidaf_plugin.corpora.example import NOT_ANSWERED, Example, Label, TaskKind
from bidaf_plugin.corpora.source import BadRecord, Format, Source
from bidaf_plugin.errors import InputError
from bidaf_plugin.text.scoring import score_exact
from bidaf_plugin.text.tokens import CHINESE_GAP

_LINE = re.compile(r"\s*(\d{1,9}|<qid_\w{1,30}>)\s*\|\|\|(.*)")


def _matches(source: Source) -> bool:
    return any((line := _LINE.match(first)) and line[1] == "1" for first in source.head[:1])


def _read(source: Source) -> Iterator[Example | BadRecord]:
    answer_file = _answer_file(source.name)
    answers = read_answer_lines(answer_file) if answer_file else None
    sentences: list[str] = []
    questions = 0
    for place, line in source.lines():
        parts = _LINE.match(line.removeprefix("\ufeff"))
        if not parts or (parts[1].isdigit() and int(parts[1]) != len(sentences) + 1):
            expected = f'"{len(sentences) + 1} ||| "' + (" or is the query of the lines above" if sentences else "")
            raise InputError(f"{place}: expected a line that starts with {expected}")
        text, is_query, answer = parts[2].partition("|||")
        text = " ".join(text.replace(CHINESE_GAP, f" {CHINESE_GAP} ").split())  # A few are joined to the next word.
        if parts[1].isdigit() and not is_query:
            sentences.append(text)
            continue

        questions += 1
        given_id = source.made_up_id(questions) if parts[1].isdigit() else parts[1]
        passage, sentences = " ".join(filter(None, sentences)), []
        if not passage:
            yield BadRecord(f"{place}: no sentences stand before this query", given_id)
        elif not is_query and answers is not None and given_id not in answers:
            yield BadRecord(f"{place}: {answer_file} has no line for {given_id}", given_id)
        else:
            answer = answer.strip() if is_query or answers is None else answers[given_id]
            reason = NOT_ANSWERED if is_query or answer_file else "no .answer file lies beside this one"
            labels, unlabelled = ((Label(answer, None),), None) if answer else ((), reason)
            yield Example(given_id, text, passage, labels, score_exact, place, "", unlabelled)
    if sentences:
        yield BadRecord(f"{place}: the file ends before the query of its last passage")


def is_answer_line(line: str) -> bool:
    """Whether the line is `<qid_N> ||| answer`."""
    parts = _LINE.match(line)
    return parts is not None and not parts[1].isdigit()


def read_answer_lines(name: str) -> dict[str, str]:
    """Answer by id, from CMRC 2017's gold answers or from predictions in the same layout."""
    answers: dict[str, str] = {}
    for place, line in Source(name).lines():
        if not is_answer_line(line):
            raise InputError(f'{place}: expected an id and an answer, as in "<qid_0> ||| 老虎"')
        given_id, answer = (part.strip() for part in line.split("|||", 1))
        if answers.setdefault(given_id, answer) != answer:
            raise InputError(f"{place}: a second, different answer for the id {given_id!r}")
    return answers


def _answer_file(name: str) -> str | None:
    stem, suffix = os.path.splitext(name.removesuffix(".gz"))
    names = (stem + each for each in (".answer", ".ANSWER", ".answer.gz") if suffix.lower() != ".answer")
    return next(filter(os.path.isfile, names), None)


FORMAT = Format(
    "PD&CFT or CMRC 2017", TaskKind.CLOZE, (".doc_query", ".auto", ".human"), _matches, _read, companion=_answer_file
)
