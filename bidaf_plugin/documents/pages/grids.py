"""The tables among a column's lines of text, found by how their words line up."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from bidaf_plugin.documents.builder import MAX_COLUMNS
from bidaf_plugin.documents.characters import Hyphenation
from bidaf_plugin.documents.pages.layout import Fragment, Line, Page, Rule, joined, line_pitch
from bidaf_plugin.documents.tables import TOTAL, Merged, Row

# Lines closer than this overlap, as those of cells that are centred in their row do.
_OVERLAPPING = 0.85
_LONGEST_HEADING = 40
# A number with its sign or unit. It never wraps, so two in a column are in two rows.
_VALUE = re.compile(r"\W{0,2}\d[\d.,:/ -]*\S{0,3}")

_Columns = list[tuple[float, float]]
# Fragments with their columns.
_Placed = list[tuple[int, Fragment]]
# A row, and the columns in which the cell above reaches into it.
_Cells = tuple[_Placed, set[int]]


def lines_and_tables(lines: list[Line], page: Page, hyphenation: Hyphenation) -> Iterator[Fragment | list[Row]]:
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
    lines: list[Line], first: int, page: Page, hyphenation: Hyphenation
) -> tuple[int, list[Row]] | None:
    """The stop and the rows of a table whose first line has headings that each stand over several columns."""
    if len(lines) < first + 3 or not all(map(_is_heading, lines[first])):
        return None
    # A heading for one column may be centred between the two lines.
    has_middle = line_pitch(*lines[first : first + 2]) < 1.1 > line_pitch(*lines[first + 1 : first + 3])
    below = first + 1 + has_middle
    if line_pitch(lines[first], lines[below]) > 3 or len(lines[below]) < 2:
        return None
    stop, columns = _table_at(lines, below)
    if stop < below + 2 or len(columns) <= len(lines[first]) or not all(map(_is_heading, lines[below])):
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
    has_values = any(_VALUE.fullmatch(str(cell)) for row in rows[1:4] for cell in row.cells)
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
    return stop, [Row(cells, True, page=page.number), rows[0]._replace(is_header=True), *rows[1:]]


def _is_heading(fragment: Fragment) -> bool:
    text = fragment.text
    is_value = _VALUE.fullmatch(text) and not re.fullmatch(r"(?:19|20)\d\d", text)
    return len(text) <= _LONGEST_HEADING and not (is_value or fragment.is_code or text.endswith(tuple(".,:。，：")))


def _names_a_group(lines: list[Line], index: int, columns: _Columns) -> bool:
    """Whether a line inside a table is one short text with a whole row below it, and no part of the cell above."""
    if len(lines[index]) > 1 or index + 1 == len(lines) or not _is_heading(only := lines[index][0]):
        return False
    above, below = lines[index - 1], lines[index + 1]
    if not len(columns) <= len(below) == len(_merged(columns, below)) or only.size > 1.1 * below[0].size:
        return False
    before, after = line_pitch(above, lines[index]), line_pitch(lines[index], below)
    # A cell goes on in another line only if its first is full.
    first_word = (only.right - only.left) * len(only.text.partition(" ")[0]) / len(only.text)
    has_room = above[0].left >= below[1].left - 1 or above[0].right + first_word + 2 * only.size < below[1].left
    is_first = (
        only.left < below[0].right and not only.text[0].islower() and any(_VALUE.fullmatch(each.text) for each in below)
    )
    is_set_off = (
        (only.is_bold and not below[0].is_bold)
        or (only.left < below[0].right and before > 1.45)
        or (is_first and has_room)
    )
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


def _rows(lines: list[Line], columns: _Columns, page: Page, hyphenation: Hyphenation) -> list[Row]:
    lefts = [left for left, _ in columns]
    placed = [[(max(0, bisect_right(lefts, each.left) - 1), each) for each in line] for line in lines]
    groups = {n for n in range(1, len(lines)) if _names_a_group(lines, n, columns)}
    group_texts = {id(lines[n][0]) for n in groups}
    ruled = _between_rules(placed, columns, page.rules)
    rows = []
    for fragments, merged in ruled or _with_shared_names(_by_spacing(lines, placed, groups, len(columns))):
        texts = [""] * len(columns)
        for place, each in fragments:
            texts[place] = (hyphenation.join(texts[place], each.text) if texts[place] else "") + each.text
        cells = [Merged.ABOVE if n in merged else text for n, text in enumerate(texts)]
        if len(fragments) == 1 and id(fragments[0][1]) in group_texts:
            cells = [fragments[0][1].text, *[Merged.LEFT] * (len(columns) - 1)]
        rows.append(Row(cells, strong={place for place, each in fragments if each.is_bold}, page=page.number))
    return rows


def _between_rules(placed: list[_Placed], columns: _Columns, rules: list[Rule]) -> list[_Cells] | None:
    """The rows, if lines are drawn between all of them. A cell that no line closes reaches into the next row."""
    top, bottom = placed[0][0][1].baseline, placed[-1][0][1].baseline
    # For each height, the columns that a line crosses there.
    crossed: dict[int, set[int]] = defaultdict(set)
    for y, left, right in (each for each in rules if top < each.y < bottom - 3):
        for column, (start, end) in enumerate(columns):
            if left < start + 1 and end - 1 < right:
                crossed[next((each for each in crossed if abs(each - y) < 3), round(y))].add(column)
    heights = sorted(y for y in crossed if 2 * len(crossed[y]) >= len(columns))
    rows: list[_Cells] = [([], set()), *(([], set(range(len(columns))) - crossed[y]) for y in heights)]
    for place, each in (pair for line in placed for pair in line):
        row = bisect_right(heights, each.baseline - 0.3 * each.size)
        while place in rows[row][1]:
            row -= 1
        rows[row][0].append((place, each))
    is_whole = all(sum(place == 0 for place, _ in row) < 4 and not _has_two_values(row) for row, _ in rows)
    return rows if len(heights) > 2 and is_whole else None


def _by_spacing(lines: list[Line], placed: list[_Placed], groups: set[int], width: int) -> list[_Placed]:
    bands: list[list[int]] = []
    for n in range(len(lines)):
        overlaps = n and line_pitch(lines[n - 1], lines[n]) < _OVERLAPPING
        if overlaps and not _has_two_values([pair for each in (*bands[-1], n) for pair in placed[each]]):
            bands[-1].append(n)
        else:
            bands.append([n])
    pitches = [line_pitch(lines[one[-1]], lines[other[0]]) for one, other in pairwise(bands)]
    # Where rows are set further apart than the lines of a cell, the spacing tells them apart.
    inside = (line_pitch(lines[band[0]], lines[band[2]]) for band in bands if band[2:])
    tight = min(1.5, 1.12 * min([*pitches, *inside], default=0))
    is_spaced = min(pitches, default=0) <= tight and sum(pitch > tight for pitch in pitches) > 1
    rows: list[_Placed] = []
    for band, pitch in zip(bands, [0.0, *pitches], strict=True):
        fragments = [pair for n in band for pair in placed[n]]
        places = {place for place, _ in fragments}
        if not rows or groups & {band[0], band[0] - 1} or _has_two_values(rows[-1] + fragments):
            continues = False
        elif is_spaced:
            runs_on = all(each.text[0].islower() for _, each in fragments[1:]) or all(place for place, _ in rows[-1])
            continues = pitch <= tight and (len(places) < width or runs_on)
        else:
            continues = pitch < 1.5 and (0 not in places or len(fragments) == 1)
        rows += [] if continues else [[]]
        rows[-1] += fragments
    return rows


def _with_shared_names(rows: list[_Placed]) -> list[_Cells]:
    """A row of values without a first cell shares that of the row above, if names stand at the top of their rows."""
    has_name = [any(place == 0 or TOTAL.match(each.text) for place, each in row) for row in rows]
    has_values = [any(_VALUE.fullmatch(each.text) for place, each in row if place) for row in rows]
    first = next((n for n in range(1, len(rows)) if has_values[n]), 0)
    return [
        (row, {0} if n > first and has_name[first] and has_values[n] and not has_name[n] and len(row) > 1 else set())
        for n, row in enumerate(rows)
    ]


def _has_two_values(fragments: _Placed) -> bool:
    places = [place for place, each in fragments if _VALUE.fullmatch(each.text)]
    return len(set(places)) < len(places)
