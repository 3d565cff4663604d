"""Word files, as python-docx writes them."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from bidaf_plugin.documents import package
from bidaf_plugin.errors import InputError


def saved(word):
    word.save(file := io.BytesIO())
    return file.getvalue()


def add_table(word, *rows):
    table = word.add_table(len(rows), len(rows[0]))
    for row, values in zip(table.rows, rows, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    return table


def test_headings_lists_and_tables(read, texts, cite):
    word = docx.Document()
    word.sections[0].header.paragraphs[0].text = "Confidential"
    word.add_heading("The mill", 0)
    word.add_heading("Use", 1)
    for text, style in [("Stop", "List Number"), ("Fully", "List Bullet 2"), ("Go", "List Number")]:
        word.add_paragraph(text, style)
    word.add_heading("Wheels", 1)
    table = add_table(word, ["Wheel", "Maker", "Year"], ["North", "Ida Marsh", "1902"], ["South", "", "1911"])
    table.cell(1, 1).merge(table.cell(2, 1))
    add_table(word, ["Miller", "Lena Holt"], ["Carter", "Omar Reed"])
    document = read(saved(word))
    assert texts(document) == [
        "The mill",
        "Use",
        "1. Stop",
        "• Fully",
        "2. Go",
        "Wheels",
        "Wheel: North, Maker: Ida Marsh, Year: 1902",
        "Wheel: South, Maker: Ida Marsh, Year: 1911",
        "Miller: Lena Holt",
        "Carter: Omar Reed",
    ]
    assert [len(block.parents) for block in document.blocks[2:5]] == [1, 2, 1]
    assert document.blocks[-1].headings == ("The mill", "Wheels")
    cited = {"file": "the file", "heading": "Wheels", "answer": "Omar", "sentence": "Carter: Omar Reed"}
    assert cite(document, "Omar") == cited | {"start": (start := document.text.rindex("Omar")), "end": start + 4}


def test_changes_are_accepted_and_hidden_text_is_left_out(read, texts):
    word = docx.Document()
    paragraph = f"""<w:p {nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
        <w:r><w:t>Built by</w:t><w:tab/></w:r><w:del><w:r><w:delText>Tom</w:delText></w:r></w:del>
        <w:ins><w:r><w:t>Ida</w:t></w:r></w:ins><w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r>
        <w:r><w:instrText>REF a</w:instrText></w:r>
        <w:sdt><w:sdtContent><w:hyperlink><w:r><w:t> Marsh.</w:t></w:r></w:hyperlink></w:sdtContent></w:sdt>
        <w:r><mc:AlternateContent>
        <mc:Choice><w:txbxContent><w:p><w:r><w:t>In a box</w:t></w:r></w:p></w:txbxContent></mc:Choice>
        <mc:Fallback><w:txbxContent><w:p><w:r><w:t>In a box</w:t></w:r></w:p></w:txbxContent></mc:Fallback>
        </mc:AlternateContent></w:r></w:p>"""
    word.element.body.insert(0, parse_xml(paragraph))
    assert texts(read(saved(word))) == ["Built by Ida Marsh.", "In a box"]


def test_the_limit_is_on_the_unpacked_size(read, monkeypatch):
    word = docx.Document()
    word.add_paragraph("a" * 2_000_000)
    monkeypatch.setattr(package, "MAX_XML_BYTES", 1_000_000)
    content = saved(word)
    assert len(content) < 100_000
    with pytest.raises(InputError, match=r"a\.docx: unpacks to 2,00.* the limit is 1,000,000"):
        read(content, "a.docx")


def test_a_damaged_file_is_named(read):
    with zipfile.ZipFile(other := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<a")
    for content in (saved(docx.Document())[:5_000], other.getvalue(), b""):
        with pytest.raises(InputError, match=r"a\.docx: not a DOCX file that can be read"):
            read(content, "a.docx")
