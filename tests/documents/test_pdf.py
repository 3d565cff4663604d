"""PDFs, with each piece of text at a given place and in a given order of drawing."""

import io
import random

import pypdf
import pytest
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    RectangleObject,
    TextStringObject,
)

from bidaf_plugin.errors import InputError


def dictionary(**entries):
    def value(each):
        return NameObject(each) if type(each) is str else each

    return DictionaryObject({NameObject(f"/{key}"): value(each) for key, each in entries.items()})


def shown(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {800 - y} Td ({text}) Tj ET"


def pdf(*pages, turned=False):
    """Each page is a list of (x, distance from the top, text) or (x, distance, text, size), or of operators."""
    writer = pypdf.PdfWriter()
    font = dictionary(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for pieces in pages:
        page, stream = writer.add_blank_page(800, 800), DecodedStreamObject()
        drawn = [each if isinstance(each, str) else shown(*each) for each in pieces]
        stream.set_data("\n".join(["0 1 -1 0 800 0 cm"] * turned + drawn).encode("cp1252"))
        page.update(dictionary(Resources=dictionary(Font=dictionary(F=font)), Contents=writer._add_object(stream)))
    return writer


def saved(writer):
    writer.write(file := io.BytesIO())
    return file.getvalue()


def lines(x, y, *texts):
    return [(x, y + 12 * number, text) for number, text in enumerate(texts)]


LEFT = "The mill on the river was built in 1902 by", "a farmer from the north, whose name was Ida", "Marsh."
RIGHT = "The bridge below it is much older, and it", "was mended after the great flood by Tom", "Reed."


@pytest.mark.parametrize("seed", range(4))
def test_columns_and_tables_do_not_depend_on_the_order_of_drawing(read, texts, seed):
    table = [("Wheel", "Maker", "Year"), ("North", "Lena Holt", "1902"), ("South", "Omar Reed", "1911")]
    pieces = [(200, 100, "News of the valley", 18), *lines(60, 140, *LEFT), *lines(300, 140, *RIGHT)]
    pieces += [(60, 220, "The two wheels of the mill were made in the town, and both of them are still turning today.")]
    pieces += [(60 + 120 * x, 250 + 14 * y, text) for y, row in enumerate(table) for x, text in enumerate(row)]
    random.Random(seed).shuffle(pieces)
    document = read(saved(pdf(pieces, turned=seed % 2)))
    assert texts(document)[:3] == ["News of the valley", " ".join(LEFT), " ".join(RIGHT)]
    assert texts(document)[4:] == [f"Wheel: {wheel}, Maker: {maker}, Year: {year}" for wheel, maker, year in table[1:]]
    assert document.blocks[-1].headings == ("News of the valley",)


def test_a_sentence_runs_on_past_the_footnote_footer_and_header(read, texts, cite):
    bodies = [
        lines(60, 100, "A short history."),
        [*lines(60, 680, *LEFT[:2]), (60, 730, "1 See the parish book.", 7)],
        lines(60, 100, "Marsh, who later sold the mill to Lena Lind-", "qvist."),
    ]
    pages = [[(60, 40, "Valley Trust"), *body, (300, 770, f"Page {n} of 9")] for n, body in enumerate(bodies, 7)]
    document = read(saved(pdf(*pages)))
    story = " ".join(LEFT)[:-1] + ", who later sold the mill to Lena Lindqvist."
    assert texts(document) == ["Valley Trust", "A short history.", story, "1 See the parish book."]
    assert [cite(document, words)["page"] for words in ("Ida Marsh", "Lindqvist", "parish")] == [2, 3, 2]


def test_pages_that_only_resemble_each_other_lose_nothing(read, texts):
    said = [(f"The mill was sold in {year}.", "Nobody came.") for year in (1901, 1902, 1903)]
    document = read(saved(pdf(*([(60, 60, first), (60, 400, second)] for first, second in said))))
    assert texts(document) == [text for page in said for text in page]


def test_cells_of_several_lines_and_lists(read, texts):
    pieces = [(60, 100, "Part"), (160, 100, "Use"), (400, 100, "Mass")]
    pieces += [(60, 126, "Gate"), *lines(160, 120, "Holds the water", "back"), (400, 126, "9 kg")]
    pieces += [(60, 152, "Stone"), *lines(160, 152, "Grinds the", "corn"), (400, 152, "80 kg")]
    pieces += [(60, 220, "1."), (80, 220, "Open the gate"), (60, 232, "2."), (80, 232, "Wait"), (90, 244, "• a minute")]
    document = read(saved(pdf(pieces)))
    assert texts(document) == [
        "Part: Gate, Use: Holds the water back, Mass: 9 kg",
        "Part: Stone, Use: Grinds the corn, Mass: 80 kg",
        "1. Open the gate",
        "2. Wait",
        "• a minute",
    ]
    assert [len(block.parents) for block in document.blocks[2:]] == [1, 1, 2]


def test_form_fields_follow_their_labels(read, texts):
    writer = pdf([(60, 100, "Miller:"), (60, 130, "Since:"), (60, 160, "Code:")])
    fields = ArrayObject()
    for y, value, flags in [(130, "May 1902", 4), (100, "Zoë Marsh", 4), (160, "hidden", 2)]:
        box, text = RectangleObject([150, 795 - y, 350, 815 - y]), TextStringObject(value)
        field = dictionary(Type="/Annot", Subtype="/Widget", FT="/Tx", T=text, V=text, Rect=box, F=NumberObject(flags))
        fields.append(writer.add_annotation(0, field).indirect_reference)
    writer._root_object.update(dictionary(AcroForm=dictionary(Fields=fields)))
    assert texts(read(saved(writer))) == ["Miller: Zoë Marsh", "Since: May 1902", "Code:"]


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_an_encrypted_file_is_read_unless_it_needs_a_password(read, algorithm):
    def encrypted(password):
        writer = pdf(lines(60, 100, "Ida built it."))
        writer.encrypt(password, "owner", algorithm=algorithm)
        return saved(writer)

    assert read(encrypted("")).text == "Ida built it.\n"
    with pytest.raises(InputError, match="needs a password"):
        read(encrypted("secret"))


def test_text_thrown_onto_pages_at_random_is_all_read_once(read):
    chance = random.Random(0)
    for _ in range(30):
        words = iter(f"W{number}x" for number in range(1_000))
        places = [(x, y) for x in range(40, 700, 110) for y in range(200, 600, 13)]
        pages = [[(*place, next(words)) for place in chance.sample(places, chance.randint(1, 90))] for _ in range(2)]
        text = read(saved(pdf(*pages))).text
        assert [word for page in pages for _, _, word in page if word not in text] == []


SENTENCE = (60, 100, "The rent is reviewed by a surveyor.")
TILES = [(x, y) for x in range(20, 700, 70) for y in range(20, 780, 40)]


@pytest.mark.parametrize(
    "pieces, seen",
    [
        ([(60, 100, "10"), (71.1, 96, "-5", 7), (80, 100, "cells")], "10⁻⁵ cells"),
        (
            [(60, 100, "1902"), (82.2, 96, "4", 7), (86.2, 100, ", H"), (99, 102, "2", 7), (103, 100, "O")],
            "1902 [4], H₂O",
        ),
        (["BT /F 10 Tf 60 700 Td (10) Tj 4 Ts (5) Tj 0 Ts ( cells) Tj ET"], "10⁵ cells"),
        ([(60, 96, "4", 7), (64, 100, "1902 was wet.")], "⁴ 1902 was wet."),
        ([(60, 100, "Add 3"), (88, 96, "1", 7), (88, 104, "2", 7), (96, 100, "cups")], "Add 3 1/2 cups"),
        ([(60, 100, "Pay 40 90 euros."), "80 703 m 91 703 l S", "94 698.5 m 105 698.5 l S"], "Pay 90 euros."),
        ([(60, 100, "Over a grid line."), "20 703 m 700 703 l S"], "Over a grid line."),
        ([SENTENCE, (900, 100, "Outside."), "1 g", (60, 200, "White."), "3 Tr 0 g", (60, 300, "Unseen.")], SENTENCE[2]),
        (["50 690 100 30 re f 1 g", (60, 100, "White on black.")], "White on black."),
        ([SENTENCE, *(f"q .8 .6 -.6 .8 {x} {y} cm {shown(0, 800, 'COPY 77')} Q" for x, y in TILES)], SENTENCE[2]),
        ([SENTENCE, ".8 g", *((x, y, "COPY 77") for x, y in TILES)], SENTENCE[2]),
    ],
    ids=range(11),
)
def test_words_read_as_they_are_displayed(read, pieces, seen):
    assert read(saved(pdf(pieces))).text == seen + "\n"


def table(top, *rows):
    return [(60 + 100 * x, top + 18 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row) if text]


@pytest.mark.parametrize(
    "second, expected",
    [
        ([("Team", "$50", "20"), ("Max", "$90", "99")], "Plan: Max, Price: $90, Seats: 99"),
        ([("Plan", "Price", "Seats"), ("Max", "$90", "99")], "Plan: Max, Price: $90, Seats: 99"),
        ([("Office", "City", "Phone"), ("North", "Oslo", "555")], "Office: North, City: Oslo, Phone: 555"),
    ],
)
def test_a_table_at_the_top_of_a_page_goes_on_or_is_new(read, texts, second, expected):
    first = table(500, ("Plan", "Price", "Seats"), ("Pro", "$20", "5"), ("Basic", "$5", "1"))
    said = texts(read(saved(pdf(first, table(200, *second)))))
    assert said[-1] == expected and len(said) == 3 + (second[0][0] == "Team")


@pytest.mark.parametrize("shift", [0, 50])
def test_headings_over_several_columns_and_group_rows(read, texts, shift):
    rows = [
        ("Town", "In", "Out", "In", "Out"),
        ("North",),
        ("Oslo", "1", "2", "3", "4"),
        ("South",),
        ("Rome", "5", "6", "7", "8"),
    ]
    pieces = [(160 + shift, 200, "Spring"), (360 + shift, 200, "Autumn"), *table(218, *rows)]
    assert (
        texts(read(saved(pdf(pieces))))[-1]
        == "South, Town: Rome, Spring In: 5, Spring Out: 6, Autumn In: 7, Autumn Out: 8"
    )


def test_a_running_line_stands_once_without_its_page_number(read, texts, cite):
    pages = [
        [(60, 300, f"Text {word}."), (60, 770, f"Contract KX-4471 - Page {n} of 3")] for n, word in enumerate("abc", 1)
    ]
    document = read(saved(pdf(*pages)))
    assert (
        texts(document) == ["Text a.", "Text b.", "Text c.", "Contract KX-4471"] and cite(document, "KX")["page"] == 1
    )


def test_a_choice_is_read_by_its_label(read, texts):
    writer = pdf([(60, 100, "Country:")])
    options = ArrayObject(ArrayObject(map(TextStringObject, each)) for each in (("1", "France"), ("2", "Germany")))
    settings = {"T": TextStringObject("c"), "V": TextStringObject("2"), "Ff": NumberObject(1 << 17), "Opt": options}
    field = dictionary(
        Type="/Annot", Subtype="/Widget", FT="/Ch", Rect=RectangleObject([150, 695, 350, 715]), **settings
    )
    fields = ArrayObject([writer.add_annotation(0, field).indirect_reference])
    writer._root_object.update(dictionary(AcroForm=dictionary(Fields=fields)))
    assert texts(read(saved(writer))) == ["Country: Germany"]


def test_tightly_set_rows_stay_apart(read, texts):
    rows = [
        ("Town", "Pass", "Fee"),
        ("Adults",),
        ("Oslo", "Day", "$6"),
        ("", "Year", "$40"),
        ("Children",),
        ("Rome", "Day", "$3"),
    ]
    pieces = [(x, 100 + (y - 100) * 2 // 3, text) for x, y, text in table(100, *rows)]
    assert texts(read(saved(pdf(pieces))))[1:] == [
        "Adults, Town: Oslo, Pass: Year, Fee: $40",
        "Children, Town: Rome, Pass: Day, Fee: $3",
    ]


def test_drawn_lines_decide_the_rows_and_the_merged_cells(read, texts):
    rows = [
        ("Town", "Pass", "Use"),
        ("", "Day", "Pool"),
        ("Oslo", "Week", "Gym"),
        ("", "Year", "Both"),
        ("Rome", "Day", "Pool"),
    ]
    rules = [f"{left} {695 - 18 * n} m 350 {695 - 18 * n} l S" for n, left in enumerate((50, 150, 150, 50))]
    assert texts(read(saved(pdf(table(100, *rows) + rules)))) == [
        f"Town: {town or 'Oslo'}, Pass: {kind}, Use: {use}" for town, kind, use in rows[1:]
    ]
