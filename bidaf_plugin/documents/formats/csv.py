"""CSV and TSV files as tables."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from bidaf_plugin.documents.builder import MAX_CELLS, DocumentBuilder
from bidaf_plugin.documents.characters import flowed
from bidaf_plugin.documents.document import Document, DocumentFormat, File
from bidaf_plugin.documents.tables import Row
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.delimited import Rows, are_quoted, numbered_rows
from bidaf_plugin.limits import check_limit

_SEPARATORS = "\t;,|"
# Excel's way to name the separator.
_DECLARED = re.compile(r'"?sep=(.)"?\r?\n')
_ROWS_TRIED = 100


def _read(file: File) -> Document:
    source, builder = file.text(), DocumentBuilder(file.name)
    declared = _DECLARED.match(source)
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda each: _usual_width(source, each)[1])
    check_limit(f"{file.name}: has", source.count(separator), "separators", 4 * MAX_CELLS)
    width, rows, widest = _usual_width(source, separator)[0], [], 0
    quoted = (separator != "\t" and width > 1) or are_quoted(_rows(source, separator), width)
    try:
        for line, cells in islice(_rows(source, separator, quoted), bool(declared), None):
            builder.count_row(len(cells))
            if widest and any(cells[widest:]):  # Its values would stand under the wrong headings.
                cause = f"{len(cells)} cells under {widest} columns; a cell that holds {separator!r} needs quotes"
                raise InputError(f"{file.name}, line {line}: {cause}")
            widest = widest or len(cells) * (len(cells) >= width > 1 and 2 * sum(map(bool, cells)) > width)
            rows.append(Row(list(map(flowed, cells)), line=line))
    except csv.Error as error:
        raise InputError(f"{file.name}, {error}; a quote in that row is not closed or not doubled") from None
    builder.add_table(rows, has_header=width > 1)
    return builder.build(source)


def _rows(source: str, separator: str, quoted: bool = True) -> Rows:
    return numbered_rows(io.StringIO(source, newline=""), separator, quoted, skips_spaces=True)


def _usual_width(source: str, separator: str) -> tuple[int, int]:
    """The commonest number of cells above one in the first rows, and how many have it. csv.Sniffer fails on a title."""
    widths: Counter[int] = Counter({1: 0})
    with suppress(csv.Error):
        for _, cells in islice(_rows(source[:1_000_000], separator, separator != "\t"), _ROWS_TRIED):
            widths[len(cells)] += len(cells) > 1
    return widths.most_common(1)[0]


CSV = DocumentFormat("CSV", (".csv", ".tsv"), _read)
