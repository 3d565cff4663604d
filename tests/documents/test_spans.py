"""The model's span, fitted to lists, tables and paragraphs."""

import pytest

from bidaf_plugin.documents.citation import citation
from bidaf_plugin.documents.spans import fit_span

MANUAL = """# The mill

Ida Marsh built it

To start the mill:

1. Open the gate
2. Wait a minute
3. Pull the lever

## Opening hours

- Monday, at nine
- Friday, at ten

## Wheels

| Wheel | Maker | Year built | Width |
|---|---|---|---|
| North wheel | Lena Holt | 1902 | 2 m |
| South wheel | Omar Reed | 1911 | 3 m |

启动的步骤：

1. 开闸
2. 拉杆
"""
STEPS = "1. Open the gate 2. Wait a minute 3. Pull the lever"


@pytest.mark.parametrize(
    "question, chosen, expected",
    [
        ("What are the steps to start the mill?", "gate\n2. Wait", STEPS),
        ("List the steps.", "To start the mill", STEPS),
        ("How do I start the mill?", "Open the gate", STEPS),
        ("What is the first step to start the mill?", "Open the gate\n2", "Open the gate"),
        ("How long do I wait?", "a minute", "a minute"),
        ("What are the opening hours?", "nine", "Monday, at nine; Friday, at ten"),
        ("What are the opening hours on Friday?", "ten", "ten"),
        ("启动有哪些步骤？", "开闸", "1. 开闸 2. 拉杆"),
        ("Who built the mill?", "mill\n\nIda Marsh", "Ida Marsh"),
        ("What is the width of the south wheel?", "1902", "3 m"),
        ("Who made the south wheel?", "Lena", "Omar Reed"),
        ("Which wheel has the maker Omar Reed?", "Omar Reed", "South wheel"),
        ("Who made a wheel?", "Lena Holt, Year", "Lena Holt"),
    ],
)
def test_the_answer_is_the_list_cell_or_words_that_the_question_asks_for(read, question, chosen, expected):
    document = read(MANUAL, "a.md")
    start = document.text.index(chosen)
    assert citation(document, *fit_span(document, start, start + len(chosen), question))["answer"] == expected


def test_the_sentence_stays_in_its_row_item_or_paragraph(read, cite):
    document = read(MANUAL, "a.md")
    assert [cite(document, words)["sentence"] for words in ("Ida", "minute", "1911")] == [
        "Ida Marsh built it",
        "Wait a minute",
        "Wheel: South wheel, Maker: Omar Reed, Year built: 1911, Width: 3 m",
    ]


TOOLS = """| Tool | Licence | Purpose |
|---|---|---|
| sieve | MIT | sorts grain by its size |
| hoist | BSD | lifts sacks of grain to the loft |
"""


@pytest.mark.parametrize(
    "question, expected",
    [
        ("Which tool lifts sacks?", "hoist"),
        ("how do I sort grain", "sieve"),
        ("What licence has the tool that sorts grain?", "MIT"),
        ("What does the sieve do with grain?", "MIT"),
    ],
)
def test_a_question_that_describes_a_row_gets_its_name(read, question, expected):
    document = read(TOOLS, "a.md")
    start = document.text.index("MIT")
    assert document.text[slice(*fit_span(document, start, start + 3, question))] == expected


@pytest.mark.parametrize(
    "text, chosen, expected",
    [
        ("Pass --dry-run, or not.", "dry", "--dry-run"),
        ("Call read.csv().", "csv", "read.csv()"),
        ("Edit ~/.config/mill.toml.", "config/mill", "~/.config/mill.toml"),
        ("See https://example.org/a: it helps.", "example", "https://example.org/a"),
        ('Write to "/tmp/a" now.', 'to "/tmp', 'to "/tmp/a"'),
        ("The mill (built in 1902) stands.", "mill (built in 1902", "mill (built in 1902)"),
        *((text, "Paris", "Paris") for text in ("A Paris-based firm.", "In Paris/Rome.", "In (Paris).", "在Paris的")),
    ],
)
def test_a_span_does_not_cut_a_technical_name_or_leave_a_bracket_open(read, text, chosen, expected):
    document, start = read(text, "a.txt"), text.index(chosen)
    assert document.text[slice(*fit_span(document, start, start + len(chosen), "What?"))] == expected


def test_the_heading_of_an_empty_column_is_kept(read):
    assert read("| Part | Owner |\n|---|---|\n| wheel | |\n", "a.md").text == "Owner\n\nPart: wheel.\n"


@pytest.mark.parametrize(
    "source, question, chosen, expected",
    [
        ("Meal:\n\n☐ Fish\n\n☒ Rice\n\n☐ Soup", "What is the meal?", "Soup", "Rice"),
        ("Meal: ☐ Fish ☑ Rice ☐ Soup", "What is the meal?", "Fish ☑ Rice", "Rice"),
        ("Meal: Fish ☐ Rice ☑", "What is the meal?", "Fish", "Rice"),
        ("Meal: ☐ Fish ☐ Rice", "What is the meal?", "Fish", None),
        ("- [x] Book hall\n- [ ] Send cards by May", "What is still open?", "Book hall", "Send cards by May"),
        ("- [x] Book hall\n- [ ] Send cards by May", "When are cards sent?", "May", "May"),
        ("|Ask|Yes|No|\n|-|-|-|\n|Pets|☐|☑|", "Any pets?", "Yes", "No"),
        ("|Meal|Chosen|\n|-|-|\n|Fish|☐|\n|Rice|☑|", "Which meal?", "Fish", "Rice"),
        ("Ida cooks. Meal: ☐ Fish ☑ Rice", "Who cooks?", "Ida", "Ida"),
    ],
)
def test_among_options_the_answer_is_the_ticked_one(read, source, question, chosen, expected):
    document = read(source, "a.md")
    span = fit_span(document, start := document.text.index(chosen), start + len(chosen), question)
    assert (span and document.text[slice(*span)]) == expected
