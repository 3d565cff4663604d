"""Plain text. It keeps its layout, so that offsets into it and into the file differ only where a word was mended."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from bidaf_plugin.documents.builder import Outline
from bidaf_plugin.documents.cell_shapes import looks_like_header
from bidaf_plugin.documents.characters import LABEL, LIST_MARKER, LOOKALIKE, Hyphenation, is_unspaced, usual_form
from bidaf_plugin.documents.document import LINE_END, Block, BlockKind, Cell, Document, DocumentFormat, File
from bidaf_plugin.limits import MAX_PASSAGE_CHARACTERS, check_limit
from bidaf_plugin.text.tokens import UNSPACED

_BREAK = r"[ \t]{0,80}(?:\r\n?|\n)[ \t]{0,80}"
_HYPHEN_BREAK = re.compile(rf"[-\u00ad\u2010]{_BREAK}(?=([^\W\d_]{{1,40}}))")
_LAST_WORD = re.compile(r"[^\W\d_]*$")
_CHINESE_BREAK = re.compile(f"(?<=[{UNSPACED}])(?<![。！？：；]){_BREAK}(?=[{UNSPACED}])(?!\u3000)")
_CHINESE_PUNCTUATION = re.compile("[，。；、！？]")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_UNDERLINE = re.compile(r"([-=~^*+#\"`])\1{2,}$")
_TABLE_RULE = re.compile(r"[-=+|: ]{5,}$")
_COLUMN_GAP = re.compile(r"\t|\||(?<=[^\s.?!:,]) {2,}")
_CELL = re.compile(r"[^\s|]+(?: [^\s|]+)*")
_LONGEST_ROW = 500
_HASH_HEADING = re.compile(r"(#{1,6}) +(?=\S)")
_CONTEXT = 200

_Edit = tuple[int, int, str]


class _Stretch(NamedTuple):
    kind: BlockKind
    start: int
    end: int
    marker: str
    indent: int


def _read(file: File) -> Document:
    source = file.text()
    check_limit(f"{file.name}: has", len(source), "characters", MAX_PASSAGE_CHARACTERS)
    parts, shifts, done, length = [], [(0, 0)], 0, 0
    for start, end, replacement in sorted(_edits(source)):
        if start >= done:
            parts += [source[done:start], replacement]
            length += start - done + len(replacement)
            done = end
            if end - start != len(replacement):
                shifts.append((length, end))
    text = "".join([*parts, source[done:]])
    return Document(file.name, text, tuple(_outline(text, source, shifts).blocks), source, tuple(shifts))


def as_written(text: str, name: str = "") -> Document:
    """A passage's paragraphs, lists and tables. Nothing is mended, so offsets into it stay valid."""
    blocks = _outline(text, text, [(0, 0)]).blocks if "\n" in text or "\r" in text else []
    return Document(name, text, tuple(blocks or [Block("paragraph", 0, len(text), (), None, None, (), "", ())]))


def shifted(shifts: Sequence[tuple[int, int]], offset: int) -> int:
    """The offset into the source of that character of the text."""
    index = bisect_right(shifts, offset, key=lambda shift: shift[0])
    in_text, in_source = shifts[index - 1]
    position = in_source + offset - in_text
    # The letters of a ligature are all at its one position.
    return min(position, shifts[index][1] - 1) if index < len(shifts) else position


def _edits(source: str) -> Iterator[_Edit]:
    hyphenation = Hyphenation([source])
    for match in _HYPHEN_BREAK.finditer(source):
        start = match.start()
        before = _LAST_WORD.findall(source[max(0, start - 40) : start])[0]
        if before and source[start - 1].isalpha() and not is_unspaced(before[-1]):
            yield *match.span(), "" if source[start] == "\u00ad" else hyphenation.joint(before, match.group(1))
    if source.isascii():
        return
    for match in LOOKALIKE.finditer(source):
        yield *match.span(), usual_form(match.group())
    for match in _CHINESE_BREAK.finditer(source):
        line = LINE_END.split(source[max(0, match.start() - _CONTEXT) : match.start()])[-1].strip()
        following = LINE_END.split(source[match.end() : match.end() + _CONTEXT])[0]
        # A title, or one of several names, has no punctuation and does not fill its line.
        is_prose = _CHINESE_PUNCTUATION.search(line) or (
            len(line) >= 0.8 * len(following) and (len(line) >= 15 or _CHINESE_PUNCTUATION.search(following))
        )
        if is_prose and not LIST_MARKER.match(following) and not (LABEL.match(line) and LABEL.match(following)):
            yield *match.span(), ""


