"""The tables among a column's lines of text, found by how their words line up."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from bidaf_plugin.documents.builder import MAX_COLUMNS
from bidaf_plugin.documents.characters import Hyphenation
from bidaf_plugin.documents.pages.layout import Fragment, Line, joined, line_pitch
from bidaf_plugin.documents.tables import Merged, Row

# Lines closer than this overlap, as those of cells that are centred in their row do.
_OVERLAPPING = 0.85
_LONGEST_HEADING = 40

_Columns = list[tuple[float, float]]


def lines_and_tables(lines: list[Line], page: int, hyphenation: Hyphenation) -> Iterator[Fragment | list[Row]]:
    """One column's lines of text and tables, from the top down."""
    first = 0
    while first < len(lines):
        stop, columns = _table_at(lines, first)
        if spanned := _under_spanning_headings(lines, first, page, hyphenation):
            stop, rows = spanned
            yield rows
        elif stop > first:
            yield _rows(lines[first:stop], columns, page, hyphenation)
        else:
            yield joined(lines[first])
        first = max(stop, first + 1)


def _under_spanning_headings(
    lines: list[Line], first: int, page: int, hyphenation: Hyphenation
) -> tuple[int, list[Row]] | None:
    """The stop and the rows of a table whose first line has headings that each stand over several columns."""
    if len(lines) < first + 3 or not all(map(_is_heading, lines[first])):
        return None
    # A heading for one column may be centred between the two lines.
    has_middle = line_pitch(*lines[first : first + 2]) < 1.1 > line_pitch(*lines[first + 1 : first + 3])
    below = first + 1 + has_middle
    if line_pitch(lines[first], lines[below]) > 3 or len(lines[below]) <= len(lines[first]):
        return None
    stop, columns = _table_at(lines, below)
    if stop < below + 2 or not all(map(_is_heading, lines[below])):
        return None
    rows = _rows(lines[below:stop], columns, page, hyphenation)
    lower, cells = rows[0].cells, list[str | Merged]([""] * len(columns))
    spanning = []
    for each in (each for line in lines[first:below] for each in line):
        column = min(range(len(columns)), key=lambda n: max(columns[n][0] - each.right, each.left - columns[n][1]))
        if (lower[column] and column) or cells[column]:
            spanning.append(each)
        else:
            cells[column] = each.text
    has_values = any(str(cell)[:2].strip("$€£ ")[:1].isdigit() for row in rows[1:3] for cell in row.cells)
    if not spanning or not has_values or len(lines[first]) + has_middle < 2:
        return None
    is_flush = all(any(abs(each.left - left) < 1 for left, _ in columns) for each in spanning)
    previous = None
    for column in (
        n
        for n in range(not cells[0] and bool(lower[0]) and spanning[0].left > columns[0][1], len(columns))
        if not cells[n]
    ):
        left, right = columns[column]
        over = [each for each in spanning if each.left < right][-1:] if is_flush else spanning
        heading = min(over, key=lambda each: abs(each.left + each.right - left - right), default=None)
        cells[column], previous = Merged.LEFT if heading is previous else heading.text if heading else "", heading
    if Merged.LEFT not in cells or not all(each.text in cells for each in spanning):
        return None
    return stop, [Row(cells, True, page=page), rows[0]._replace(is_header=True), *rows[1:]]


def _is_heading(fragment: Fragment) -> bool:
    text = fragment.text
    is_value = text[:2].strip("$€£ ")[:1].isdigit() and not (len(text) == 4 and text[:2] in ("19", "20"))
    return len(text) <= _LONGEST_HEADING and not (is_value or fragment.is_code or text.endswith(tuple(".,:。，：")))


def _names_a_group(lines: list[Line], index: int, columns: _Columns) -> bool:
    """Whether a line inside a table is one short text with a whole row below it, and no part of the cell above."""
    if len(lines[index]) > 1 or index + 1 == len(lines) or not _is_heading(only := lines[index][0]):
        return False
    above, below = lines[index - 1], lines[index + 1]
    if not len(below) == len(columns) == len(_merged(columns, below)) or only.size > 1.1 * below[0].size:
        return False
    before, after = line_pitch(above, lines[index]), line_pitch(lines[index], below)
    is_set_off = (only.is_bold and not below[0].is_bold) or (before > 1.45 and only.left < columns[0][1])
    return is_set_off and 0.9 * after < before < 1.3 * after + 0.1 and not all(each.is_bold for each in below)


