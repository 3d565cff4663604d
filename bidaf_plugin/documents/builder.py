"""Assembles a document from the headings, paragraphs, lists and tables that a format finds."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from bidaf_plugin.documents.document import Block, BlockKind, Cell, Document
from bidaf_plugin.documents.tables import GROUP, LONGEST_HEADING, Row, Value, statements
from bidaf_plugin.limits import MAX_PASSAGE_CHARACTERS, check_limit

MAX_COLUMNS = 1_000
# Of all the tables in a file. A merged cell counts once for each place that it covers.
MAX_CELLS = 1_000_000


class Outline:
    """Collects blocks, and tracks the headings and lists that each is under."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.parents: tuple[int, ...] = ()
        self.headings: tuple[str, ...] = ()
        self._levels: list[int] = []
        self._ids = count()

    def enter_section(self, heading: str, level: int) -> None:
        """Closes the sections of that level and deeper, and opens one. An empty heading opens none."""
        self._levels = [each for each in self._levels if each < level]
        self.headings = self.headings[: len(self._levels)]
        if heading:
            self._levels.append(level)
            self.headings += (heading[:LONGEST_HEADING],)

    def leave_sections(self) -> None:
        """What follows is under no heading and in no list."""
        self._levels, self.headings, self.parents = [], (), ()

    def nest(self, depth: int) -> None:
        """Opens or closes lists until `depth` of them are open."""
        self.parents = self.parents[:depth] + tuple(next(self._ids) for _ in range(len(self.parents), depth))

    def mark(
        self,
        kind: BlockKind,
        start: int,
        end: int,
        line: int | None = None,
        page: int | None = None,
        marker: str = "",
        cells: tuple[Cell, ...] = (),
    ) -> None:
        """Adds a block in the current section and list."""
        self.blocks.append(Block(kind, start, end, self.headings, line, page, self.parents, marker, cells))


class DocumentBuilder(Outline):
    """Also writes the text: a blank line between blocks, and one line for each list item and table row.

    A block that is given no page is on `page`.
    """

    def __init__(self, name: str, unit: str = "page") -> None:
        super().__init__()
        self.name, self._unit = name, unit
        self.page: int | None = None
        self._parts: list[str] = []
        self._length = self._cells = 0
        self._page_turns: list[tuple[int, int]] = []

    def add_heading(self, text: str, level: int, line: int | None = None, page: int | None = None) -> None:
        """A lower `level` is a larger section."""
        if text:
            self.enter_section(text, level)
            self.add(text, "heading", line, page)

    def add(
        self,
        text: str,
        kind: BlockKind = "paragraph",
        line: int | None = None,
        page: int | None = None,
        marker: str = "",
        page_turns: Sequence[tuple[int, int]] = (),
    ) -> None:
        """Adds a block, unless `text` is empty. `page_turns` are the offsets into it at which another page starts."""
        if text:
            start = self._write(f"{marker} " if marker else "", text, page)
            self._page_turns += [(start + offset, number) for offset, number in page_turns]
            self.mark(kind, start, self._length, line, page, marker)

    def count_row(self, columns: int) -> None:
        """Raises InputError if a row this wide takes the tables past their limits."""
        self._cells += columns
        check_limit(f"{self.name}: a table has", columns, "columns or more", MAX_COLUMNS)
        check_limit(f"{self.name}: its tables have", self._cells, "cells or more", MAX_CELLS)

    def add_table(self, rows: Sequence[Row], has_header: bool = False) -> None:
        """Writes each row as a sentence in which every value follows its column's heading."""
        depth = len(self.parents)
        for row, said in statements(rows, has_header):
            self.nest(depth + isinstance(said, list))
            if isinstance(said, list):
                self._add_row(row, said)
            else:
                self.add(said, "paragraph", row.line, row.page)
        self.nest(depth)

    def append(self, document: Document) -> None:
        """Adds another document's blocks to the current section, without their lines and pages."""
        ids: dict[int, int] = defaultdict(self._ids.__next__)
        for block in document.blocks:
            self.parents = tuple(ids[each] for each in block.parents)
            shift = (
                self._write(f"{block.marker} " * bool(block.marker), document.text[block.start : block.end], None)
                - block.start
            )
            cells = tuple(cell._replace(start=cell.start + shift, end=cell.end + shift) for cell in block.cells)
            headings = self.headings + block.headings
            self.blocks.append(
                Block(
                    block.kind,
                    block.start + shift,
                    block.end + shift,
                    headings,
                    None,
                    None,
                    self.parents,
                    block.marker,
                    cells,
                )
            )
        self.parents = ()

    def build(self, source: str | None = None) -> Document:
        """`source` is the decoded file, if the blocks have its lines."""
        text = "".join(self._parts) + "\n" * bool(self._parts)
        return Document(self.name, text, tuple(self.blocks), source, (), tuple(self._page_turns), self._unit)

    def _add_row(self, row: Row, values: Sequence[Value]) -> None:
        spans: list[Cell] = []
        text = ""
        for column, heading, value in values:
            if text.endswith((":", "：", ".", "。", ",", ";")):
                text += " "
            elif text:
                follows_label = spans[-1].column != GROUP and not spans[-1].heading and not heading
                text += ": " if follows_label and len(spans) == 1 + (spans[0].column == GROUP) else ", "
            text += f"{heading}: " if heading else ""
            spans.append(Cell(len(text), len(text) + len(value), column, heading))
            text += value
        start = self._write("", text if text.endswith(tuple(".?!。？！:：")) else text + ".", row.page)
        cells = tuple(Cell(start + cell.start, start + cell.end, cell.column, cell.heading) for cell in spans)
        self.mark("row", start, start + len(text), row.line, row.page, cells=cells)

    def _write(self, prefix: str, text: str, page: int | None) -> int:
        if self.blocks:
            in_same_list = self.parents and self.parents[:1] == self.blocks[-1].parents[:1]
            prefix = ("\n" if in_same_list else "\n\n") + prefix
        self._parts += prefix, text
        start = self._length + len(prefix)
        if (page := page or self.page) and (not self._page_turns or self._page_turns[-1][1] != page):
            self._page_turns.append((self._length, page))
        self._length = start + len(text)
        if self._length > MAX_PASSAGE_CHARACTERS:
            check_limit(f"{self.name}: has over", self._length, "characters", MAX_PASSAGE_CHARACTERS)
        return start
