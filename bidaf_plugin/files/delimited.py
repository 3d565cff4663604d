"""The rows of CSV and TSV text."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import Any

from bidaf_plugin.limits import MAX_PASSAGE_CHARACTERS

Rows = Iterator[tuple[int, list[str]]]


def numbered_rows(lines: Iterable[str], separator: str, quoted: bool, skips_spaces: bool, first_line: int = 1) -> Rows:
    """Each row with the number of its first line. A csv.Error names that line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_PASSAGE_CHARACTERS))
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=skips_spaces)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise csv.Error(f"line {line}: {error}") from None


def are_quoted(rows_between_tabs: Rows, columns: int) -> bool:
    """Spreadsheets quote cells between tabs. Other programs do not, and a quote is then part of the text.

    That shows when the quotes are unbalanced, or would join lines that are each a whole row.
    """
    try:
        by_row = (unquoted_lines(cells, "\t") for _, cells in rows_between_tabs)
        return not any(columns > 1 and lines[1:] and all(len(each) == columns for each in lines) for lines in by_row)
    except csv.Error:
        return False


def unquoted_lines(cells: list[str], separator: str) -> list[list[str]]:
    """The rows that these cells would be without their quotes."""
    if not any("\n" in cell or "\r" in cell for cell in cells):
        return [cells]
    return [line.split(separator) for line in re.split(r"[\r\n]+", separator.join(cells)) if line.strip()]