def _table_at(lines: list[Line], first: int) -> tuple[int, _Columns]:
    """The line after the table that starts at `first`, and the table's columns. It is `first` if none starts there."""
    if not 1 < len(lines[first]) <= MAX_COLUMNS:
        return first, []
    columns, stop = _merged([], lines[first]), first + 1
    while stop < len(lines):
        line, pitch = lines[stop], line_pitch(lines[stop - 1], lines[stop])
        if pitch < 4 and _names_a_group(lines, stop, columns):
            stop += 1
            continue
        wider = _merged(columns, line)
        if len(wider) < len(columns):  # One cell may run into the next column, if the table goes on below it.
            below = [each for each in lines[stop + 1 : stop + 3] if len(each) == len(columns) > 2]
            if pitch > 1.5 or not any(len(_merged(columns, each)) == len(columns) for each in below):
                break
            wider = columns
        if pitch > 4 or not 1 < len(wider) <= MAX_COLUMNS:
            break
        if len(line) == 1 and pitch > _OVERLAPPING:  # It must be part of a cell.
            more_follows = any(len(each) > 1 for each in lines[stop + 1 : stop + 3])
            is_first_column = line[0].left < wider[0][1]
            if len(wider) > len(columns) or (pitch > 1.5 and (is_first_column or not more_follows)):
                break
        columns, stop = wider, stop + 1
    if all(each.is_code for line in lines[first:stop] for each in line):
        return first, []
    split = [line for line in lines[first:stop] if len(line) > 1]
    widest = max(one.gap(other) / one.size for line in split for one, other in pairwise(line))
    # Justified text has wide spaces too, but they do not line up.
    is_table = len(split) > 2 or widest > 2.5 or any(line[0].text.endswith((":", "：")) for line in split)
    return (stop, columns) if is_table and len(columns) > 1 else (first, [])


def _merged(columns: _Columns, line: Line) -> _Columns:
    merged: _Columns = []
    for left, right in sorted([*columns, *((each.left, each.right) for each in line)]):
        if merged and left < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    return merged


def _rows(lines: list[Line], columns: _Columns, page: int, hyphenation: Hyphenation) -> list[Row]:
    lefts = [left for left, _ in columns]
    bands: list[list[Line]] = []
    for line in lines:
        if bands and line_pitch(bands[-1][-1], line) < _OVERLAPPING:
            bands[-1].append(line)
        else:
            bands.append([line])
    pitches = [line_pitch(one[-1], other[0]) for one, other in pairwise(bands)]
    # Where rows are set further apart than the lines of a cell, the spacing tells them apart.
    tight = min(1.5, 1.12 * min([*pitches, *(line_pitch(band[0], band[2]) for band in bands if band[2:])], default=0))
    is_spaced = min(pitches, default=0) <= tight and sum(pitch > tight for pitch in pitches) > 1
    groups = {id(lines[n]) for n in range(1, len(lines)) if _names_a_group(lines, n, columns)}
    rows: list[tuple[list[Any], set[int]]] = []
    for band, pitch in zip(bands, [0.0, *pitches], strict=True):
        fragments = [each for line in band for each in line]
        places = [max(0, bisect_right(lefts, each.left) - 1) for each in fragments]
        if len(band) == 1 and id(band[0]) in groups:
            rows.append(([fragments[0].text, *[Merged.LEFT] * (len(columns) - 1)], set()))
            continue
        if not rows or rows[-1][0][-1] is Merged.LEFT:
            continues = False
        elif is_spaced:
            runs_on = all(each.text[0].islower() for each in fragments[1:]) or not rows[-1][0][0]
            continues = pitch <= tight and (len(set(places)) < len(columns) or runs_on)
        else:
            continues = pitch < 1.5 and (0 not in places or len(fragments) == 1)
        if not continues:
            rows.append(
                ([""] * len(columns), {place for place, each in zip(places, fragments, strict=True) if each.is_bold})
            )
        cells = rows[-1][0]
        for place, each in zip(places, fragments, strict=True):
            cells[place] = (hyphenation.join(cells[place], each.text) if cells[place] else "") + each.text
    return [Row(cells, strong=strong, page=page) for cells, strong in rows]
