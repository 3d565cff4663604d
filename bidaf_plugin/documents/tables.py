"""What a table says: which rows are its title, its headings and its groups, and what each value belongs to."""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from bidaf_plugin.documents.cell_shapes import (
    LONGEST_LABEL,
    has_only_values,
    heads_values,
    is_data,
    looks_like_header,
    shape,
    usual_shapes,
)

# A heading is repeated in every row or answer below it, so a longer one is cut there.
LONGEST_HEADING = 200
# The `column` of the value that names a row's group.
GROUP = -1
_LONGEST_GROUP = 80
_ROWS_COMPARED = 20
_MOST_ROWS_ABOVE = 30
TOTAL = re.compile(r"(?i)(?:grand )?total|合计|总计")


class Merged(Enum):
    """A place that the cell to its left, or above it, also covers."""

    LEFT = "left"
    ABOVE = "above"


class Row(NamedTuple):
    """A row with one entry for each column. `is_header` if the file marks it so, and `strong` are its bold columns.

    It `is_apart` if an empty row or a page break comes before it.
    """

    cells: Sequence[str | Merged]
    is_header: bool = False
    strong: Collection[int] = ()
    line: int | None = None
    page: int | None = None
    is_apart: bool = False


class Value(NamedTuple):
    """A cell's text under its column's `heading`, which may be empty."""

    column: int
    heading: str
    text: str


class _Line(NamedTuple):
    """A row's `texts`, with merged cells written out, and the columns that have text of their `own`."""

    texts: list[str]
    own: list[int]
    row: Row

    @property
    def is_bold(self) -> bool:
        return all(column in self.row.strong for column in self.own)

    def merged(self, column: int) -> Merged | None:
        cell = self.row.cells[column] if column < len(self.row.cells) else ""
        return cell if isinstance(cell, Merged) else None


def statements(rows: Sequence[Row], has_header: bool = False) -> Iterator[tuple[Row, str | list[Value]]]:
    """Each data row's values, and the text of each title or note. `has_header` if the format usually has one."""
    lines = _written_out(rows)
    if pairs := _side_by_side(lines, has_header):
        yield from pairs
        return
    banners = _banners(lines)
    headers = _headers(lines, banners, has_header)
    top, stops = next(iter(headers), 0), dict(pairwise([*headers, len(lines)]))
    titles = {index for index in banners if index + 1 in headers or index < top}
    # One text above the headings is a title. If the headings come again under others, they all name groups.
    titles = titles if sum(index + 1 in headers for index in titles) < 2 else set()

    def is_total(index: int) -> bool:
        return index == len(lines) - 1 and bool(TOTAL.match(lines[index].texts[lines[index].own[0]]))

    headings: list[str] = []
    group, body = "", 0
    for index, line in enumerate(lines):
        if index in headers:
            body = index + headers[index]
            data = [lines[n] for n in range(body, stops[index]) if n not in banners]
            before, (headings, unseen) = headings, _headings(lines[index:body], data)
            group = group if headings == before or index - 1 in banners else ""
            yield from [(line.row, unseen)] if unseen else []
        elif index in banners:
            text, first = line.texts[line.own[0]], index + 1 + headers.get(index + 1, 0)
            has_rows = first < len(lines) and first not in banners and first not in headers and not is_total(first)
            group = text.rstrip(":：") if has_rows and index not in titles and len(text) <= _LONGEST_GROUP else ""
            yield from [] if group else [(line.row, text)]
        elif index >= body:
            yield line.row, [Value(GROUP, "", group)] * bool(group and not is_total(index)) + _values(line, headings)


def _written_out(rows: Sequence[Row]) -> list[_Line]:
    """Without empty rows and columns."""
    used = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell and isinstance(cell, str)})
    lines, above, is_apart = [], [""] * len(used), False
    for row in rows:
        if len(row.cells) != len(used) or (used and used[-1] >= len(used)):
            cells = [row.cells[column] if column < len(row.cells) else "" for column in used]
            row = row._replace(cells=cells, strong={new for new, old in enumerate(used) if old in row.strong})
        texts: list[str] = []
        for cell, upper in zip(row.cells, above, strict=True):
            texts.append(upper if cell is Merged.ABOVE else "".join(texts[-1:]) if cell is Merged.LEFT else cell)
        own = [column for column, cell in enumerate(row.cells) if cell and isinstance(cell, str)]
        if own:
            lines.append(_Line(texts, own, row._replace(is_apart=True) if is_apart else row))
        above, is_apart = texts, not own
    return lines


