"""Label Studio's exports. JSON has tasks with `data` and `annotations`; JSON-MIN and CSV have a row an annotation."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from bidaf_plugin.corpora.example import Example, Label, TaskKind
from bidaf_plugin.corpora.fields import each_record, label, merged, passage_text, question_id, required
from bidaf_plugin.corpora.highlights import highlighted, names_an_answer
from bidaf_plugin.corpora.keys import QUESTION_KEYS, by_plain_key, first_key, passage_key
from bidaf_plugin.corpora.sheet import cell_value, find_header, read_rows
from bidaf_plugin.corpora.source import BadRecord, Format, Source
from bidaf_plugin.errors import InputError
from bidaf_plugin.text.scoring import span_scorer

_ROW_KEYS = {"annotator", "annotation_id", "lead_time"}
_BOOKKEEPING = _ROW_KEYS | {"id", "created_at", "updated_at", "agreement", "history", "ground_truth", ""}
# A web or storage address, or a file that Label Studio itself serves.
_LINK = re.compile(r"\s*([a-z][a-z\d+.-]{1,20}://\S+|(s3|gs|azure-blob)://.+|/(data|tasks|static)/.+|upload/\S+)\s*")
_HOLDS_RESULTS = re.compile(r'\[?\{"|\["')
_NO_ANNOTATION = "the task has no annotation"


class _Result(NamedTuple):
    """What an annotator entered in the field `name`: a span's object, a TextArea's object or anything else."""

    name: Any
    value: Any

    @property
    def is_span(self) -> bool:
        # A TextArea that comments on a span repeats the span's offsets, with a list as its text.
        return isinstance(self.value, dict) and "start" in self.value and not isinstance(self.value.get("text"), list)

    @property
    def has_answer_label(self) -> bool:
        return self.is_span and isinstance(names := self.value.get("labels"), list) and names_an_answer(names)


class _Task(NamedTuple):
    """`unlabelled` says why the task has no annotation to read."""

    id: Any
    data: dict[str, Any]
    results: list[_Result]
    unlabelled: str | None


def _read_json(source: Source) -> Iterator[Example | BadRecord]:
    return _examples(source, list(source.records()), _task)


def _read_rows(source: Source) -> Iterator[Example | BadRecord]:
    header = find_header(source)
    rows = list(read_rows(source, header) if header else source.records())
    fields = [by_plain_key(row) if isinstance(row, dict) else {} for _, row in rows]
    settled = {str(each["id"]) for each in fields if each.get("id") not in (None, "") and _is_ground_truth(each)}
    kept = [
        row
        for row, each in zip(rows, fields, strict=True)
        if str(each.get("id")) not in settled or _is_ground_truth(each)
    ]
    return merged(_examples(source, kept, _row))


def _task(record: dict[str, Any], place: str) -> _Task:
    data = by_plain_key(required(record, "data", dict, place))
    key = first_key(record, ("annotations", "completions"))  # The second is from before version 1.
    annotations = required(record, key, list, place) if key else []
    done = [each for each in annotations if not (isinstance(each, dict) and _is_cancelled(each))]
    done = [each for each in done if isinstance(each, dict) and _is_ground_truth(each)] or done
    results = [_result(result) for each in done for result in required(each, "result", list, f"{place}.{key}")]
    unlabelled = None if done else "every annotation was cancelled" if annotations else _NO_ANNOTATION
    return _Task(record.get("id"), data, results, unlabelled)


def _is_cancelled(annotation: dict[str, Any]) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _is_ground_truth(annotation: dict[str, Any]) -> bool:
    """Such an annotation overrules its task's others. In CSV the flag is text."""
    return str(annotation.get("ground_truth")).lower() in ("true", "1")


def _result(entry: Any) -> _Result:
    entry = entry if isinstance(entry, dict) else {}
    result = _Result(entry.get("from_name"), entry.get("value"))
    return result._replace(value=None) if result.is_span and entry.get("to_name") in QUESTION_KEYS else result


