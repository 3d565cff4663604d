"""Any data file as the questions' JSON, to be answered."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from bidaf_plugin.corpora.example import Example
from bidaf_plugin.corpora.fields import question_id
from bidaf_plugin.corpora.formats import FORMATS, identify, read_each, read_source
from bidaf_plugin.corpora.formats.records import as_questions
from bidaf_plugin.corpora.keys import ID_KEYS, QUESTION_KEYS, first_key, passage_key, plain_key
from bidaf_plugin.corpora.sheet import find_header, read_rows
from bidaf_plugin.corpora.source import BadRecord, Source

# Only the first has an effect. The others are passed on so that they get a warning.
_FILTER_COLUMNS = ("within", "folder", "filter", "directory")


def read_questions(
    path: str | os.PathLike[str], skip: Callable[[str], bool] | None = None, needs_passages: bool = True
) -> Iterator[tuple[str, dict[str, Any] | BadRecord]]:
    """(place, question) for each record. The ids are those that scoring against the same file expects."""
    for item in read_each(path, _questions if needs_passages else _questions_for_an_index, skip):
        yield (str(path), item) if isinstance(item, BadRecord) else item


def _questions(source: Source) -> Iterator[tuple[str, dict[str, Any] | BadRecord]]:
    file_format = identify(source)
    if file_format.questions:
        yield from file_format.questions(source)
        return
    for example in read_source(source, file_format):
        yield (example.place, _question(example)) if isinstance(example, Example) else (source.name, example)


def _questions_for_an_index(source: Source) -> Iterator[tuple[str, dict[str, Any] | BadRecord]]:
    """A sheet or a JSON record may then leave its passage out."""
    if header := find_header(source) or find_header(source, needs_passage=False):
        for number, (place, row) in enumerate(read_rows(source, header), 1):
            if not isinstance(row, BadRecord):
                given_id = question_id(row.get(first_key(row, ID_KEYS) or "id"), source.made_up_id(number), place)
                question, passage = row[first_key(row, QUESTION_KEYS) or ""], row.get(passage_key(row) or "passage")
                filters = {key: row[key].strip() for key in _FILTER_COLUMNS if row.get(key, "").strip()}
                row = {"id": given_id, "question": question, "passage": passage} | filters
            yield place, row
    elif first_key(set(map(plain_key, source.keys)), QUESTION_KEYS) and not any(f.matches(source) for f in FORMATS):
        yield from as_questions(source)
    else:
        yield from _questions(source)


def _question(example: Example) -> dict[str, Any]:
    basics = {"id": example.id, "question": example.question, "passage": example.passage}
    return basics | {"options": example.options or None, "entities": example.entities}
