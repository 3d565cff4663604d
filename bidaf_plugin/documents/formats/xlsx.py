"""Excel workbooks: each visible sheet as a table, with its values as they are displayed."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bidaf_plugin.documents.builder import MAX_CELLS, DocumentBuilder
from bidaf_plugin.documents.characters import flowed
from bidaf_plugin.documents.document import Document, DocumentFormat, File
from bidaf_plugin.documents.formats.drawings import body_html
from bidaf_plugin.documents.formats.number_formats import displayed
from bidaf_plugin.documents.markup.reader import read_html
from bidaf_plugin.documents.notation import in_font, lowered, raised
from bidaf_plugin.documents.package import Package, holds
from bidaf_plugin.documents.tables import Merged, Row
from bidaf_plugin.limits import MAX_FILE_BYTES, check_limit

_CELL = re.compile(rb"<(?:\w+:)?c[ >]")
_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?\bref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_NOT_COMPUTED = re.compile(rb"""<c (?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>""")


def _read(file: File) -> Document:
    from openpyxl import load_workbook  # Other files do without it.
    from openpyxl.worksheet.cell_range import CellRange

    package, builder = Package(file), DocumentBuilder(file.name, unit="row")
    main = package.main_part()
    parts = {each.id: each.part for each in package.relations(main)}
    sheets = {
        each.get("name"): parts.get(each.xpath("string(@*[local-name() = 'id'])"))
        for each in package.parse(main).iter("{*}sheet")
    }
    cells = uncomputed = 0
    for content in map(package.read, filter(None, sheets.values())):
        # openpyxl makes an object for each place in these ranges.
        sizes = (CellRange(each.decode()).size for each in _RANGE.findall(content))
        cells += sum(1 for _ in _CELL.finditer(content)) + sum(size["rows"] * size["columns"] for size in sizes)
        check_limit(f"{file.name}: its tables have", cells, "cells or more", MAX_CELLS)
        uncomputed += len(_NOT_COMPUTED.findall(content))
    if uncomputed:
        file.warn(f"{file.name}: {uncomputed:,} formulas have no saved value; open it in a spreadsheet and save it")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about what openpyxl would lose if it saved the file.
        workbook = load_workbook(io.BytesIO(file.content), data_only=True, keep_links=False, rich_text=True)
    for sheet in workbook.worksheets:
        if sheet.sheet_state != "visible":
            file.warn(f"{file.name}: the sheet {sheet.title} is hidden, and was not read")
            continue
        builder.enter_section(sheet.title, 1)
        builder.page = 1
        if rows := list(_rows(sheet, builder, file)):
            builder.add_heading(sheet.title, 1, page=rows[0].page)
            builder.add_table(rows)
        for drawing in (each for each in package.relations(sheets[sheet.title] or "") if each.kind == "drawing"):
            for anchor in package.parse(drawing.part):
                builder.page = int(anchor.findtext("{*}from/{*}row") or 0) + 1
                read_html("".join(map(body_html, anchor.iter("{*}txBody"))), builder)
    return builder.build()


def _rows(sheet: Any, builder: DocumentBuilder, file: File) -> Iterator[Row]:
    hidden = {n for each in sheet.column_dimensions.values() if each.hidden for n in range(each.min, each.max + 1)}
    places: dict[int, dict[int, str | Merged]] = defaultdict(dict)
    bold, unseen = defaultdict(set), 0
    # The public way to list them would create every empty cell up to the furthest one.
    for (row, column), cell in sheet._cells.items():
        if cell.value is None:
            continue
        if column in hidden or (row in sheet.row_dimensions and sheet.row_dimensions[row].hidden):
            unseen += 1
        elif text := flowed(_text(cell)):
            places[row][column] = text
            bold[row].update([column] * bool(cell.font.b))
    if unseen:
        file.warn(f"{file.name}: {unseen:,} cells of {sheet.title} are hidden or filtered out, and were not read")
    columns = sorted({column for row in places.values() for column in row})
    for merged in sheet.merged_cells.ranges:
        for row, column in merged.cells:
            if row in places and (row, column) != (merged.min_row, merged.min_col):
                places[row][column] = Merged.ABOVE if row > merged.min_row else Merged.LEFT
    ranges = [sheet.auto_filter.ref, *(each.ref for each in sheet.tables.values() if each.headerRowCount)]
    headers = {int(found[0]) for each in ranges if (found := re.search(r"\d+", each or ""))}
    if (pane := sheet.sheet_view.pane) is not None and pane.state == "frozen" and pane.ySplit:
        headers.add(int(pane.ySplit))
    for row in sorted(places):
        builder.count_row(len(columns))
        strong = {n for n, column in enumerate(columns) if column in bold[row]} if bold[row] else ()
        is_apart = row - 1 not in places and not (
            row - 1 in sheet.row_dimensions and sheet.row_dimensions[row - 1].hidden
        )
        yield Row([places[row].get(each, "") for each in columns], row in headers, strong, page=row, is_apart=is_apart)


def _text(cell: Any) -> str:
    if not isinstance(cell.value, list):
        return "" if cell.font.strike else in_font(displayed(cell.value, cell.number_format), cell.font.name or "")
    pieces = []
    for run in cell.value:  # Text with several looks.
        font = getattr(run, "font", cell.font)
        text = in_font(str(run), getattr(font, "rFont", None) or "")
        pieces.append(
            "" if font.strike else {"superscript": raised, "subscript": lowered}.get(font.vertAlign, str)(text)
        )
    return "".join(pieces)


XLSX = DocumentFormat(
    "XLSX", (".xlsx", ".xlsm"), _read, lambda content: holds(content, b"xl/workbook.xml"), MAX_FILE_BYTES
)
