"""One flat record a question, as JSON Lines, a list or Parquet: Hugging Face datasets, and this project's questions."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from bidaf_plugin.corpora.example import NOT_ANSWERED, Example, Label, TaskKind
from bidaf_plugin.corpora.fields import each_record, is_true, label, not_an_object, question_id, required, texts
from bidaf_plugin.corpora.formats.race import chosen
from bidaf_plugin.corpora.keys import (
    ID_KEYS,
    OFFSET_KEYS,
    QUESTION_KEYS,
    answer_key,
    by_plain_key,
    first_key,
    passage_key,
    plain_key,
)
from bidaf_plugin.corpora.source import BadRecord, Format, Source
from bidaf_plugin.errors import InputError
from bidaf_plugin.text.scoring import score_exact, span_scorer


def span_example(record: dict[str, Any], source: Source, place: str, number: int) -> Example:
    """`record` has plain keys."""
    given_id, question, passage = _basics(record, source, place, number)
    key = answer_key(record)
    answers, offsets = record.get(key or ""), record.get(first_key(record, OFFSET_KEYS) or "")
    impossible = is_true(record.get("is_impossible")) or str(record.get("answer_category")).upper() == "NOT_GIVEN"
    blank = answers is None or (isinstance(answers, str) and not answers.strip())
    labels = () if impossible or blank else tuple(_labels(answers, offsets, place))
    unlabelled = NOT_ANSWERED if blank and not impossible else None
    group = f"{source.name}, {record.get('title')}"
    return Example(given_id, question, passage, labels, span_scorer(passage, not labels), place, group, unlabelled)


def as_questions(source: Source) -> Iterator[tuple[str, dict[str, Any] | BadRecord]]:
    """Each record with its own settings, and the names that a question's JSON uses. Labels are not looked at."""
    for number, (place, record) in enumerate(source.records(), 1):
        if bad := not_an_object(record, place):
            yield place, bad
            continue
        record = by_plain_key(record)
        given_id = record.get(first_key(record, ID_KEYS) or "id")
        given_id = int(given_id) if isinstance(given_id, float) and given_id.is_integer() else given_id
        record["id"] = source.made_up_id(number) if given_id in (None, "") else given_id
        record["question"] = record.get(first_key(record, QUESTION_KEYS) or "question")
        if not record.keys() & {"passage", "context", "passages"}:
            record["passage"] = record.get(passage_key(record) or "passage")
        yield place, record


def _basics(record: dict[str, Any], source: Source, place: str, number: int) -> tuple[str | int, str, str]:
    given_id = question_id(record.get(first_key(record, ID_KEYS) or "id"), source.made_up_id(number), place)
    question = required(record, first_key(record, QUESTION_KEYS) or "question", str, place)
    if passage_key(record) is None and "passages" in record:
        return given_id, question, "\n\n".join(texts(record, "passages", place))
    return given_id, question, required(record, passage_key(record) or "context", str, place)


def _labels(answers: Any, offsets: Any, place: str) -> Iterator[Label]:
    """From a text, a list of texts, an object of parallel lists, or a list of objects."""
    if isinstance(answers, dict):
        answers, offsets = required(answers, "text", object, place), answers.get("answer_start", answers.get("start"))
    answers = answers if isinstance(answers, list) else [answers]
    offsets = offsets if isinstance(offsets, list) else [offsets] * (len(answers) == 1)
    if offsets and len(offsets) != len(answers):
        raise InputError(f"{place}: {len(answers)} answers, but {len(offsets)} offsets")
    for answer, offset in zip_longest(answers, offsets):
        yield from _labels(answer, None, place) if isinstance(answer, dict) else [label(answer, offset, place)]


def _matches(source: Source) -> bool:
    keys = set(map(plain_key, source.keys))
    return first_key(keys, QUESTION_KEYS) is not None and (passage_key(keys) is not None or "passages" in keys)


def _read_spans(source: Source) -> Iterator[Example | BadRecord]:
    return each_record(source.records(), lambda record, *where: span_example(by_plain_key(record), source, *where))


def _read_choices(source: Source) -> Iterator[Example | BadRecord]:
    def example(record: dict[str, Any], place: str, number: int) -> Example:
        record = by_plain_key(record)
        options = texts(record, "options", place)
        labels = chosen(record.get("answer", record.get("label")), options, place)
        unlabelled = None if labels else NOT_ANSWERED
        return Example(*_basics(record, source, place, number), labels, score_exact, place, "", unlabelled, options)

    return each_record(source.records(), example)


def _read_cloze(source: Source) -> Iterator[Example | BadRecord]:
    def example(record: dict[str, Any], place: str, number: int) -> Example:
        record = by_plain_key(record)
        answer = "" if record.get("answer") is None else required(record, "answer", str, place).strip()
        names = None if record.get("entities") is None else required(record, "entities", dict, place)
        labels, unlabelled = ((Label(answer, None),), None) if answer else ((), NOT_ANSWERED)
        return Example(*_basics(record, source, place, number), labels, score_exact, place, "", unlabelled, (), names)

    return each_record(source.records(), example)


def _is_cloze(source: Source) -> bool:
    return _matches(source) and any(by_plain_key(record).get("task") == "cloze" for record in source.first_records)


def _has_options(source: Source) -> bool:
    # A table of mixed questions gives `"options": null` to those that have none.
    return _matches(source) and any(by_plain_key(record).get("options") is not None for record in source.first_records)


_SUFFIXES = (".json", ".jsonl", ".parquet")
CHOICE_FORMAT = Format(
    "JSON Lines with options", TaskKind.CHOICE, _SUFFIXES, _has_options, _read_choices, 1, as_questions
)
CLOZE_FORMAT = Format(
    "JSON Lines from `bidaf cloze`", TaskKind.CLOZE, (".jsonl",), _is_cloze, _read_cloze, 1, as_questions
)
FORMAT = Format("JSON Lines", TaskKind.SPAN, _SUFFIXES, _matches, _read_spans, 2, as_questions)
