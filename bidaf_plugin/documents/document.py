"""A document as a person sees it, and what a document format is."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import decode_text
from bidaf_plugin.limits import MAX_PASSAGE_CHARACTERS

Warn = Callable[[str], None]
BlockKind = Literal["heading", "paragraph", "item", "row", "code"]

# A block that opens with a question, as in an FAQ.
_OPENING_QUESTION = re.compile(
    r"(?P<label>(?:Q\d*|Question|问题?|問題?) ?[:：])?(?:[^.!?。！？\n]|\.(?=\w)){3,200}[?？]+"
)
_LEAST_FAQ_ENTRIES = 3
LINE_END = re.compile(r"\r\n?|\n")


class Cell(NamedTuple):
    """A table cell's value is `text[start:end]` of its document. `heading` is its column's heading, or empty."""

    start: int
    end: int
    column: int
    heading: str


class Block(NamedTuple):
    """A heading, paragraph, list item, table row or piece of code: `text[start:end]` of its document.

    `headings` is the path of headings above it, outermost first; a heading's own path ends with itself.
    `line` and `page` are where it starts, counted from 1, if the format has them.
    `parents` are the ids of the lists and the table that hold it, outermost first.
    `marker` is a list item's number or bullet, which stands before `start`.
    """

    kind: BlockKind
    start: int
    end: int
    headings: tuple[str, ...]
    line: int | None
    page: int | None
    parents: tuple[int, ...]
    marker: str
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Document:
    """`text` is what the model reads. It has no markup, and `blocks` are its parts in reading order.

    `source` is the decoded file, if that is text. For a plain text file, `shifts` are the pairs of offsets into `text`
    and `source` from which the two agree again after an edit. `page_turns` are pairs of an offset and its page,
    and `unit` is what the format has in place of pages: a slide, a notebook's cell or a sheet's row.
    """

    name: str
    text: str
    blocks: tuple[Block, ...]
    source: str | None = None
    shifts: tuple[tuple[int, int], ...] = ()
    page_turns: tuple[tuple[int, int], ...] = ()
    unit: str = "page"

    def block_index(self, offset: int) -> int:
        """The index of the last block that starts at or before that character, or 0."""
        return max(0, bisect_right(self.blocks, offset, key=lambda block: block.start) - 1)

    def page(self, offset: int) -> int:
        """The page of that character of `text`, if the document has `page_turns`."""
        return self.page_turns[bisect_right(self.page_turns, offset, key=lambda turn: turn[0]) - 1][1]

    def start_with_marker(self, block: Block) -> int:
        """Where the block's number or bullet starts, if it has one."""
        found = self.text.rfind(block.marker, max(0, block.start - 100), block.start) if block.marker else -1
        return block.start if found < 0 else found

    @cached_property
    def faq_questions(self) -> dict[int, int]:
        """For each block that opens with a question of an FAQ, by its index, where that question ends.

        Such a question is a heading, or has a label such as "Q:", or is one of several that each have an answer.
        """
        text, blocks = self.text, self.blocks
        opening = (
            _OPENING_QUESTION.match(text, block.cells[0].start if block.cells else block.start, block.end)
            for block in blocks
        )
        found = {index: each for index, each in enumerate(opening) if each and blocks[index].kind != "code"}
        answered = {
            index: each
            for index, each in found.items()
            if each.end() + 1 < blocks[index].end or (index + 1 < len(blocks) and index + 1 not in found)
        }
        return {
            index: each.end()
            for index, each in answered.items()
            if each["label"] or blocks[index].kind == "heading" or len(answered) >= _LEAST_FAQ_ENTRIES
        }

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset into `source` of each line."""
        return [0, *(each.end() for each in LINE_END.finditer(self.source or ""))]


class File(NamedTuple):
    """What a format reads. `encoding` is for text that is not UTF-8, and `linked` gives a linked style sheet."""

    name: str
    content: bytes
    warn: Warn
    encoding: str | None = None
    linked: Callable[[str], bytes | None] = lambda _: None

    def text(self) -> str:
        """The content, for a format that is text."""
        try:
            text = decode_text(self.content, self.name)
        except InputError as error:
            if self.encoding is None:
                raise InputError(f"{error}, or name its encoding with --encoding") from None
            try:
                text = self.content.decode(self.encoding)
            except UnicodeError as other:
                raise InputError(f"{self.name}: neither UTF-8 nor {self.encoding} text ({other})") from None
        if "\0" in text:
            raise InputError(f"{self.name}: not a text file")
        return text


class DocumentFormat(NamedTuple):
    """A file is of this format if its name has one of the `suffixes`. Otherwise `recognises` judges by content."""

    name: str
    suffixes: tuple[str, ...]
    read: Callable[[File], Document]
    recognises: Callable[[bytes], bool] = lambda _: False
    max_bytes: int = 4 * MAX_PASSAGE_CHARACTERS