def _row(record: dict[str, Any], place: str) -> _Task:
    """A row does not say which fields were imported. Its spans count as entered or, with none, its other fields."""
    row = by_plain_key(record)
    # In CSV, imported data makes way for a field of the same name, and is `_data_text`.
    data = row | {key: row[f"data_{key}"] for key in row if f"data_{key}" in row}
    shown = [key for key in (first_key(row, QUESTION_KEYS), passage_key(row)) if key]
    skipped = _BOOKKEEPING | {f"data_{key}" if f"data_{key}" in row else key for key in shown}
    results = []
    for name, value in row.items():
        if name not in skipped and value not in (None, ""):
            is_text = not isinstance(value, str) or not _HOLDS_RESULTS.match(value)
            value = value if is_text else cell_value(value)
            if not is_text and isinstance(value, str):
                raise InputError(f"{place}: {name!r} is not valid JSON; was the cell cut short?")
            for each in value if isinstance(value, list) else [value]:
                results.append(_Result(name, each if isinstance(each, dict) else {"text": [each]}))
    results = [each for each in results if each.is_span] or results
    unlabelled = _NO_ANNOTATION if row.get("annotation_id") in (None, "") else None
    return _Task(row.get("id"), data, [] if unlabelled else results, unlabelled)


def _examples(
    source: Source, records: list[tuple[str, Any]], read_task: Callable[[dict[str, Any], str], _Task]
) -> Iterator[Example | BadRecord]:
    # A project with a label such as Answer uses its other labels for something else.
    has_answer_label = False
    for place, record in records:
        with suppress(InputError):  # Reported below.
            if isinstance(record, dict) and any(each.has_answer_label for each in read_task(record, place).results):
                has_answer_label = True
                break

    def example(record: dict[str, Any], place: str, number: int) -> Example:
        task = read_task(record, place)
        key = passage_key(task.data) or _link_key(task.data) or "text"
        _refuse_link(task.data, key, place)
        passage = passage_text(task.data, key, place)
        key = first_key(task.data, QUESTION_KEYS) or "question"
        _refuse_link(task.data, key, place)
        question = required(task.data, key, str, place)
        results = [each for each in task.results if each.has_answer_label or not (each.is_span and has_answer_label)]
        labels = tuple(each for result in results for each in _labels(result, passage, question, place))
        unlabelled = task.unlabelled
        if task.results and not labels:
            name = str(task.results[0].name)[:40]
            unlabelled = f"its annotations mark no answer, and the field {name!r} is not read as one"
        given_id = question_id(task.id, source.made_up_id(number), place)
        scorer = span_scorer(passage, not labels)
        return Example(given_id, question, passage, labels, scorer, place, source.name, unlabelled)

    return each_record(records, example)


def _link_key(data: dict[str, Any]) -> str | None:
    return next((key for key, value in data.items() if isinstance(value, str) and _LINK.fullmatch(value)), None)


def _refuse_link(data: dict[str, Any], key: str, place: str) -> None:
    if _LINK.fullmatch(required(data, key, str, place)):
        cause = f'"{key}" is a link (valueType="url"), and the export does not hold the text behind it'
        raise InputError(f'{place}: {cause}; put the text in its place, under "{key if passage_key(data) else "text"}"')


def _labels(result: _Result, passage: str, question: str, place: str) -> list[Label]:
    name, value = result
    if not result.is_span:
        is_typed = isinstance(value, dict) and isinstance(value.get("text"), list) and names_an_answer([name])
        return [label(text, None, place) for text in value["text"]] if is_typed else []
    if "startOffset" in value:  # HyperText counts within an HTML element.
        return [label(value.get("text"), None, place)]
    found = highlighted(passage, value["start"], value.get("end"), value.get("text"), place, in_utf16=False)
    # A row does not say which text a span was marked in.
    in_question, in_passage = (text.startswith(found.text, found.offset) for text in (question, passage))
    return [] if found.offset is not None and in_question and not in_passage else [found]


def _is_json(source: Source) -> bool:
    has_data = any(isinstance(record.get("data"), dict) for record in source.first_records)
    return has_data and (isinstance(source.document, list) or bool(source.keys & {"annotations", "completions"}))


def _is_csv(source: Source) -> bool:
    return (header := find_header(source)) is not None and _ROW_KEYS.issubset(header.names)


FORMAT = Format("Label Studio JSON", TaskKind.SPAN, (".json",), _is_json, _read_json)
MIN_FORMAT = Format(
    "Label Studio JSON-MIN", TaskKind.SPAN, (".json",), lambda source: source.keys >= _ROW_KEYS, _read_rows
)
CSV_FORMAT = Format("Label Studio CSV", TaskKind.SPAN, (".csv", ".tsv"), _is_csv, _read_rows, loose=4)
