"""The rows of a CSV or TSV file, and the lists and objects that programs write into its cells."""

import ast
import csv
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from bidaf_plugin.corpora.keys import QUESTION_KEYS, answer_key, first_key, passage_key, plain_key
from bidaf_plugin.corpora.source import BadRecord, Source
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.delimited import are_quoted, numbered_rows, unquoted_lines
from bidaf_plugin.files.reading import read_lines

_SEPARATORS = ",\t;|"
_LONGEST_HEADER = 10_000
# A quoted text or a number, and any white space that alone parts it from the next, as in NumPy's ['a' 'b'].
_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|\d[\d.]*)(\s+(?=["'\d-]))?""")
_NUMPY_CALLS = ("array", "str_", "int32", "int64", "float64")


class Header(NamedTuple):
    """A sheet's header row. `names` are its cells as plain keys."""

    line: str
    separator: str
    names: list[str]


def find_header(source: Source, needs_passage: bool = True) -> Header | None:
    """The first line that names a question column and, if it is needed, a passage column. Titles may precede it."""
    for line in () if source.is_json else source.head:
        start = line[:_LONGEST_HEADER].replace("\0", "")  # Python 3.10's reader refuses that character.
        for separator in _SEPARATORS:
            cells = next(csv.reader([start], delimiter=separator, skipinitialspace=True), [])
            names = [plain_key(cell[:99]) for cell in cells]
            if first_key(names, QUESTION_KEYS) and (passage_key(names) or not needs_passage):
                # In a single column, a comma is part of the question.
                return Header(line, separator if names[1:] else "\t", names)
    return None


def read_rows(source: Source, found: Header) -> Iterator[tuple[str, dict[str, Any] | BadRecord]]:
    """(place, cells by column name) for each row that is neither blank nor a repeat of the header."""
    header, separator, names = found
    used = first_key(names, QUESTION_KEYS), passage_key(names), answer_key(names)
    if repeated := [name for name in used if name and names.count(name) > 1]:
        raise InputError(f"{source.name}: two columns are named {repeated[0]!r}; rename one")
    quoted = separator != "\t" or are_quoted(_cells(source, header, "\t", quoted=True), len(names))
    try:
        for line, cells in _cells(source, header, separator, quoted):
            place = f"{source.name}, line {line}"
            if _has_swallowed_a_question(cells, separator, names):
                cause = "a quote opens a cell that runs on over the next question; close the quote or remove it"
                yield place, BadRecord(f"{place}: {cause}")
            elif any(cell.strip() for cell in cells[len(names) :]):
                cause = f"{len(cells)} cells under {len(names)} columns; a cell that holds {separator!r} needs quotes"
                yield place, BadRecord(f"{place}: {cause}")
            elif any(cell.strip() for cell in cells) and list(map(plain_key, (cell[:99] for cell in cells))) != names:
                yield place, dict(zip(names, cells + [""] * len(names), strict=False))
    except csv.Error as error:
        cause = "a quote in that row is not closed or not doubled, so nothing from there on was read"
        yield source.name, BadRecord(f"{source.name}, {error}; {cause}")


def _cells(source: Source, header: str, separator: str, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header, with the number of its first line."""
    lines = read_lines(source.name)
    above = next(number for number, line in enumerate(lines, 1) if line.rstrip("\r\n") == header)
    yield from numbered_rows(lines, separator, quoted, f"{separator} " in header, above + 1)


def _has_swallowed_a_question(cells: list[str], separator: str, names: list[str]) -> bool:
    """Whether a row of several lines has a question in the question's column both on its first line and on another."""
    column = names.index(first_key(names, QUESTION_KEYS) or "")
    asks = [
        len(line) > column and len(line) >= min(2, len(names)) and line[column].rstrip('" ').endswith(("?", "？"))
        for line in unquoted_lines(cells, separator)
    ]
    return any(asks[1:]) and asks[0]


def cell_value(cell: str) -> Any:
    """The list or object in a cell, written as JSON or as Python or NumPy prints it. Otherwise the cell itself."""
    if not cell.lstrip().startswith(("[", "{")):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    # Python would join ['a' 'b'] into one text.
    with_commas = _ITEM.sub(lambda item: item[1] + ("," if item[2] else ""), cell.strip())
    with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of an unknown escape.
        return ast.literal_eval(_WithoutNumpy().visit(ast.parse(with_commas, mode="eval")))
    return cell


class _WithoutNumpy(ast.NodeTransformer):
    def visit_Call(self, call: ast.Call) -> ast.expr:
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        return self.visit(call.args[0]) if call.args and name in _NUMPY_CALLS else call
