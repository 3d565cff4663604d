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
        "Confidential",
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
    assert [len(block.parents) for block in document.blocks[3:6]] == [1, 2, 1]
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
    with pytest.raises(InputError, match=r"a\.docx: unpacks to 2,.* the limit is 1,000,000"):
        read(content, "a.docx")


def test_a_damaged_file_is_named(read):
    with zipfile.ZipFile(other := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<a")
    for content in (saved(docx.Document())[:5_000], other.getvalue(), b""):
        with pytest.raises(InputError, match=r"a\.docx: not a DOCX file that can be read"):
            read(content, "a.docx")


def with_xml(word, body):
    for element in list(parse_xml(f"<w:body {nsdecls('w', 'm')}>{body}</w:body>")):
        word.element.body.insert(len(word.element.body) - 1, element)
    return saved(word)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(data="", code="", result=""):
    marks = [
        f'<w:r><w:fldChar w:fldCharType="{kind}">{data * (kind == "begin")}</w:fldChar></w:r>'
        for kind in ("begin", "separate", "end")
    ]
    return f"{marks[0]}<w:r><w:instrText>{code}</w:instrText></w:r>{marks[1]}{run(result)}{marks[2]}"


RAISED = '<w:vertAlign w:val="superscript"/>'
HALF = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
POWER = (
    "<m:sSup><m:e><m:r><m:t>1</m:t></m:r><m:r><m:t>0</m:t></m:r></m:e><m:sup><m:r><m:t>5</m:t></m:r></m:sup></m:sSup>"
)
CHOICES = (
    '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="S"/><w:listEntry w:val="M"/></w:ddList></w:ffData>'
)


@pytest.mark.parametrize(
    "runs, seen",
    [
        (run("10") + run("-", RAISED) + run("12", RAISED), "10⁻¹²"),
        (run("10") + run("5", '<w:position w:val="8"/>'), "10⁵"),
        (run("10") + run("5", '<w:rStyle w:val="Up"/>') + run("6", '<w:rStyle w:val="Gone"/>'), "10⁵"),
        (run("40") + '<w:r><w:footnoteReference w:id="2"/></w:r>' + run("5"), "40 5"),
        (run("3") + f"<m:oMath>{HALF}</m:oMath>" + run(" of ") + f"<m:oMath>{POWER}</m:oMath>", "3 1/2 of 10⁵"),
        (
            '<w:r><w:sym w:font="Symbol" w:char="F02D"/></w:r>' + run("2 ") + run("m", '<w:rFonts w:ascii="Symbol"/>'),
            "−2 μ",
        ),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run(" Tea"), "☑ Tea"),
        (
            field("<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>") + run(" Size ") + field(CHOICES),
            "☑ Size M",
        ),
    ],
    ids=range(8),
)
def test_runs_read_as_they_are_displayed(read, texts, runs, seen):
    word = docx.Document()
    word.styles.add_style("Up", 2).font.superscript = word.styles.add_style("Gone", 2).font.hidden = True
    assert texts(read(with_xml(word, f"<w:p>{runs}</w:p>"))) == [seen]


def test_headers_and_footers_stand_once_without_page_numbers(read, texts):
    word = docx.Document()
    word.add_heading("Terms")
    for section in (word.sections[0], word.add_section()):
        section.header.is_linked_to_previous = False
        section.header.paragraphs[0].text = "Contract KX-4471"
        section.first_page_header.paragraphs[0].text = "Never shown"
    pages = field("", " PAGE ", "1") + run(" of ") + field("", "NUMPAGES", "9")
    footer = f"<w:p {nsdecls('w')}>{run('Call 555, Page ')}{pages}</w:p>"
    word.sections[0].footer._element.append(parse_xml(footer))
    document = read(saved(word))
    assert texts(document) == ["Contract KX-4471", "Terms", "Call 555,"] and document.blocks[-1].headings == ()


def test_clauses_have_the_numbers_that_word_displays(read, texts):
    word = docx.Document()
    levels = [("upperRoman", "Article %1"), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
    scheme = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for n, (kind, text) in enumerate(levels)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'
    lists = "".join(
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="70"/>{restart * (n == 72)}</w:num>' for n in (70, 71, 72)
    )
    numbering = (
        f'<w:numbering {nsdecls("w")}><w:abstractNum w:abstractNumId="70">{scheme}</w:abstractNum>{lists}</w:numbering>'
    )
    word.part.numbering_part.element.extend(list(parse_xml(numbering)))
    clauses = [(70, 0), (70, 1), (70, 2), (70, 2), (71, 0), (70, 1), (72, 0), (72, 0)]
    heading = '<w:pStyle w:val="Heading1"/>'
    body = "".join(
        f'<w:p><w:pPr>{heading * (not level)}<w:numPr><w:ilvl w:val="{level}"/>'
        f'<w:numId w:val="{n}"/></w:numPr></w:pPr>{run("x")}</w:p>'
        for n, level in clauses
    )
    numbers = ["Article I", "I.1", "(a)", "(b)", "Article II", "II.1", "Article IX", "Article X"]
    assert texts(read(with_xml(word, body))) == [f"{each} x" for each in numbers]


@pytest.mark.parametrize(
    "style, expected",
    [("Light Grid Accent 1", ["Role: Miller, Name: Ida"]), ("Table Grid", ["Role: Name", "Miller: Ida"])],
)
def test_a_tables_look_marks_its_header(read, texts, style, expected):
    word = docx.Document()
    add_table(word, ["Role", "Name"], ["Miller", "Ida"]).style = style
    assert texts(read(saved(word))) == expected


def test_a_text_box_in_a_cell_is_read(read, texts):
    box = f"<w:r><w:pict><w:txbxContent><w:p>{run('Ida')}</w:p></w:txbxContent></w:pict></w:r>"
    table = f"<w:tbl><w:tr><w:tc><w:p>{run('Miller')}</w:p></w:tc><w:tc><w:p>{box}</w:p></w:tc></w:tr></w:tbl>"
    assert texts(read(with_xml(docx.Document(), table))) == ["Miller: Ida"]
