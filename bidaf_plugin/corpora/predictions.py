"""Prediction files: the official object of id to answer, records with an id and an answer, or CMRC 2017's lines."""

import io
from collections.abc import Iterable
from typing import Any

from bidaf_plugin.corpora.formats import chinese_cloze
from bidaf_plugin.corpora.keys import QUESTION_KEYS, by_plain_key, first_key
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import parse_json, read_text
from bidaf_plugin.limits import MAX_LINE_CHARACTERS

# This project's and transformers' name, that of Hugging Face's SQuAD metric, and allennlp-models'.
_ANSWER_KEYS = ("answer", "prediction_text", "best_span_str", "prediction")
_ID_KEYS = ("id", "qid", "question_id")


def read_predictions(name: str) -> dict[str, str]:
    """Answer text by question id. An error line leaves its question unanswered."""
    text = read_text(name)
    # Not splitlines(), which also splits at characters that JSON strings may hold.
    numbered = enumerate(io.StringIO(text, newline=None), 1)
    lines = [(f"{name}, line {number}", line) for number, line in numbered if line.strip()]
    if not lines:
        raise InputError(f"{name}: holds no predictions")
    if chinese_cloze.is_answer_line(lines[0][1]):
        return chinese_cloze.read_answer_lines(name)
    if _is_answer_line(lines[0][1]):
        return _by_id((place, parse_json(line.removeprefix("\ufeff"), place)) for place, line in lines)
    document = parse_json(text, name)
    if document == []:
        raise InputError(f"{name}: holds no predictions")
    if isinstance(document, list):
        return _by_id((f"{name}, [{number}]", record) for number, record in enumerate(document))
    return _official(document, name)


def read_cited_files(name: str) -> dict[str, str | None]:
    """The `file` of each answer of `bidaf predict`, by question id."""
    lines = enumerate(io.StringIO(read_text(name), newline=None), 1)
    records = [
        parse_json(line.removeprefix("\ufeff"), f"{name}, line {n}") for n, line in lines if _is_answer_line(line)
    ]
    return {str(each.get("id")): each.get("file") for each in records}


def _by_id(records: Iterable[tuple[str, Any]]) -> dict[str, str]:
    predictions: dict[str, str] = {}
    for place, record in records:
        record = by_plain_key(record) if isinstance(record, dict) else {}
        if record.get("error") is not None:  # A data frame gives the other rows a null here.
            continue
        answer = record.get(first_key(record, _ANSWER_KEYS) or "answer")
        if isinstance(answer, list):  # Simple Transformers lists its answers, best first.
            answer = answer[0] if answer else ""
        if not isinstance(answer, str):
            raise InputError(f'{place}: expected an object with "id" and "answer"')
        given_id = record.get(first_key(record, _ID_KEYS) or "id")
        if given_id is None:
            raise InputError(f'{place}: "id" is missing; give each question its id before predicting')
        given_id = int(given_id) if isinstance(given_id, float) and given_id.is_integer() else given_id
        if predictions.setdefault(str(given_id), answer) != answer:
            raise InputError(f"{place}: a second, different answer for the id {given_id!r}")
    return predictions


def holds_only_answers(name: str) -> bool:
    """Whether every line is one that `bidaf predict` writes, so that replacing the file loses no question."""
    try:
        with open(name, encoding="utf-8-sig") as file:  # The output is plain text, even under a name with `.gz`.
            lines = iter(lambda: file.readline(MAX_LINE_CHARACTERS), "")
            return all(_is_result(parse_json(line, name)) for line in lines if line.strip())
    except (OSError, ValueError):
        return False


def _is_result(record: Any) -> bool:
    if not isinstance(record, dict) or first_key(by_plain_key(record), QUESTION_KEYS):
        return False
    return record.keys() == {"id", "error"} or record.keys() >= {"id", "answer", "answers", "best_span_str"}


def _is_answer_line(line: str) -> bool:
    try:
        record = parse_json(line, "")
    except InputError:  # The first line of an indented object.
        return False
    return isinstance(record, dict) and first_key(by_plain_key(record), (*_ID_KEYS, *_ANSWER_KEYS, "error")) is not None


def _official(document: Any, name: str) -> dict[str, str]:
    expected = 'expected an object of id to answer text, or a list or JSON Lines with "id" and "answer"'
    if not isinstance(document, dict):
        raise InputError(f"{name}: {expected}")
    for question_id, answer in document.items():
        if not isinstance(answer, str):
            raise InputError(f"{name}: the value of {question_id!r} is not text; {expected}")
    return document
