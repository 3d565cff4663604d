"""The layout of one page: from fragments of text with their places to columns and lines.

Distances are compared in font sizes, so that the page's scale does not matter.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from bidaf_plugin.documents.characters import LIST_MARKER, is_unspaced
from bidaf_plugin.documents.notation import lowered, raised

_SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})+\.?|[☑☐☒]")
_GUTTERS_TRIED = 8
_EDGE_GAPS = 12
_MAX_DEPTH = 8


@dataclass(slots=True)
class Fragment:
    """Words that follow each other closely on one line. y grows downwards, and `order` is the order of drawing."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool = False
    is_code: bool = False
    is_field: bool = False
    order: int = 0

    def gap(self, other: "Fragment") -> float:
        """The horizontal distance between the two, negative if they overlap."""
        return max(other.left - self.right, self.left - other.right)

    def attach(self, other: "Fragment", separator: str) -> None:
        """As `extend`, but for text that is raised or lowered beside the other, which must not join a number."""
        small, large = sorted((self, other), key=lambda each: (round(each.size, 1), each is self))
        rise = (large.baseline - small.baseline) / large.size
        is_script = abs(rise) > (0.05 if small.size < 0.9 * large.size else 0.25) and len(small.text) < 16
        has_digit = any(map(str.isdigit, self.text[-1:] + small.text))
        if is_script and has_digit and not other.is_field and (small is other or rise > 0):
            script = (raised if rise > 0 else lowered)(small.text)
            self.text = self.text + separator + script if small is other else f"{script} {other.text}"
            self.size, self.baseline, self.is_bold = large.size, large.baseline, large.is_bold
            self.right = max(self.right, other.right)
        else:
            self.extend(other, separator or " " * (is_script and has_digit))

    def extend(self, other: "Fragment", separator: str) -> None:
        """Appends `other`. The longer of the two decides the size and the baseline."""
        if len(other.text) > len(self.text):
            self.size, self.baseline = other.size, other.baseline
        if other.text[-1].isalpha():
            self.is_bold &= other.is_bold
            self.is_code &= other.is_code
        self.text += separator + other.text
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)


Line = list[Fragment]


class Rule(NamedTuple):
    """A level line that is drawn on the page."""

    y: float
    left: float
    right: float


class Page(NamedTuple):
    """`sideways` is the text that runs in another direction than the `fragments`."""

    number: int
    top: float
    bottom: float
    fragments: list[Fragment]
    sideways: list[str]
    rules: list[Rule]


def lines_of(fragments: Sequence[Fragment]) -> list[Line]:
    """The fragments that share a baseline, from the top down and from left to right."""
    lines: list[Line] = []
    for each in sorted(fragments, key=lambda each: each.baseline):
        if lines and each.baseline - lines[-1][0].baseline < 0.45 * min(each.size, lines[-1][0].size):
            lines[-1].append(each)
        else:
            lines.append([each])
    return [_closed_up(sorted(line, key=lambda each: each.left)) for line in lines]


def _closed_up(line: Line) -> Line:
    """Joins fragments that touch though they were drawn apart, and a bullet or number with its text."""
    closed = line[:1]
    for each in line[1:]:
        last = closed[-1]
        gap = last.gap(each) / each.size
        is_marker = LIST_MARKER.fullmatch(last.text + " ") or (last.is_bold and _SECTION_NUMBER.fullmatch(last.text))
        if (gap < 0.4 and not (each.is_field and last.text.endswith(":"))) or (is_marker and gap < 3):
            closed[-1] = replace(last, is_bold=each.is_bold, is_code=each.is_code) if is_marker else replace(last)
            closed[-1].attach(each, " " if gap > 0.12 or each.is_field else "")
        else:
            closed.append(each)
    return closed


def joined(line: Line) -> Fragment:
    """A line as one fragment."""
    whole = replace(line[0])
    for each in line[1:]:
        whole.extend(each, " ")
    return whole


def columns_of(lines: list[Line], depth: int = 0) -> Iterator[list[Line]]:
    """The lines in reading order, as runs that each lie in one column of text."""
    if depth < _MAX_DEPTH and (found := _best_gutter(lines)):
        x, first, stop = found
        for part in (lines[:first], *_sides(lines[first:stop], x), lines[stop:]):
            yield from columns_of(part, depth + 1)
    elif lines:
        yield lines


