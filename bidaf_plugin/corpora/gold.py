"""Gold answers for `bidaf score` and `bidaf check`: any data file, or questions for an index, without passages."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bidaf_plugin.corpora.example import Example, TaskKind
from bidaf_plugin.corpora.fields import each_record, merged
from bidaf_plugin.corpora.formats import FORMATS, data_files, identify, read_source
from bidaf_plugin.corpora.formats.records import span_example
from bidaf_plugin.corpora.keys import QUESTION_KEYS, answer_key, by_plain_key, first_key, plain_key
from bidaf_plugin.corpora.sheet import cell_value, find_header, read_rows
from bidaf_plugin.corpora.source import BadRecord, Format, Source
from bidaf_plugin.errors import InputError
from bidaf_plugin.text.scoring import span_scorer

_FILE_KEYS = ("file", "files", "file_name", "filename", "文件")


def read_gold(path: str | os.PathLike[str]) -> Iterator[Example]:
    """As `read_examples`."""
    for source in map(Source, data_files(path)):
        for example in read_source(source, identify_gold(source)):
            if isinstance(example, BadRecord):
                raise InputError(example.message)
            yield example


def identify_gold(source: Source) -> Format:
    """As `identify`."""
    return FOR_AN_INDEX if not any(each.matches(source) for each in FORMATS) and _matches(source) else identify(source)


def is_gold_file(cited: str | None, files: tuple[str, ...]) -> bool:
    """Whether the cited path ends with one of the gold ones, or the other way round. Letter case does not count."""
    own, *golds = (
        os.path.normpath("/" + each.replace("\\", "/").casefold().lstrip("/")) for each in (cited or "", *files)
    )
    return bool(cited) and any(own.endswith(each) or each.endswith(own) for each in golds)


def _matches(source: Source) -> bool:
    return bool(find_header(source, needs_passage=False) or first_key(set(map(plain_key, source.keys)), QUESTION_KEYS))


def _read(source: Source) -> Iterator[Example | BadRecord]:
    header = find_header(source, needs_passage=False)

    def example(record: dict[str, Any], place: str, number: int) -> Example:
        record = by_plain_key(record)
        if header and (key := answer_key(record)) == "answers":
            record[key] = cell_value(record[key])
        files = record.get(first_key(record, _FILE_KEYS) or "file") or []
        files = cell_value(files) if isinstance(files, str) else files
        names = map(str, files) if isinstance(files, list) else re.split(r"[;|\n]", str(files))
        found = span_example(record | {"context": ""}, source, place, number)
        scorer = span_scorer(" ".join([found.question, *(each.text for each in found.labels)]), not found.labels)
        return replace(found, scorer=scorer, files=tuple(filter(None, map(str.strip, names))))

    return merged(each_record(read_rows(source, header) if header else source.records(), example))


FOR_AN_INDEX = Format("questions for an index", TaskKind.SPAN, (), _matches, _read)
