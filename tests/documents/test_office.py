"""Workbooks, slides, books, mail, notebooks and AsciiDoc, through every interface."""

import base64
import random
from contextlib import suppress
from datetime import datetime, time, timedelta

import openpyxl
import pytest

from bidaf_plugin import Answerer, Index, InputError
from bidaf_plugin.app.server.replies import Limits
from bidaf_plugin.app.server.routes import make_app
from bidaf_plugin.documents.formats.number_formats import displayed
from tests.app.servers import send_in_process
from tests.documents.office import FILES, book, saved
from tests.helpers import bidaf

SAID = {
    "prices.xlsx": [
        "Prices",
        "Price list",
        "Lamps, Part: lantern, Price: $1,234.50, Discount: 12.5%, Since: 5 Mar 2024, Area: 3 m²",
        "Lamps, Part: torch, Price: ($4)",
    ],
    "launch.pptx": "Launch|• Print 10⁴|• Ship them|The launch is led by Nora Finch.|"
    "Sales|Region: North, Lead: Tom|May, Growth: 25%|In a group".split("|"),
    "voyage.epub": ["One", "10³ waves", "Two", "The ship was sailed by Zoë Holt."],
    "visit.eml": [
        "Café visit",
        "From: Zoë <zoe@example.org>",
        "Date: Tue, 05 Mar 2024 09:00:00 +0000",
        "The café is booked by Renée Roy for €5.",
        "menu.csv",
        "Dish: soup, Price: 4",
    ],
    "fit.ipynb": ["print(6 * 7)", "42", "Run: a, F1: 7", "Fit", "The model was fitted by Omar Reed."],
    "boiler.adoc": [
        "Boiler",
        "The boiler was made by Hobb & Sons. It holds 10³ litres, says the site.",
        *"Use|1. Open a_*b*|a. Slowly|2. Wait|stoke <all>|Valve: North, Bar: 4|Spare, Valve: South, Bar: 5".split("|"),
    ],
}
WARNED = {
    "prices.xlsx": ["1 formulas", "5 cells of Prices", "sheet Pay"],
    "launch.pptx": ["slide 1"],
    "visit.eml": ["map.png"],
}
ASKED = {
    "What is the price of the lantern?": ("prices.xlsx", "$1,234.50", {"sheet": "Prices", "row": 5}),
    "Who leads the launch?": ("launch.pptx", "Nora Finch", {"slide": 2}),
    "Who sailed the ship?": ("voyage.epub", "Zoë Holt", {}),
    "Who booked the café?": ("visit.eml", "Renée Roy", {}),
    "Who fitted the model?": ("fit.ipynb", "Omar Reed", {"cell": 2}),
    "Who made the boiler?": ("boiler.adoc", "Hobb & Sons", {"line": 5}),
    "What is the phone of Tom Reed?": ("staff.csv", "555 0200", {"line": 3}),
}


@pytest.mark.parametrize("name", SAID)
def test_the_text_is_what_is_displayed_and_what_is_left_out_is_named(read, texts, name):
    warnings = []
    assert texts(read(FILES[name](), name, warnings.append)) == SAID[name]
    assert all(part in warning for part, warning in zip(WARNED.get(name, []), warnings, strict=True))


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b"  \n"])
def test_mail_reads_alike_whatever_ends_its_lines(read, texts, line_end):
    assert texts(read(FILES["visit.eml"]().replace(b"\n", line_end), "a.eml"))[:4] == SAID["visit.eml"][:4]


def test_each_is_answered_and_cited_by_the_command_an_index_and_the_server(tmp_path, capsys):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content())
    answerer, index = Answerer.load(), Index(tmp_path / "index")
    app = make_app(answerer, Limits(10**7, 4))
    assert index.update(tmp_path)["read"] == len(FILES)
    for question, (name, answer, place) in ASKED.items():
        upload = {"name": name, "content": base64.b64encode(FILES[name]()).decode()}
        served = send_in_process(app, "POST", "/answer", json={"question": question, "documents": [upload]}).json()
        for found in (served, answerer.ask(question, index)):
            assert found["answer"] == answer and found["file"].endswith(name) and found.items() >= place.items()
    assert "prices.xlsx, sheet Prices, row 5, score" in bidaf(capsys, "ask", next(iter(ASKED)), tmp_path)[1]