def _sides(lines: Sequence[Line], x: float) -> tuple[list[Line], list[Line]]:
    left = [[each for each in line if each.left < x] for line in lines]
    right = [[each for each in line if each.left >= x] for line in lines]
    return list(filter(None, left)), list(filter(None, right))


def _best_gutter(lines: list[Line]) -> tuple[float, int, int] | None:
    """The x, first line and stop of the tallest empty strip that has columns of text on its two sides."""
    starts = Counter(round(each.left / 2) * 2 for line in lines for each in line)
    best = None
    for start, _ in starts.most_common(_GUTTERS_TRIED):
        x, end = start - 3, 0
        for is_crossed, run in groupby(any(each.left < x < each.right for each in line) for line in lines):
            first, end = end, end + len(list(run))
            if is_crossed or end - first < 2 or (best and end - first <= best[2] - best[1]):
                continue
            first, stop = _trimmed(lines, first, end, x)
            if (not best or stop - first > best[2] - best[1]) and _are_columns(*_sides(lines[first:stop], x)):
                best = x, first, stop
    return best


def _trimmed(lines: list[Line], first: int, stop: int, x: float) -> tuple[int, int]:
    """Without the headings and other short lines that stand above or below both columns, and do not reach across."""
    gaps = [index for index in range(first + 1, stop) if line_pitch(lines[index - 1], lines[index]) > 1.6]

    def is_apart(part: list[Line], rest: list[Line]) -> bool:
        if all(any(_length(each) > 8 for line in side for each in line) for side in _sides(part, x)):
            return False
        orders = [each.order for line in rest for each in line]
        low, high = min(orders), max(orders)
        return not any(low < each.order < high for line in part for each in line)

    for gap in gaps[:_EDGE_GAPS]:
        if not is_apart(lines[first:gap], lines[gap:stop]):
            break
        first = gap
    for gap in gaps[: -_EDGE_GAPS - 1 : -1]:
        if gap <= first or not is_apart(lines[gap:stop], lines[first:gap]):
            break
        stop = gap
    return first, stop


def line_pitch(above: Line, below: Line) -> float:
    """The distance between two lines, in font sizes."""
    return (below[0].baseline - above[0].baseline) / min(above[0].size, below[0].size)


def _length(fragment: Fragment) -> float:
    return (fragment.right - fragment.left) / fragment.size


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    """Whether each side is read to its end. Otherwise the two are a table, or labels with their values."""
    if min(len(left), len(right)) < 2:
        return False
    if right[0][0].baseline > left[-1][0].baseline or left[0][0].baseline > right[-1][0].baseline:
        return False
    if _is_prose(left) and _is_prose(right):
        return True
    drawn_in_turn = max(line[-1].order for line in left[1:]) < min(line[0].order for line in right[1:])
    if not drawn_in_turn or min(len(left), len(right)) < 4 or _width(left) < 0.6 * _width(right):
        return False
    baselines = {round(line[0].baseline) for line in left}
    aligned = sum(round(line[0].baseline) in baselines for line in right)
    return _is_prose(left) or _is_prose(right) or aligned < len(right) / 2


def _width(lines: list[Line]) -> float:
    return max(line[-1].right for line in lines) - min(line[0].left for line in lines)


def _is_prose(lines: list[Line]) -> bool:
    """Whether the lines are long, and sentences run on from one to the next."""
    firsts = [line[0] for line in lines]
    if median(map(_length, firsts)) < 8:
        return False
    full = 0.75 * max(each.right - each.left for each in firsts)
    running_on = sum(
        one.right - one.left > full
        and other.baseline - one.baseline < 2.1 * one.size
        and one.text[-1] not in ".:。："
        and (is_unspaced(one.text[-1]) or other.text[0].islower() or one.text[-1] in ",-")
        and (is_unspaced(one.text[-1]) or one.text.count(" ") > 1)
        for one, other in pairwise(firsts)
    )
    has_sentences = any(mark in each.text for each in firsts for mark in ".,。，")
    return has_sentences and running_on >= 0.3 * (len(lines) - 1)
