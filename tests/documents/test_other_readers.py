"""The comparison of `benchmarks.reading`, on a page of our own and on the PDF that Chromium prints of it."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from benchmarks.reading import compare, other_readers
from bidaf_plugin.documents.collection import read_document

PAGE = """<!doctype html><meta charset=utf-8><style>.old { display: none } td, th { padding: 4px 20px }</style>
<h1>Harbour fees</h1><p class=old>The fee was 40 euros.<p>The fee is 90 euros, for 3~5 days or 7~10 days.
<ol type=a><li>Moor at berth 12<li>Pay at the <b>office</b></ol><dialog>Code 7731</dialog>
<table><tr><th>Boat<th>Length<th>Fee<tr><td>Heron<td>14 m<td>€120<tr><td>Otter<td>8 m<td>€65</table>"""
NOTES = "# Fees\n\nIt costs 3*4 or ~~16~~ 20 euros. <!-- 55 -->\n\n| Boat | Fee |\n|-|-|\n| Heron | 120 |\n"


@contextmanager
def readers(*programs):
    if not all(map(shutil.which, programs)) and "CHROMIUM" not in os.environ:
        pytest.skip(f"needs {programs}")
    with other_readers() as read:
        yield read


def test_we_invent_no_number_and_lack_no_word(tmp_path):
    from playwright.sync_api import sync_playwright

    (tmp_path / "a.html").write_text(PAGE, encoding="utf-8")
    (tmp_path / "a.md").write_text(NOTES)
    with readers("chromium", "pdftotext", "pandoc") as read:
        theirs = {name: read(tmp_path / name) for name in ("a.html", "a.md")}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.set_content(PAGE)
        page.pdf(path=tmp_path / "a.pdf")
    subprocess.run(["pandoc", tmp_path / "a.md", "--from", "gfm", "--output", tmp_path / "a.docx"], check=True)
    with readers() as read:
        theirs |= {name: read(tmp_path / name) for name in ("a.pdf", "a.docx")}
    for name, text in theirs.items():
        found = compare(read_document(str(tmp_path / name), print), text)
        assert found.numbers > 3 and not found.only_ours and not found.lacking, name
    wrong = compare(read_document(str(tmp_path / "a.md"), print), "It costs 34 pounds")
    assert "20" in wrong.only_ours and "pounds" in wrong.lacking