def _banners(lines: Sequence[_Line]) -> set[int]:
    """The rows that are one text for the whole width. A row whose other cells merely are empty is none."""
    single = {n for n, line in enumerate(lines) if line.texts[1:] and len(set(line.texts) - {""}) == len(line.own) == 1}
    full = [n for n in range(len(lines)) if n not in single]
    if not full:
        return set()
    are_names_bold = all(0 in lines[n].row.strong for n in full[1:] or full)
    starting = {n for n in single if lines[n].own == [0]}
    # Plain ones count if the table starts with one, and has others that also have rows below them.
    is_pattern = full[0] + 1 in starting and len(starting) > 1 and all(n + 1 not in single for n in starting)
    is_pattern = is_pattern and len(lines) - 1 not in starting and len(lines[0].texts) > 2

    def is_banner(n: int) -> bool:
        line = lines[n]
        if line.own != [0] and (line.row.is_header or len(line.texts) == 2):  # A heading beside an empty corner.
            return False
        if n < full[0] or (line.merged(len(line.texts) - 1) is Merged.LEFT and line.own == [0]):
            return True
        is_marked = (line.is_bold and not are_names_bold) or line.texts[0].endswith((":", "："))
        return n in starting and (
            is_marked or is_pattern or (line.row.is_apart and n + 1 not in single and is_title(n))
        )

    def is_title(n: int) -> bool:
        return n + 2 < len(lines) and heads_values(lines[n + 1].texts, [lines[n + 2].texts])

    return set(filter(is_banner, single))


def _headers(lines: Sequence[_Line], banners: set[int], has_header: bool) -> dict[int, int]:
    """The index of each header's first row, and how many rows it has. At least one row is left as data."""

    def near(start: int, step: int, stop: int) -> list[list[str]]:
        rows = []
        for n in range(start, stop, step)[:_ROWS_COMPARED]:
            rows += [lines[n].texts] * (n not in banners)
            if step > 0 and n + 1 < stop and rows and (lines[n + 1].row.is_apart or lines[n + 1].row.is_header):
                break
        return rows

    def height(first: int) -> int:
        stop = first + 1
        while stop + 1 < len(lines) and stop not in banners:
            is_marked = lines[stop].row.is_header and not lines[-1].row.is_header
            if not (is_marked or _subdivides(lines[stop - 1], lines[stop], near(stop + 1, 1, len(lines)))):
                break
            stop += 1
        return stop - first

    headers: dict[int, int] = {}
    widest = max((len(line.own) for line in lines[: 2 * _MOST_ROWS_ABOVE]), default=0)
    is_top, body, last = True, 0, None
    for index, line in enumerate(lines[:-1]):
        follows_gap = line.row.is_apart or index - 1 in banners
        is_repeat = last is not None and line.texts == last.texts
        if (
            index < body
            or index in banners
            or not (is_top or follows_gap or is_repeat or line.row.is_header or line.is_bold)
        ):
            continue
        below = near(index + 1, 1, len(lines))
        if is_top:
            is_narrow = 2 * len(line.own) <= widest and index < _MOST_ROWS_ABOVE and height(index) == 1
            if is_narrow and not line.row.is_header and line.own[0] == 0 and Merged.LEFT not in line.row.cells:
                continue  # Such as a sheet's "Printed, 2 May".
            is_likely = has_header or (line.is_bold and not all(each.is_bold for each in lines[index : index + 3]))
            is_likely = is_likely and not line.texts[0].endswith((":", "：")) and not is_data(line.texts, below)
            is_header = line.row.is_header or is_likely or height(index) > 1 or looks_like_header(line.texts, below)
        else:
            is_marked = line.row.is_header and not lines[-1].row.is_header
            is_new = len(line.own) > 1 and not any(map(shape, line.texts[1:])) and heads_values(line.texts, below)
            is_styled_alike = line.is_bold and follows_gap and not any(map(shape, line.texts))
            is_header = is_marked or is_repeat or is_styled_alike or (is_new and (follows_gap or line.is_bold))
        if is_header:
            headers[index], last = height(index), line
            body = index + headers[index]
        is_top = False
    return headers


