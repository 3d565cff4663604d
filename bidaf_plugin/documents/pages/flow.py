"""From pages to a document: lines become paragraphs across columns and pages, and a running header stands once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from bidaf_plugin.documents.builder import DocumentBuilder
from bidaf_plugin.documents.characters import LABEL, LIST_MARKER, Hyphenation, is_unspaced
from bidaf_plugin.documents.document import Document
from bidaf_plugin.documents.pages.grids import lines_and_tables
from bidaf_plugin.documents.pages.layout import Fragment, Line, Page, columns_of, joined, lines_of
from bidaf_plugin.documents.tables import Row

_NUMBER = re.compile(r"\d{1,6}")
_ROMAN_PAGE = re.compile(r"[ivxlc]{1,7}")
_PAGE_NUMBERING = r"(?i)(?:page |p\. ?|第 ?)?(?<![\d.,])(?:%s)(?![.,]?\d)(?: ?(?:of|/|页\W*共) ?\d+)?(?: ?页)?"
_SENTENCE_END = re.compile(r"[.?!:。？！：][\"'”’)）⁰¹²³⁴-⁹]*$")
_LEADER = re.compile(r"(?: ?\.){4,} ?")
# These are set like headings, but start no section.
_ADMONITIONS = frozenset("note tip hint warning caution important example 注意 提示 警告".split())
_BOXES = "☐☑☒"
_MARGIN_LINES = 3
# How many pages away a running header must come again.
_NEARBY = 4


@dataclass
class _Paragraph:
    lines: list[Fragment]
    pages: list[int]
    # The right edge of the column that the last line is in.
    margin: float


_Part = _Paragraph | list[Row]


def flow(name: str, pages: Sequence[Page]) -> Document:
    """The document that the pages show."""
    fragments = [each for page in pages for each in page.fragments]
    hyphenation = Hyphenation([each.text for each in fragments])
    sizes: Counter[float] = Counter()
    for each in fragments:
        sizes[round(each.size, 1)] += len(each.text)
    if 2 * sum(each.is_code for each in fragments) > len(fragments):  # A typewritten document is not code.
        for each in fragments:
            each.is_code = False
    body_size = sizes.most_common(1)[0][0]

    bodies, running = _without_running_lines(pages)
    columns = [(page, column) for page, body in zip(pages, bodies, strict=True) for column in columns_of(body)]
    pitch = _usual_pitch([column for _, column in columns])
    parts: list[_Part] = []
    for page, column in columns:
        _append_column(parts, list(_parts(column, page, pitch, hyphenation)), body_size)

    builder = DocumentBuilder(name)
    first = min(running.values(), default=None)
    before = [text for text, place in running.items() if place == first == (pages[0].number, False)]
    for text in before:
        builder.add(text, page=pages[0].number)
    _build(builder, parts, body_size, hyphenation)
    headings = {_letters(each) for block in builder.blocks for each in block.headings[-1:]}
    builder.leave_sections()
    for text, (number, _) in running.items():
        if text not in before and _letters(text) not in headings:
            builder.add(text, page=number)
    for page in pages:
        builder.add(" ".join(filter(None, page.sideways)), page=page.number)
    return builder.build()


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, re.sub(r"(?i)^(?:chapter|appendix) \w+\W", "", text).lower()))


def _without_running_lines(pages: Sequence[Page]) -> tuple[list[list[Line]], dict[str, tuple[int, bool]]]:
    """Each page's lines, without those in its margins that come again on nearby pages.

    Then the texts of these, without page numbers, each with its first page and whether it stands at the foot.
    """
    texts: dict[str, tuple[int, bool]] = {}
    bodies = [lines_of(page.fragments) for page in pages]
    margins = [list(_margin_lines(page, lines)) for page, lines in zip(pages, bodies, strict=True)]
    seen: dict[Any, set[int]] = defaultdict(set)
    for page, lines in zip(pages, margins, strict=True):
        for line in lines:
            for key in _keys(page, line):
                seen[key].add(page.number)
    for page, body, lines in zip(pages, bodies, margins, strict=True):
        nearby = range(page.number - _NEARBY, page.number + _NEARBY + 1)
        running = []
        for line in lines:
            if repeated := [key for key in _keys(page, line) if sum(each in seen[key] for each in nearby) > 1]:
                running.append(id(line))
                numbers = [str(key[2] + page.number) for key in repeated if key[0] == "number"]
                for part in line:
                    text = re.sub(_PAGE_NUMBERING % "|".join(numbers), " ", part.text) if numbers else part.text
                    if any(map(str.isalnum, text)) and not _ROMAN_PAGE.fullmatch(text):
                        texts.setdefault(
                            text.strip(" |–—-·•"), (page.number, 2 * line[0].baseline > page.top + page.bottom)
                        )
        body[:] = [line for line in body if id(line) not in running] or body
    return bodies, texts


def _margin_lines(page: Page, lines: list[Line]) -> Iterator[Line]:
    """The lines near the top or bottom edge that white space sets apart from the rest."""
    for ordered, edge in ((lines, page.top), (lines[::-1], page.bottom)):
        pending = []
        for line, following in pairwise(ordered[: _MARGIN_LINES + 1]):
            depth = abs(line[0].baseline - edge) / max(1.0, page.bottom - page.top)
            if depth > 0.2 or any(each.is_field for each in line):
                break
            pending.append(line)
            if depth < 0.06 or abs(following[0].baseline - line[0].baseline) > 1.7 * line[0].size:
                yield from pending
                pending = []
                if depth > 0.08:
                    break


def _keys(page: Page, line: Line) -> Iterator[tuple[Any, ...]]:
    """What a running line shares with its copies: its place, and its text or a number that counts the pages."""
    text, place = joined(line).text, round((line[0].baseline - page.top) / 8)
    yield "text", place, text, round(line[0].size)
    if any(_ROMAN_PAGE.fullmatch(each.text) for each in (line[0], line[-1])):
        yield "Roman", place
    for number in list(_NUMBER.finditer(text))[:8]:
        offset = int(number.group()) - page.number
        around = text[: number.start()], text[number.end() :]
        stands_alone = number.group() in (line[0].text, line[-1].text) or re.fullmatch(r"\d+ ?/ ?\d+", line[-1].text)
        # A heading such as "Chapter 3" on page 3 counts the pages too, but it is bold or a sentence.
        if stands_alone or not (line[0].is_bold or _SENTENCE_END.search(text)):
            yield "number", place, offset, None if stands_alone else around


def _usual_pitch(columns: Sequence[list[Line]]) -> float:
    """The commonest distance between the lines of a paragraph, in font sizes."""
    pitches = Counter(
        round((other[0].baseline - one[0].baseline) / one[0].size, 1)
        for column in columns
        for one, other in pairwise(column)
        if len(one) == len(other) == 1 and not _SENTENCE_END.search(one[0].text) and len(one[0].text) > 15
    )
    return next((pitch for pitch, _ in pitches.most_common() if 0.8 < pitch < 2.6), 1.2)


def _parts(column: list[Line], page: Page, pitch: float, hyphenation: Hyphenation) -> Iterator[_Part]:
    margin = max(line[-1].right for line in column)
    # A table of contents is no table.
    column = [[joined(line)] if any(_LEADER.search(each.text) for each in line) else line for line in column]
    paragraph = None
    for part in lines_and_tables(column, page, hyphenation):
        if paragraph and isinstance(part, Fragment) and _continues(paragraph, part, pitch):
            paragraph.lines.append(part)
            paragraph.pages.append(page.number)
            continue
        if paragraph:
            yield paragraph
        paragraph = _Paragraph([part], [page.number], margin) if isinstance(part, Fragment) else None
        if not isinstance(part, Fragment):
            yield part
    if paragraph:
        yield paragraph


def _continues(paragraph: _Paragraph, line: Fragment, pitch: float | None) -> bool:
    """Whether `line` belongs to the paragraph. `pitch` is None if it starts another column or page."""
    last = paragraph.lines[-1]
    if abs(line.size - last.size) > 0.12 * last.size or _LEADER.search(last.text):
        return False
    if pitch and line.baseline - last.baseline > (1.15 * pitch + 0.05) * last.size:
        return False
    if line.text[0] in _BOXES or (last.text[0] in _BOXES and not line.text[0].islower()):
        return False
    is_code = all(each.is_code for each in paragraph.lines[-2:])
    if is_code and line.is_code:
        return True
    word = line.text[:2] if is_unspaced(line.text[0]) else line.text.partition(" ")[0]
    word_width = (line.right - line.left) * len(word) / len(line.text)
    is_full = last.right + word_width + 2 * last.size > paragraph.margin
    is_finished = bool(_SENTENCE_END.search(last.text))
    if LIST_MARKER.match(line.text) and (is_finished or not is_full or LIST_MARKER.match(paragraph.lines[0].text)):
        return False
    is_long = last.right - last.left > 12 * last.size
    if line.text[0].islower() and (is_full or is_long) and not (is_finished or is_code or line.is_code):
        return True
    if last.is_bold != line.is_bold or is_code or (LABEL.match(line.text) and LABEL.match(last.text)):
        return False
    if is_finished:
        is_indented = line.left > last.left + 0.5 * line.size and not LIST_MARKER.match(last.text)
        return is_full and bool(pitch) and not is_indented
    # A long line that breaks off in mid-sentence goes on, however ragged the margin is.
    return is_full or (is_long and last.right - last.left > 0.7 * (paragraph.margin - last.left))


def _append_column(parts: list[_Part], column: list[_Part], body_size: float) -> None:
    """Adds a column's parts. Its first part may continue a paragraph or table, even past footnotes."""
    index = len(parts) - 1
    while index > max(0, len(parts) - 20) and _is_smaller(parts[index], body_size):
        index -= 1
    first = column[0]
    for last in (parts[index], parts[-1]) if parts else ():
        if isinstance(last, _Paragraph) and isinstance(first, _Paragraph):
            if not _is_heading(last, body_size) and _continues(last, first.lines[0], None):
                last.lines += first.lines
                last.pages += first.pages
                last.margin = column.pop(0).margin  # type: ignore[union-attr]
                break
        elif isinstance(last, list) and isinstance(first, list) and len(last[0].cells) == len(first[0].cells):
            last += [first[0]._replace(is_apart=True), *first[1:]]  # It may still turn out to have headings of its own.
            del column[0]
            break
    parts += column


