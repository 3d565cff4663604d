"""PowerPoint presentations as HTML, slide by slide, each with its notes."""

import io
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from bidaf_plugin.documents.builder import DocumentBuilder
from bidaf_plugin.documents.document import Document, DocumentFormat, File
from bidaf_plugin.documents.formats.drawings import body_html, diagram_html, paragraph_html
from bidaf_plugin.documents.formats.number_formats import displayed
from bidaf_plugin.documents.markup.reader import read_html
from bidaf_plugin.documents.package import Package, holds
from bidaf_plugin.limits import MAX_FILE_BYTES


def _read(file: File) -> Document:
    from pptx import Presentation  # Other files do without it.

    package, builder = Package(file), DocumentBuilder(file.name, unit="slide")
    presentation, hidden, footers = Presentation(io.BytesIO(file.content)), [], set[str]()
    size = presentation.slide_width or 0, presentation.slide_height or 0
    for builder.page, slide in enumerate(presentation.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(str(builder.page))
            continue
        title, name = slide.shapes.title, str(slide.part.partname)[1:]
        parts = [] if title is None else ["<h1>", *map(_line, title.element.iter("{*}p")), "</h1>"]
        on_slide = [each for each in slide.shapes if each != title and _is_inside(each, *size)]
        parts += _shapes(on_slide, footers)
        # python-pptx lists no shape that has an alternative form, as one with an equation has.
        parts += map(body_html, slide.element.iterfind(".//{*}Choice/{*}sp/{*}txBody"))
        diagrams = (each.target_part for each in slide.part.rels.values() if each.reltype.endswith("/diagramData"))
        parts += (
            diagram_html(package.parse(part)) for each in diagrams if (part := package.resolve(name, each.partname))
        )
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            parts += map(body_html, notes.element.iter("{*}txBody"))
        builder.leave_sections()
        read_html("".join(parts), builder)
    if hidden:
        file.warn(f"{file.name}: slide {', '.join(hidden)} is hidden, and was not read")
    return builder.build()


def _line(paragraph: Any) -> str:
    return f"{paragraph_html(paragraph)} "


def _is_inside(shape: Any, width: int, height: int) -> bool:
    if None in (shape.left, shape.top, shape.width, shape.height):
        return True
    return bool(-shape.width <= shape.left <= width and -shape.height <= shape.top <= height)


def _shapes(shapes: Iterable[Any], footers: set[str]) -> Iterator[str]:
    """From the top down. A footer comes only the first time."""
    for shape in sorted(shapes, key=lambda each: (each.top or 0, each.left or 0)):
        role = shape.placeholder_format.type.name if shape.is_placeholder else ""
        if shape.element.find("*/{*}cNvPr[@hidden='1']") is not None:
            continue
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes, footers)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)
        elif (body := shape.element.find("{*}txBody")) is not None:
            markup = body_html(body, has_bullets=role in ("BODY", "OBJECT") and len(body.findall("{*}p")) > 1)
            yield "" if markup in footers else markup
            footers.update([markup] * (role in ("FOOTER", "DATE")))


def _table(table: Any) -> str:
    markup = []
    for number, row in enumerate(table.rows):
        tag = "th" if number == 0 and table.first_row else "td"
        markup.append("<tr>")
        for cell in (each for each in row.cells if not each.is_spanned):
            text = body_html(cell.text_frame._txBody)
            markup.append(f"<{tag} colspan={cell.span_width} rowspan={cell.span_height}>{text}</{tag}>")
    return f"<table>{''.join(markup)}</table>"


def _chart(chart: Any) -> Iterator[str]:
    """Its title, and its numbers as a table."""
    yield from map(body_html, chart.element.iterfind(".//{*}title//{*}rich"))
    for plot in chart.plots:
        series = list(plot.series)
        formats = [each._element.findtext("{*}val//{*}formatCode") or "General" for each in series]
        rows = [
            f"<tr><td>{escape(str(category))}"
            + "".join(f"<td>{escape(displayed(*each))}" for each in zip(values, formats, strict=True))
            for category, *values in zip(plot.categories, *(each.values for each in series), strict=False)
        ]
        yield f"<table><tr><th>{''.join(f'<th>{escape(each.name)}' for each in series)}{''.join(rows)}</table>" * bool(
            rows
        )


PPTX = DocumentFormat(
    "PPTX", (".pptx", ".pptm"), _read, lambda content: holds(content, b"ppt/presentation"), MAX_FILE_BYTES
)