def test_an_encoding_can_be_named_everywhere(tmp_path, capsys):
    (tmp_path / "a.txt").write_bytes(content := "Zoë ran home.".encode("cp1252"))
    assert bidaf(capsys, "ask", "Who ran?", tmp_path, "--encoding", "cp1252")[1].startswith("Zoë\n")
    assert "not the name of an encoding" in bidaf(capsys, "ask", "Who ran?", tmp_path, "--encoding", "zip")[2]
    (tmp_path / "b.txt").write_text("It rains.")
    assert (index := Index()).update(tmp_path)["skipped"] == 1
    assert index.update(encoding="cp1252")["skipped"] == index.update()["skipped"] == 0
    app = make_app(Answerer.load("fast"), Limits(10**7, 4))
    assert send_in_process(app, "POST", "/text?encoding=cp1252", content=content).json()["text"] == "Zoë ran home."


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused_by_name(read, name):
    content, chance = FILES[name](), random.Random(0)
    with pytest.raises(InputError, match=name):
        read(content[: len(content) // 2] if name[-4:] in ("xlsx", "pptx", "epub", "pynb") else b"\x80\x81 no", name)
    for _ in range(20):
        damaged = bytearray(content)
        damaged[chance.randrange(len(content))] = chance.randrange(256)
        with suppress(InputError):
            assert all(each.start < each.end for each in read(bytes(damaged), name).blocks)


def test_a_protected_book_and_a_vast_range_are_refused(read):
    cipher = '<encryption><CipherReference URI="book/text/b.xhtml"/></encryption>'
    with pytest.raises(InputError, match="DRM"):
        read(book(**{"META-INF/encryption.xml": cipher}), "a.epub")
    (sheets := openpyxl.Workbook()).active["XFD1048576"] = "far"
    assert "far" in read(saved(sheets), "a.xlsx").text
    sheets.active.merged_cells.ranges.add(openpyxl.worksheet.cell_range.CellRange("A1:ZZ99999"))
    with pytest.raises(InputError, match="the limit is 1,000,000"):
        read(saved(sheets), "a.xlsx")


MOMENT = datetime(2024, 3, 5, 14, 7, 9)
# Each text is what LibreOffice Calc displays.
FORMATS = [
    (0.1 + 0.2, "General", "0.3"),
    (1234567.891, "#,##0.00", "1,234,567.89"),
    (2.675, "0.00", "2.68"),
    (-0.5, "0%", "-50%"),
    (-1234, "#,##0_);[Red](#,##0)", "(1,234)"),
    (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
    (12.5, "#,##0.00 [$€-407]", "12.50 €"),
    (1500000, '0.0,,"M"', "1.5M"),
    (1500, '[>=1000000]0.0,,"M";[>=1000]0.0,"k";0', "1.5k"),
    (501, "00000", "00501"),
    (5550100, "000-0000", "555-0100"),
    (0.25, "#.0#", ".25"),
    (12345, "0.00E+00", "1.23E+04"),
    (0.00012, "0.0E+00", "1.2E-04"),
    (1.75, "# ?/?", "1 3/4"),
    (0.5, "# ?/8", "4/8"),
    (7, 'General" kg"', "7 kg"),
    (7, ";;;", ""),
    ("a", '"No. "@', "No. a"),
    (MOMENT, "dddd, mmmm d, yyyy", "Tuesday, March 5, 2024"),
    (MOMENT, "dd/mm/yy h:mm AM/PM", "05/03/24 2:07 PM"),
    (time(0, 7, 9), "mm:ss", "07:09"),
    (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
]


@pytest.mark.parametrize("value, code, text", FORMATS)
def test_number_formats(value, code, text):
    assert " ".join(displayed(value, code).split()) == text