def _subdivides(upper: _Line, lower: _Line, below: Sequence[Sequence[str]]) -> bool:
    """Whether `lower` has headings for the parts of a heading in `upper` that spans columns."""
    shapes = usual_shapes(below)
    if shapes and all(n and shapes[n] and len(lower.texts[n]) < 12 and not shape(lower.texts[n]) for n in lower.own):
        return True  # A row of units.
    is_merged = any(upper.merged(column) is Merged.LEFT and upper.texts[column] for column in lower.own)
    # A format without merged cells leaves them empty.
    has_gaps = any(not upper.texts[column] and column > upper.own[0] for column in lower.own)
    if is_data(lower.texts, below) or not (is_merged or (has_gaps and heads_values(lower.texts, below))):
        return False
    next_is_free = {n for n in upper.own if n + 1 < len(upper.texts) and n + 1 not in upper.own}
    alone = [column for column in upper.own if column not in next_is_free]
    return lower.is_bold or not set(alone) & set(lower.own) or heads_values(lower.texts, below)


def _headings(header: Sequence[_Line], body: Sequence[_Line]) -> tuple[list[str], str]:
    """Each column's, and those that no row would show whole, because they are long or their column is empty."""
    rows = [list(line.texts) for line in header]
    for upper, line, lower in zip(rows, header, header[1:], strict=False):
        if Merged.LEFT not in line.row.cells:
            for column in lower.own:
                if column - 1 in lower.own and not upper[column]:
                    upper[column] = upper[column - 1]
    whole = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*rows, strict=True)]
    filled = {column for line in body for column in line.own}
    unseen = [each for n, each in enumerate(whole) if each and (n not in filled or len(each) > LONGEST_HEADING)]
    return [each[:LONGEST_HEADING].rstrip(":：") for each in whole], ", ".join(dict.fromkeys(unseen))


def _values(line: _Line, headings: Sequence[str]) -> list[Value]:
    values: list[Value] = []
    for column, text in enumerate(line.texts):
        heading = headings[column] if headings else ""
        if text and not (line.merged(column) and values and values[-1][1:] == (heading, text)):
            values.append(Value(column, heading, text))
    return values


def _side_by_side(lines: Sequence[_Line], has_header: bool) -> list[tuple[Row, str | list[Value]]]:
    """If the columns are labels and values in turn, as in a form: each pair as a row, one block after the other."""
    width = len(lines[0].texts) if lines else 0
    if width < 4 or width % 2:
        return []
    labels = range(0, width, 2)
    has_titles = len(lines) > 2 and lines[0].own == list(labels)
    below = [line.texts for line in lines[2 : 2 + _ROWS_COMPARED]]
    if has_titles and below[1:] and heads_values(lines[1].texts, below) and has_only_values(below):
        return []  # Two rows of headings.
    body = lines[has_titles:]
    rows = [line for line in body if len(line.own) > 1]
    names = [line.texts[column] for line in rows for column in labels if line.texts[column]]
    if not names or any(len(name) > LONGEST_LABEL or shape(name) for name in names):
        return []
    is_marked = all(name.endswith((":", "：")) for name in names) or all(
        set(line.own) & set(line.row.strong) == set(line.own) & set(labels) for line in rows
    )
    # In a form, a column of values has names in some rows and numbers in others.
    kinds = [{any(map(str.isdigit, line.texts[n + 1])) for line in rows[1:] if line.texts[n + 1]} for n in labels]
    is_mixed = kinds.count({True, False}) == len(labels) and not (
        has_header or body[0].row.is_header or body[0].is_bold
    )
    if not (is_marked or ((has_titles or is_mixed) and len(set(names)) > len(rows))):
        return []
    return [
        (line.row, [Value(GROUP, "", lines[0].texts[left])] * has_titles + pair)
        for left in labels
        for line in body
        if (pair := [Value(column, "", line.texts[column]) for column in (left, left + 1) if column in line.own])
    ]
