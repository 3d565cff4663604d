"""SQuAD 1.1 and 2.0 files: `data` > `paragraphs` > `qas` > `answers`."""

import os
from collections.abc import Iterator
from typing import Any

from bidaf_plugin.corpora.example import Example, Label
from bidaf_plugin.corpora.files import expand, parse_json, read_text
from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.scoring import score_squad1, score_squad2

_KINDS: dict[type, str] = {list: "a list", str: "text"}


def read_squad(path: str | os.PathLike[str]) -> Iterator[Example]:
    for name in expand(path, (".json",)):
        document = parse_json(read_text(name), f"{name} (expected a SQuAD file, which is one JSON object)")
        records = list(_records(document, name))
        if not records:
            raise InputError(f"{name}: holds no questions")
        labels = [_labels(record, place) for _, record, place in records]
        # The two scorers differ on answers such as ".", so the whole file takes one of them.
        is_version_2 = str(document.get("version")).lstrip("vV").startswith("2") or not all(labels)
        scorer = score_squad2 if is_version_2 else score_squad1
        for number, (passage, record, place) in enumerate(records):
            question_id = record.get("id")
            if question_id is None:
                question_id = f"{os.path.basename(name)}#{number + 1}"
            elif not isinstance(question_id, str | int):
                raise InputError(f'{place}: "id" must be text or a whole number')
            yield Example(question_id, _get(record, "question", str, place), passage, labels[number], scorer, place)


def _records(document: Any, name: str) -> Iterator[tuple[str, Any, str]]:
    for a, article in enumerate(_get(document, "data", list, f"{name} (expected a SQuAD file)")):
        for p, paragraph in enumerate(_get(article, "paragraphs", list, f"{name}, data[{a}]")):
            place = f"{name}, data[{a}].paragraphs[{p}]"
            passage = _get(paragraph, "context", str, place)
            for q, record in enumerate(_get(paragraph, "qas", list, place)):
                yield passage, record, f"{place}.qas[{q}]"


def _labels(record: Any, place: str) -> tuple[Label, ...]:
    if isinstance(record, dict) and str(record.get("is_impossible")).lower() in ("true", "1"):
        return ()
    answers = _get(record, "answers", list, place)
    return tuple(_label(answer, f"{place}.answers[{number}]") for number, answer in enumerate(answers))


def _label(answer: Any, place: str) -> Label:
    text = _get(answer, "text", str, place)
    offset = answer.get("answer_start")
    if str(offset) in ("None", "", "nan"):  # Data frames write a missing number as NaN.
        return Label(text, None)
    try:
        return Label(text, int(float(offset)))  # Spreadsheets and data frames write 12 as "12" or 12.0.
    except (TypeError, ValueError, OverflowError):
        raise InputError(f'{place}: "answer_start" must be a number') from None


def _get(record: Any, key: str, kind: type, place: str) -> Any:
    if not isinstance(record, dict):
        raise InputError(f'{place}: must be an object with "{key}"')
    if key not in record:
        raise InputError(f'{place}: "{key}" is missing')
    if not isinstance(record[key], kind):
        raise InputError(f'{place}: "{key}" must be {_KINDS[kind]}')
    return record[key]