def _is_smaller(part: _Part, body_size: float) -> bool:
    return isinstance(part, _Paragraph) and part.lines[0].size < 0.93 * body_size


def _is_heading(paragraph: _Paragraph, body_size: float) -> bool:
    lines = paragraph.lines
    if len(lines) > 3 or lines[-1].text.endswith((".", ",", ":", "。", "：")) or _LEADER.search(lines[-1].text):
        return False
    if lines[0].text.lower() in _ADMONITIONS:
        return False
    is_bold = all(line.is_bold for line in lines) and lines[0].size > 0.95 * body_size and len(lines) == 1
    return (lines[0].size > 1.15 * body_size or is_bold) and any(map(str.isalpha, lines[0].text))


def _build(builder: DocumentBuilder, parts: Sequence[_Part], body_size: float, hyphenation: Hyphenation) -> None:
    indents: list[float] = []
    for part in parts:
        if isinstance(part, list):
            indents = []
            builder.nest(0)
            builder.add_table(part)
            continue
        first, page = part.lines[0], part.pages[0]
        is_code, is_heading = all(line.is_code for line in part.lines), _is_heading(part, body_size)
        item = None if is_code or is_heading else LIST_MARKER.match(first.text)
        item = item if item and item.end() < len(first.text) else None
        texts = [line.text for line in part.lines]
        texts[0] = texts[0][item.end() if item else 0 :]
        texts = [
            *(one + "\n" if is_code else hyphenation.join(one, other) for one, other in pairwise(texts)),
            texts[-1],
        ]
        turns, length = [], 0
        for text, (one, other) in zip(texts, pairwise(part.pages), strict=False):
            length += len(text)
            turns += [(length, other)] * (one != other)
        text = _LEADER.sub(" ", "".join(texts)).strip() if not turns else "".join(texts)

        # A list goes on through whatever is indented below its items.
        indents = [each for each in indents if each < first.left - 0.7 * first.size and not is_heading]
        indents += [first.left] * bool(item)
        builder.nest(len(indents))
        if is_heading:
            builder.add_heading(text, -round(2 * first.size), page=page)
        elif item:
            marker = item.group().strip()
            builder.add(text, "item", None, page, marker if any(map(str.isalnum, marker)) else "•", turns)
        else:
            builder.add(text, "code" if is_code else "paragraph", None, page, page_turns=turns)
