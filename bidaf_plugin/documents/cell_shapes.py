"""What kind of value a table's cells hold, and so whether a row is data or heads the rows below it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

LONGEST_LABEL = 40
_VALUE = re.compile(r"\W{0,3}\d")
_YEAR = re.compile(r"\b(?:1[89]|20)\d\d\b(?![.,]\d)")


def looks_like_header(cells: Sequence[str], below: Sequence[Sequence[str]] = ()) -> bool:
    """Whether an unmarked row holds column headings. With two columns it is more often a label and its value."""
    if len(cells) < 3 or any(cell.endswith((":", "：")) for cell in cells):
        return False
    are_labels = all(0 < len(cell) <= LONGEST_LABEL for cell in cells[1:])
    has_values = any(shape(cell) not in ("", "Y") for cell in cells[1:])
    return are_labels and not is_data(cells, below) and (not has_values or heads_values(cells, below))


def shape(cell: str) -> str:
    """'$9' for any price in dollars and 'Y' for a year. Empty for text that is no value."""
    if not _VALUE.match(cell):
        return ""
    return re.sub(r"[-−+]?\d[\d.,\s]*", "9", _YEAR.sub("Y", cell[:LONGEST_LABEL])).removesuffix("s")


def usual_shapes(rows: Sequence[Sequence[str]]) -> list[str]:
    """For each column. It is empty unless most of the column's texts are values."""
    counts = (Counter(map(shape, filter(None, column))) for column in zip_longest(*rows, fillvalue=""))
    return [max(filter(None, each), key=each.__getitem__) if 2 * each[""] < each.total() else "" for each in counts]


def is_data(cells: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Whether it has a value like those of the other rows."""
    return any(usual and shape(cell) == usual for cell, usual in zip(cells, usual_shapes(others), strict=False))


def heads_values(cells: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Whether it has text of another kind over every column of values, and there is such a column."""
    over = [cell for cell, usual in zip(cells, usual_shapes(others), strict=False) if usual]
    return any(over) and all(any(map(str.isalnum, cell)) for cell in over[1:]) and not is_data(cells, others)


def has_only_values(rows: Sequence[Sequence[str]]) -> bool:
    """Whether some column has a value in every row."""
    return any(all(map(shape, column)) for column in zip(*rows, strict=True))
