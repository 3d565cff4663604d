"""Adds the headings, paragraphs, lists and tables of HTML to a document."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from bidaf_plugin.documents.builder import MAX_CELLS, MAX_COLUMNS, DocumentBuilder
from bidaf_plugin.documents.characters import LABEL, SOFT_GAP, flowed, normalize
from bidaf_plugin.documents.markup.rendering import HEADINGS, render, whole_number
from bidaf_plugin.documents.markup.styles import styles_of
from bidaf_plugin.documents.tables import Merged, Row
from bidaf_plugin.errors import InputError
from bidaf_plugin.limits import check_limit

# As a tree, an element takes about 400 bytes.
MAX_ELEMENTS = 2_000_000
_LISTS = frozenset(("ul", "ol", "menu"))
_BLOCKS = _LISTS.union(
    HEADINGS,
    "address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form header hgroup hr legend li main p pre section summary table td th tr".split(),
)
# A browser shows what follows these tags, and libxml2 does not.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
# XHTML's way to write an empty one. In HTML the element would take in the rest of the file.
_EMPTY_RAW_TEXT = re.compile(r"<(title|script|style|textarea|iframe)\b([^<>]*)/>", re.IGNORECASE)
_LONGEST_CELL_OF_ONE_ROW = 100


def read_html(
    markup: str,
    builder: DocumentBuilder,
    line_of: Callable[[Any], int | None] = lambda _: None,
    linked: Callable[[str], bytes | None] = lambda _: None,
    clean: Callable[[str], str] = str,
) -> None:
    """`line_of` gives an element's line in the user's file, `linked` a style sheet's content by its link, and `clean`
    edits all text that is not code.
    """
    from lxml import etree  # Text files do without it.

    cells = sum(map(markup.count, ("<td", "<th>", "<th ", "<TD", "<TH>")))
    check_limit(f"{builder.name}: its tables have", cells, "cells", MAX_CELLS)
    check_limit(f"{builder.name}: has", markup.count("<") - markup.count("</"), "elements", MAX_ELEMENTS)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    markup = _EARLY_END.sub("", markup.replace("\r\n", "\n").replace("\r", "\n"))
    root = etree.fromstring(_EMPTY_RAW_TEXT.sub(r"<\1\2></\1>", markup).encode(errors="replace") or b" ", parser)
    if any(error.level_name == "FATAL" and "depth" in error.message for error in parser.error_log):
        raise InputError(f"{builder.name}: its elements are nested too deeply")
    if root is not None:
        render(root, styles_of(root, linked))
        _Reader(builder, line_of, clean).read(root)


def in_lists(blocks: Iterable[tuple[int, str]]) -> str:
    """For a format that gives each paragraph its depth in a list: their markup, inside that many lists."""
    parts: list[str] = []
    depth = 0
    for wanted, markup in [*blocks, (0, "")]:
        parts += "<ul>" * (wanted - depth), "</ul>" * (depth - wanted), markup
        depth = wanted
    return "".join(parts)


class _Reader:
    def __init__(
        self, builder: DocumentBuilder, line_of: Callable[[Any], int | None], clean: Callable[[str], str]
    ) -> None:
        self._builder, self._line_of, self._clean = builder, line_of, clean
        self._pieces: list[str] = []
        self._open: list[Any] = []
        self._marker = ""
        self._latest: Any = None
        self._code = self._depth = 0

    def read(self, root: Any) -> None:
        self._latest = root
        for event, element in self._walk(root, self._pieces):
            if event == "table":
                self._flush()
                self._read_table(element)
            elif event == "start":
                self._start(element)
            elif event == "end":
                self._end(element)
            elif self._open and self._open[-1].tag in HEADINGS:
                continue
            elif LABEL.match((element.tail or "").lstrip()) or _follows_break(element):
                self._flush()
                self._latest = element
        self._flush()

    def _walk(self, top: Any, pieces: list[str]) -> Iterator[tuple[str, Any]]:
        """Appends the text to `pieces`, and yields at each block's edges, line break and data table."""
        from lxml import etree

        walker, table = etree.iterwalk(top, ("start", "end")), None
        for event, element in walker:
            tag = element.tag
            if event == "start":
                if tag == "table" and _is_data_table(element):
                    walker.skip_subtree()
                    yield "table", (table := element)
                    continue
                if tag in _BLOCKS:
                    yield event, element
                text = element.text
                self._code += tag in ("code", "pre")
                if tag == "br":
                    text = "\n"
                    if not self._code:
                        yield "break", element
            else:
                self._code -= tag in ("code", "pre")
                if tag in _BLOCKS and element is not table:
                    yield event, element
                text = None if element is top else element.tail
            if text:
                pieces.append(text if self._code else self._clean(text))

    def _start(self, element: Any) -> None:
        self._flush()
        # What is inside a heading or code is of its kind.
        inherits = self._open and (self._open[-1].tag in HEADINGS or self._open[-1].tag == "pre")
        self._open.append(self._open[-1] if inherits else element)
        self._latest = element
        if element.tag in _LISTS:
            self._depth += 1
            self._builder.nest(self._depth)
        elif element.tag == "li":
            self._marker = element.get("data-marker", "•")

    def _end(self, element: Any) -> None:
        self._flush()
        self._open.pop()
        if element.tag in _LISTS:
            self._depth -= 1
            self._builder.nest(self._depth)
        elif element.tag == "li":
            self._marker = ""

    def _flush(self) -> None:
        text = "".join(self._pieces)
        self._pieces.clear()
        if not text.replace(SOFT_GAP, "").strip():
            return
        tag, line = self._open[-1].tag if self._open else "", self._line_of(self._latest)
        if tag in HEADINGS:
            number = self._marker if any(map(str.isalnum, self._marker)) else ""
            self._builder.add_heading(flowed(f"{number} {text}").rstrip("¶ "), HEADINGS[tag], line)
        elif tag == "pre":
            self._builder.add(normalize(text).strip(), "code", line, marker=self._marker)
        else:
            self._builder.add(flowed(text), "item" if self._marker else "paragraph", line, marker=self._marker)
        self._marker = ""

    def _read_table(self, table: Any) -> None:
        for caption in table.iter("caption"):
            self._builder.add(self._text(caption), line=self._line_of(caption))
        rows: list[Row] = []
        from_above: dict[int, int] = {}
        for row in sorted(table.iter("tr"), key=lambda each: each.getparent().tag == "tfoot"):
            places: dict[int, str | Merged] = dict.fromkeys(from_above, Merged.ABOVE)
            from_above = {column: left - 1 for column, left in from_above.items() if left > 1}
            column, strong, is_header = 0, set(), True
            for cell in row.iter("td", "th"):
                text = Merged.ABOVE if cell.get("data-merged") else self._text(cell)
                height = whole_number(cell, "rowspan") or MAX_CELLS  # 0 reaches to the end.
                is_header &= cell.tag == "th" or not (text or places)
                for part in range(min(max(1, whole_number(cell, "colspan")), MAX_COLUMNS)):
                    while column in places:
                        column += 1
                    places[column] = Merged.LEFT if part else text
                    strong.update([column] * (not part and _is_strong(cell)))
                    from_above |= {column: height - 1} if height > 1 else {}
                if column >= MAX_COLUMNS:
                    break
            cells = [places.get(column, "") for column in range(max(places, default=-1) + 1)]
            self._builder.count_row(len(cells))
            rows.append(Row(cells, is_header or row.getparent().tag == "thead", strong or (), self._line_of(row)))
        self._builder.add_table(rows)

    def _text(self, element: Any) -> str:
        if len(element) == 0:
            return flowed(self._clean(element.text or ""))
        pieces: list[str] = []
        for event, inner in self._walk(element, pieces):
            marker = inner.get("data-marker", "•") if event == "start" else "•"
            pieces.append(" " if marker == "•" else f" {marker} ")
        return flowed("".join(pieces))


def _is_strong(cell: Any) -> bool:
    if cell.tag == "th" or len(cell) == 0:
        return bool(cell.tag == "th")
    bold = "".join(text for each in cell.iter("b", "strong") for text in each.itertext())
    return bool(bold) and len("".join(bold.split())) >= len("".join("".join(cell.itertext()).split()))


def _is_data_table(table: Any) -> bool:
    """Other tables only arrange the page, and are read as paragraphs."""
    if table.get("role") == "presentation" or next(table.iterdescendants("table", *HEADINGS), None) is not None:
        return False
    rows = table.findall(".//tr")
    if len(rows) == 1 and any(len("".join(cell.itertext())) > _LONGEST_CELL_OF_ONE_ROW for cell in rows[0]):
        return False
    return any(sum(bool("".join(cell.itertext()).strip(f" \n\t\xa0{SOFT_GAP}")) for cell in row) > 1 for row in rows)


def _follows_break(element: Any) -> bool:
    previous = element.getprevious()
    return previous is not None and previous.tag == "br" and not (previous.tail or "").strip()
