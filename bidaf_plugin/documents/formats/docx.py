"""Word documents as HTML, with tracked changes accepted. Only the parts that hold or shape text are unpacked."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from bidaf_plugin.documents.builder import DocumentBuilder
from bidaf_plugin.documents.characters import SOFT_GAP
from bidaf_plugin.documents.document import Document, DocumentFormat, File
from bidaf_plugin.documents.formats.drawings import diagram_html
from bidaf_plugin.documents.formats.word_styles import WordStyles, integer, is_on, value
from bidaf_plugin.documents.markup.reader import in_lists, read_html
from bidaf_plugin.documents.notation import equation, in_font, local_name
from bidaf_plugin.documents.package import Package, holds
from bidaf_plugin.limits import MAX_FILE_BYTES

_UNREAD = frozenset(("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "txbxContent", "rt"))
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CHARACTERS |= dict.fromkeys(("footnoteReference", "endnoteReference", "drawing", "pict", "object"), SOFT_GAP)
_PAGE_FIELD = re.compile(r"\s*(?:NUM|SECTION)?PAGES?\b")
_PAGE_NUMBER = "\ufdd0"
_PAGE_NUMBERING = re.compile(
    rf"(?i)(?:page|p\.|第)?[\s|–-]*{_PAGE_NUMBER}(?:\s*(?:of|/|页\W*共)\s*{_PAGE_NUMBER})?\s*[页–-]?"
)
_BODY_LEVEL = 9

# A paragraph's depth in a list, and its markup.
_Block = tuple[int, str]


class _Converter:
    def __init__(self, file: File) -> None:
        self._package = Package(file)
        main = self._package.main_part()
        self._root, self._related = self._package.parse(main), list(self._package.relations(main))
        if local_name(self._root) != "document":
            raise ValueError("it is another kind of Office file")
        self._styles = WordStyles(*map(self._part, ("styles", "numbering")))
        self._list, self._in_margin = "", False
        if self._root.find(".//{*}altChunk") is not None:
            file.warn(f"{file.name}: an embedded part is not read; save the file again in Word to merge it")

    def parts(self) -> Iterator[str]:
        """The page headers, the body and then the rest, each outside the others' sections."""
        yield self._margins("header")
        yield self._html(self._root)
        yield from (
            diagram_html(self._package.parse(each.part)) for each in self._related if each.kind == "diagramData"
        )
        yield from (self._html(part) for kind in ("footnotes", "endnotes") if (part := self._part(kind)) is not None)
        yield self._margins("footer")

    def _part(self, kind: str) -> Any:
        return next((self._package.parse(each.part) for each in self._related if each.kind == kind), None)

    def _margins(self, kind: str) -> str:
        """Each paragraph of the headers or footers that pages show, once and without page numbers."""
        parts = {each.id: each.part for each in self._related}
        shown: dict[str, None] = {}
        has_even = is_on(self._part("settings"), "evenAndOddHeaders")
        for reference in self._root.iter(f"{{*}}{kind}Reference"):
            attributes = {name.rpartition("}")[2]: each for name, each in reference.items()}
            is_used = {"first": is_on(reference.getparent(), "titlePg"), "even": has_even}
            if is_used.get(attributes.get("type", ""), True) and attributes.get("id") in parts:
                shown[parts[attributes["id"]]] = None
        self._in_margin = True
        blocks = [markup for part in shown for _, markup in self._blocks(self._package.parse(part))]
        self._in_margin = False
        return "".join(dict.fromkeys(blocks))

    def _html(self, parent: Any, in_cell: bool = False) -> str:
        return in_lists(self._blocks(parent, in_cell))

    def _blocks(self, parent: Any, in_cell: bool = False) -> Iterator[_Block]:
        depth = 0
        for element in _children(parent, "p", "tbl"):
            if local_name(element) == "tbl":
                yield (depth := 0), self._table(element)
                continue
            for depth, markup in self._paragraph(element, depth, in_cell):  # noqa: B020
                yield depth, markup
            for text_box in _children(element, "txbxContent"):
                yield from self._blocks(text_box, in_cell)

    def _paragraph(self, paragraph: Any, depth: int, in_cell: bool) -> Iterator[_Block]:
        """`depth` is that of the paragraph before."""
        style, text = self._styles.of(paragraph), self._text(paragraph)
        is_gone = not text and any(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{x}") is not None for x in ("del", "vanish"))
        if is_gone or style.name.startswith("toc "):
            return
        number = self._styles.next_number(style)
        level = integer(style.setting("outlineLvl"), _BODY_LEVEL)
        if style.name == "title" or style.name.startswith("heading "):
            level = integer(style.name.removeprefix("heading "), 0) - 1
        if not text.strip():
            return
        if level < _BODY_LEVEL:
            tag = "b" if in_cell or self._in_margin else f"h{min(level + 2, 6)}"
            label = escape(number.text) if number and number.text != "•" else ""
            yield 0, f"<div><{tag}>{label} {text}</{tag}></div>"
        elif number:
            nesting = number.depth + 1
            if nesting == 1 and style.name[:5] == "list " and style.name[-1] in "2345":  # As "List Bullet 2".
                nesting = int(style.name[-1])
            if nesting == 1 and number.list != self._list:
                self._list = number.list
                yield 0, ""
            yield nesting, f'<li data-marker="{escape(number.text)}">{text}</li>'
        else:
            yield depth * style.name.startswith("list "), f"<p>{text}</p>"

    def _table(self, table: Any) -> str:
        rows = [
            row for row in _children(table, "tr") if not (is_on(row, "trPr", "del") or is_on(row, "trPr", "hidden"))
        ]
        cells = [list(_children(row, "tc")) for row in rows]
        is_data = len(rows) > 1 and max(map(len, cells)) > 1 and table.find(".//{*}tbl") is None
        markup: list[str] = []
        for row, its_cells in zip(rows, cells, strict=True):
            is_header = is_on(row, "trPr", "tblHeader") or (row is rows[0] and self._styles.marks_first_row(table))
            tag, before = "th" if is_header else "td", integer(value(row, "trPr", "gridBefore"), 0)
            markup += "<tr>", f"<{tag} colspan={before}></{tag}>" * bool(before)
            for cell in its_cells:
                merged = " data-merged=1" * (value(cell, "tcPr", "vMerge") in ("1", "continue"))
                width = integer(value(cell, "tcPr", "gridSpan"), 1)
                markup.append(f"<{tag} colspan={width}{merged}>{self._html(cell, is_data)}</{tag}>")
        return f"<table>{''.join(markup)}</table>"

    def _text(self, paragraph: Any) -> str:
        pieces: list[str] = []
        style = self._styles.of(paragraph)
        # For each field that is open: whether its result is shown.
        fields: list[bool] = []
        for run in _children(paragraph, "r", "oMath"):
            if local_name(run) == "oMath":
                pieces.append(f"{SOFT_GAP}{escape(equation(run))}{SOFT_GAP}")
                continue
            look, text = self._styles.look(run, style), ""
            for part in _children(run, "t", "sym", "fldChar", "instrText", *_CHARACTERS):
                tag, attributes = local_name(part), {name.rpartition("}")[2]: each for name, each in part.items()}
                if tag == "fldChar":
                    kind = attributes.get("fldCharType")
                    fields = [*fields, True] if kind == "begin" else fields[:-1] if kind == "end" else fields
                    text += _form_field(part)
                elif tag == "instrText" and fields and self._in_margin and _PAGE_FIELD.match(part.text or ""):
                    fields[-1], text = False, text + _PAGE_NUMBER
                elif tag == "sym":
                    text += in_font(chr(int(attributes.get("char", "20"), 16) & 0xFFFF), attributes.get("font", ""))
                elif tag != "instrText" and all(fields):
                    text += _CHARACTERS.get(tag) or in_font(part.text or "", look.font)
            if self._in_margin and any(map(_PAGE_FIELD.match, run.getparent().values())):  # A field in one element.
                text = _PAGE_NUMBER
            if text and not look.is_unseen:
                tags = look.tags * (_PAGE_NUMBER not in text and not text.isspace())
                pieces += *(f"<{each}>" for each in tags), escape(text), *(f"</{each}>" for each in tags[::-1])
        # Word splits text into runs anywhere.
        joined = re.sub(r"</(su[pb])><\1>", "", "".join(pieces).replace("</b><b>", ""))
        return _PAGE_NUMBERING.sub(" ", joined) if self._in_margin else joined


def _form_field(character: Any) -> str:
    """The state of an older kind of check box or drop-down list."""
    if (box := character.find("{*}ffData/{*}checkBox")) is not None:
        return "☑" if is_on(box, "default" if value(box, "checked") is None else "checked") else "☐"
    if (choices := character.find("{*}ffData/{*}ddList")) is not None:
        chosen = integer(value(choices, "result") or value(choices, "default"), 0)
        return "".join(value(each) or "" for each in choices.findall("{*}listEntry")[chosen : chosen + 1])
    return ""


def _children(parent: Any, *tags: str) -> Iterator[Any]:
    """The elements with those tags below `parent`, also inside content controls and tracked insertions."""
    for child in parent:
        if (tag := local_name(child)) in tags:
            yield child
        elif tag not in _UNREAD and not (tag == "sdt" and is_on(child, "sdtPr", "showingPlcHdr")):
            yield from _children(child, *tags)


def _read(file: File) -> Document:
    builder = DocumentBuilder(file.name)
    for markup in _Converter(file).parts():
        read_html(markup, builder)
        builder.leave_sections()
    return builder.build()


DOCX = DocumentFormat(
    "DOCX", (".docx", ".docm", ".dotx"), _read, lambda content: holds(content, b"word/document"), MAX_FILE_BYTES
)
