"""A folder with a file of each format, as its usual library writes it."""

import io
import json
import zipfile
from datetime import date
from email.message import EmailMessage

import openpyxl
import pptx
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from pptx.chart.data import CategoryChartData


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Prices"
    area = CellRichText("3 m", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    rows = [["Price list"], [], ["Part", "Price", "Cost", "Discount", "Since", "Area"], ["Lamps"]]
    rows += [["lantern", 1234.5, 3, 0.125, date(2024, 3, 5), area], ["old", 1], [], ["torch", -4, 2, "=1/8"]]
    for row in rows:
        sheet.append(row)
    sheet.merge_cells("A4:F4")
    for name, code in {"B5": '"$"#,##0.00', "B8": '"$"0;("$"0)', "D5": "0.0%", "E5": "d mmm yyyy"}.items():
        sheet[name].number_format = code
    sheet.column_dimensions["C"].hidden = sheet.row_dimensions[6].hidden = True
    book.create_sheet("Pay").append(["secret", 1])
    book["Pay"].sheet_state = "hidden"
    return saved(book)


def presentation():
    deck = pptx.Presentation()
    hidden, first, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 1, 5))
    hidden.shapes.title.text, first.shapes.title.text, second.shapes.title.text = "Draft", "Launch", "Sales"
    hidden.element.set("show", "0")
    first.placeholders[1].text = "Print 10\nShip them"
    power = first.placeholders[1].text_frame.paragraphs[0].add_run()
    power.text = "4"
    power.font._element.set("baseline", "30000")
    first.notes_slide.notes_text_frame.text = "The launch is led by Nora Finch."
    first.shapes.add_textbox(-5_000_000, 0, 100, 100).text = "Off the slide"
    table = second.shapes.add_table(2, 2, 0, 0, 100, 100).table
    for cell, text in zip(table.iter_cells(), ("Region", "Lead", "North", "Tom"), strict=True):
        cell.text = text
    numbers = CategoryChartData("0%")
    numbers.categories = ["May"]
    numbers.add_series("Growth", [0.25])
    second.shapes.add_group_shape().shapes.add_textbox(0, 300, 100, 100).text = "In a group"
    second.shapes.add_chart(51, 0, 200, 100, 100, numbers)
    return saved(deck)


def book(**more):
    chapter = '<html><head><title/><link rel="stylesheet" href="../a.css"/></head><body>{}</body></html>'
    items = '<manifest><item id="b" href="text/b.xhtml"/><item id="a" href="text/a%201.xhtml"/></manifest>'
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/a.opf"/></rootfiles></container>',
        "book/a.opf": f'<package>{items}<spine><itemref idref="a"/><itemref idref="b"/></spine></package>',
        "book/a.css": ".up { vertical-align: super }",
        "book/text/b.xhtml": chapter.format("<h1>Two</h1><p>The ship was sailed by Zoë Holt.</p>"),
        "book/text/a 1.xhtml": chapter.format('<h1>One</h1><p>10<span class="up">3</span> waves</p>'),
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in (parts | more).items():
            archive.writestr(name, content)
    return file.getvalue()


def mail():
    message = EmailMessage()
    message["Subject"], message["From"], message["Date"] = (
        "Café visit",
        "Zoë <zoe@example.org>",
        "Tue, 05 Mar 2024 09:00:00 +0000",
    )
    message.set_content("Plain.")
    body = "<p style='display:none'>Preview</p><p>The café is booked by Renée Roy for €5.</p>"
    message.add_alternative(body, subtype="html", charset="cp1252", cte="quoted-printable")
    message.add_attachment("Dish,Price\nsoup,4\n", subtype="csv", filename="menu.csv")
    message.add_attachment(b"\x89PNG", "image", "png", filename="map.png")
    return message.as_bytes()


def notebook():
    outputs = [
        {"output_type": "stream", "text": ["\x1b[31m42\x1b[0m\n"]},
        {"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
        {"output_type": "execute_result", "data": {"text/html": "<table><tr><th>Run<th>F1<tr><td>a<td>7</table>"}},
    ]
    cells = [
        {"cell_type": "code", "source": "print(6 * 7)", "outputs": outputs},
        {"cell_type": "markdown", "source": ["# Fit\n", "The model was fitted by **Omar Reed**."]},
    ]
    return json.dumps({"cells": cells, "nbformat": 4}).encode()


ASCIIDOC = """= Boiler
:maker: Hobb & Sons
// secret

The boiler was made by {maker}.
It holds 10^3^ *litres*, says https://example.org[the site].
ifdef::draft[]
Secret.
endif::[]

== Use

. Open `a_*b*`
.. Slowly
. Wait

[source,sh]
----
stoke <all>
----

[cols="1,1",options="header"]
|===
|Valve |Bar
|North
|4
2+|Spare
|South |5
|===
"""
FILES = {
    "prices.xlsx": workbook,
    "launch.pptx": presentation,
    "voyage.epub": book,
    "visit.eml": mail,
    "fit.ipynb": notebook,
    "boiler.adoc": ASCIIDOC.encode,
    "staff.csv": "Name;Phone\nIda Marsh;555 0100\nTom Reed;555 0200\n".encode,
}