def _outline(text: str, source: str, shifts: list[tuple[int, int]]) -> Outline:
    outline, line_starts = Outline(), [0, *(each.end() for each in LINE_END.finditer(source))]
    underlines: dict[str, int] = {}
    indents: list[int] = []
    headings: list[str] | None = None
    for kind, start, end, marker, indent in _blocks(text):
        line = bisect_right(line_starts, shifted(shifts, start))
        if kind == "row":
            spans = [each.span() for each in _CELL.finditer(text, start, end)]
            if headings is None or len(headings) != len(spans):
                values = [text[first:stop] for first, stop in spans]
                headings = values if looks_like_header(values) else [""] * len(values)
                outline.nest(len(indents))
                if headings == values:
                    outline.mark(kind, start, end, line)
                    continue
            outline.nest(len(indents) + 1)
            cells = tuple(Cell(*span, column, headings[column]) for column, span in enumerate(spans))
            outline.mark(kind, start, end, line, cells=cells)
            continue
        if headings is not None:
            headings = None
            outline.nest(len(indents))
        if kind == "heading":
            level = len(marker) if marker[0] == "#" else underlines.setdefault(marker, len(underlines) + 1)
            outline.enter_section(text[start:end], level)
        # A list goes on through whatever is indented below its items.
        indents = [each for each in indents if each < indent] + [indent] * (kind == "item")
        outline.nest(len(indents))
        outline.mark(kind, start, end, line, marker=marker if kind == "item" else "")
    return outline


def _blocks(text: str) -> Iterator[_Stretch]:
    block: _Stretch | None = None
    previous_end, previous = 0, ""
    for match, following in pairwise(chain(_LINE.finditer(text), [None])):
        assert match is not None
        line, (start, end) = match.group(), match.span()
        *breaks, indentation = LINE_END.split(text[previous_end:start])
        above = block.kind if block and len(breaks) == 1 else None
        kind: BlockKind | None = None
        marker = ""
        if _UNDERLINE.match(line) or _TABLE_RULE.match(line):
            if block and above != "row":  # A table goes on below its rule.
                yield block
                block = None
            previous_end = end
            continue
        if not above and following and _is_underlined(text, match, following):
            kind, marker = "heading", "_" + following.group()[0]
        elif not above and not indentation and (hashes := _HASH_HEADING.match(line)):
            kind, marker, start = "heading", hashes.group(1), start + hashes.end()
        elif (item := LIST_MARKER.match(line)) and item.end() < len(line) and _may_start_item(above, line):
            kind, marker, start = "item", item.group().strip(), start + item.end()
        elif _is_row(line, above):
            kind = "row"
        elif above in (None, "heading", "row") or _is_new_paragraph(previous, line):
            kind = "paragraph"
        if kind:
            if block:
                yield block
            block = _Stretch(kind, start, end, marker, len(indentation))
        elif block:
            block = _Stretch(block.kind, block.start, end, block.marker, block.indent)
        previous_end, previous = end, line
    if block:
        yield block


def _is_row(line: str, above: BlockKind | None) -> bool:
    """Cells are separated by tabs, bars or runs of spaces. Inside a paragraph, such spaces only justify a line."""
    if len(line) > _LONGEST_ROW or above == "item":
        return False
    if "\t" in line or line.count("|") > 1:
        return True
    return "  " in line and len(_COLUMN_GAP.findall(line)) > {"row": 0, "paragraph": 2}.get(above or "", 1)


def _is_underlined(text: str, line: re.Match[str], following: re.Match[str]) -> bool:
    if not _UNDERLINE.match(following.group()) or len(following.group()) < len(line.group()) / 2:
        return False
    return len(LINE_END.findall(text, line.end(), following.start())) == 1 and not _COLUMN_GAP.search(line.group())


def _may_start_item(above: BlockKind | None, line: str) -> bool:
    """Inside a paragraph, "12. " at the start of a line is more likely the end of a wrapped sentence."""
    return above != "paragraph" or not line[0].isalnum() or line[:2] in ("1.", "1)", "1、", "a)")


def _is_new_paragraph(previous: str, line: str) -> bool:
    # A line break that is still inside Chinese text is meant.
    return (is_unspaced(previous[-1]) and is_unspaced(line[0])) or bool(LABEL.match(line) and LABEL.match(previous))


PLAIN_TEXT = DocumentFormat("text", (".txt", ".text", ".rst"), _read, lambda _: True)
