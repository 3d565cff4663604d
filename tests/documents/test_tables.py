"""Which rows are headings, titles and groups. Every format's tables go through the same rules."""

import random

import pytest

from bidaf_plugin.errors import InputError


def html(table):
    """Rows are parted by / and cells by |. *a is bold, #a a `th`, a>2 spans columns and a^2 rows."""

    def cell(text):
        (text, _, wide), tag = text.partition(">"), "th" if text.startswith("#") else "td"
        text, _, high = text.partition("^")
        return (
            f"<{tag} colspan={wide or 1} rowspan={high or 1}>{'<b>' * text.startswith('*')}{text.lstrip('*#')}</{tag}>"
        )

    return "<table>" + "".join("<tr>" + "".join(map(cell, row.split("|"))) for row in table.split("/")) + "</table>"


@pytest.mark.parametrize(
    "table, said",
    [
        ("#Plan|#Price/*Pro|*$20/Basic|$5", "Plan: Pro, Price: $20/Plan: Basic, Price: $5"),
        ("*Plan|*Price/*Pro|*$20/Basic|$5", "Plan: Pro, Price: $20/Plan: Basic, Price: $5"),
        ("*Pro|*$20/Basic|$5", "Pro: $20/Basic: $5"),
        ("Plan|1 year|2 years/Pro|$20|$35", "Plan: Pro, 1 year: $20, 2 years: $35"),
        ("Town|2023|2024/Oslo|40|50", "Town: Oslo, 2023: 40, 2024: 50"),
        ("North|1902|1911/South|1950|1960", "North: 1902, 1911/South: 1950, 1960"),
        ("Town^2|Spring>2/In|Out/Oslo|4|5", "Town: Oslo, Spring In: 4, Spring Out: 5"),
        ("#|#Spring|#/Town|In|Out/Oslo|4|5", "Town: Oslo, Spring In: 4, Spring Out: 5"),
        (
            "#Name>2|#Town/Ida|Marsh|Oslo/Tom|Reed|Rome",
            "Name: Ida, Name: Marsh, Town: Oslo/Name: Tom, Name: Reed, Town: Rome",
        ),
        ("Fees>2/#Pass|#Fee/Day|$6", "Fees/Pass: Day, Fee: $6"),
        (
            "#Pass|#Fee/Adults>2/Day|$6/Children>2/Day|$3/Total|$9",
            "Adults, Pass: Day, Fee: $6/Children, Pass: Day, Fee: $3/Pass: Total, Fee: $9",
        ),
        ("#Pass|#Fee/*Adults|/Day|$6/Ask us.>2", "Adults, Pass: Day, Fee: $6/Ask us."),
        ("A>2/#Pass|#Fee/Day|$6/B>2/#Pass|#Fee/Day|$3", "A, Pass: Day, Fee: $6/B, Pass: Day, Fee: $3"),
        ("#Pass|#Fee/Year|/Day|$6", "Pass: Year/Pass: Day, Fee: $6"),
        ("#Pass|#Fee/#Year|/#Day|$6/#Week|$9", "Pass: Year/Pass: Day, Fee: $6/Pass: Week, Fee: $9"),
        ("#Pass|#Fee/Day|$6/#Town|#Code/Oslo|47", "Pass: Day, Fee: $6/Town: Oslo, Code: 47"),
        ("#Name|Rex|#Kind|Dog/#Owner|Ida|#Vet|Tom", "Name: Rex/Owner: Ida/Kind: Dog/Vet: Tom"),
        (
            "*Owner||*Pet|/Name|Ida|Name|Rex/Town|Oslo|Age|4",
            "Owner, Name: Ida/Owner, Town: Oslo/Pet, Name: Rex/Pet, Age: 4",
        ),
        (
            "Name|Town|Role|Code/Ida|Oslo|Cook|4/Tom|Rome|Host|none",
            "Name: Ida, Town: Oslo, Role: Cook, Code: 4/Name: Tom, Town: Rome, Role: Host, Code: none",
        ),
        ("Part|Mass|Note/|kg|/fuse|4|old", "Part: fuse, Mass kg: 4, Note: old"),
        (
            "A||B|/Part|Mass|Use|Note/fuse|4|x|y/lamp|5||",
            "A Part: fuse, A Mass: 4, B Use: x, B Note: y/A Part: lamp, A Mass: 5",
        ),
        ("Ida|5|5/Tom|6|6", "Ida: 5, 5/Tom: 6, 6"),
    ],
)
def test_each_value_gets_its_headings_and_its_group(read, texts, table, said):
    assert "/".join(texts(read(html(table), "a.html"))) == said


def test_no_text_of_a_random_table_is_lost(read):
    chance = random.Random(0)
    for _ in range(1_000):
        names, width = (
            (chance.choice(["w{}x", "w{}x:", "{}7 kg"]).format(n) for n in range(100, 999)),
            chance.randint(2, 6),
        )
        rows = [
            [chance.choice(["", next(names), next(names)]) for _ in range(width)] for _ in range(chance.randint(2, 7))
        ]
        marked = [
            [chance.choice(["", "", "*", "#"]) + each + chance.choice(["", "", "", ">2", "^2"]) for each in row]
            for row in rows
        ]
        text = read("a" + html("/".join(map("|".join, marked))), "a.html").text
        assert [each for row in rows for each in row if each.rstrip(":") not in text] == [], marked


CLEAN = 'Part,Price,Note\nfuse,4.50,"5 A, slow"\nlamp,12.00,\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        "Part\tPrice\tNote\nfuse\t4.50\t5 A, slow\nlamp\t12.00\n".encode("utf-16"),
        "sep=;\nPart;Price;Note;\nfuse;4.50;5 A, slow;\n;;;\nlamp;12.00;;\n",
        'Part, Price, Note\nfuse, 4.50, "5 A,\nslow"\nlamp, 12.00,\n',
    ],
    ids=range(5),
)
@pytest.mark.parametrize("title", [[], ["Stock"]])
def test_a_csv_file_reads_alike_however_it_was_saved(read, texts, content, title):
    if title and isinstance(content, str) and not content.startswith("sep"):
        content = f"Stock\n\n{content}"
    said = [each for each in texts(read(content, "a.csv")) if each != "Stock"]
    assert said == ["Part: fuse, Price: 4.50, Note: 5 A, slow", "Part: lamp, Price: 12.00"]


def test_a_csv_cell_is_cited_by_its_line(read, cite):
    cited = cite(read(CLEAN, "a.csv"), "12.00")
    assert (cited["line"], CLEAN[cited["start"] : cited["end"]]) == (3, "12.00")


@pytest.mark.parametrize("row, cause", [("fuse,4,50", "3 cells under 2 columns"), ('fuse,"4', "quote")])
def test_a_csv_row_that_would_be_misread_is_refused(read, row, cause):
    with pytest.raises(InputError, match=rf"a\.csv, line 3: .*{cause}"):
        read(f"Part,Price\nlamp,12\n{row}\nbulb,3\n", "a.csv")
