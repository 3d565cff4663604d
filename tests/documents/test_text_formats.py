"""Plain text, Markdown and HTML, and the way back from their text to the file."""

import random

import pytest

from bidaf_plugin.errors import InputError


@pytest.mark.parametrize(
    "written, seen",
    [
        ("The \ufb01rst \ufb02ute, by Zoe\u0308 Ma\u00adrsh: 2 m²", "The first flute, by Zoë Marsh: 2 m²"),
        ("\u2f2d\u2f54在\u2ec4边。", "山水在西边。"),
        ("塔是1902年由孙立\r\n新建的。\r\n桥更老。", "塔是1902年由孙立新建的。\r\n桥更老。"),
        ("名单\n孙立新\n周小雨", "名单\n孙立新\n周小雨"),
        ("by Ida Lind-\n  qvist, a well-\nknown Anglo-\nSwede", "by Ida Lindqvist, a well-known Anglo-Swede"),
        ("A mill-race. The mill-\nrace, first-\nand last", "A mill-race. The mill-race, first- and last"),
    ],
)
def test_plain_text_changes_only_where_a_person_reads_it_otherwise(read, written, seen):
    assert read(written, "a.txt").text == seen


def test_plain_text_has_headings_lists_and_rows(read, texts, cite):
    document = read(
        "Mill\n====\n\nIt ran until\n1950. Then:\n1. Stop it\n   at once\n2. Go\n\nWheels\n------\n\n"
        "Wheel   Maker      Year\n-----------------------\nNorth   Ida Marsh  1902\nSouth   Tom Reed   1911\n",
        "a.txt",
    )
    assert texts(document)[:4] == ["Mill", "It ran until\n1950. Then:", "1. Stop it\n   at once", "2. Go"]
    assert document.blocks[-1].headings == ("Mill", "Wheels")
    assert [cell.heading for cell in document.blocks[-1].cells] == ["Wheel", "Maker", "Year"]
    assert (cite(document, "Tom")["sentence"], cite(document, "Tom")["line"]) == ("South Tom Reed 1911", 16)


MARKDOWN = """---
title: "The mill"
layout: page
---
<!-- It was built
by nobody. -->

## History<a name="history"></a> {#history}

It was built by **Ida** [Marsh][ida] \\& Sons\\. ![A photo](a.png) It cost ~~£4~~ £5&nbsp;000,[^1]
and `a_*b*` is a <title> or {% include x.html %}snake_case.

- Wheel
  1. Oak
  2. Iron

| Wheel | Maker |
|---|---|
| North \\| old | *Tom Reed* |

<table>
<tr><td>Miller</td><td>Lena Holt</td></tr>
<tr><td>Carter</td><td>Omar Reed</td></tr>
</table>

```sh
# grind *all*
```

[ida]: people/ida.md
[^1]: In gold.
"""


@pytest.mark.parametrize("line_end, encoding", [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-16")])
def test_markdown_is_read_as_it_is_rendered(read, texts, cite, line_end, encoding):
    document = read(MARKDOWN.replace("\n", line_end).encode(encoding), "a.md")
    assert texts(document) == [
        "The mill",
        "History",
        "It was built by Ida Marsh & Sons. It cost £5 000, and a_*b* is a <title> or snake_case.",
        "• Wheel",
        "1. Oak",
        "2. Iron",
        "Wheel: North | old, Maker: Tom Reed",
        "Miller: Lena Holt",
        "Carter: Omar Reed",
        "# grind *all*",
        "1. In gold.",
    ]
    assert [block.line for block in document.blocks] == [2, 8, 10, 13, 14, 15, 19, 22, 23, 26, 31]
    assert document.blocks[2].headings == ("The mill", "History")
    lines = {"Marsh": 10, "snake_case": 11, "Tom Reed": 19, "Omar": 23, "grind": 27, "gold": 31}
    assert {words: cite(document, words)["line"] for words in lines} == lines
    cited = cite(document, "Marsh & Sons")
    assert document.source[cited["start"] : cited["end"]] == "Marsh][ida] \\& Sons"
    assert (cited["heading"], cited["sentence"]) == ("History", "It was built by Ida Marsh & Sons.")


def test_html_is_read_as_a_browser_shows_it(read, texts, cite):
    document = read(
        """<!doctype html><title>Tab</title><style>p { color: red }</style><script>let a = "<p>b";</script>
        <nav><a href=a>Home</a></nav><h1>The <em>mi</em>ll<a class="headerlink">#</a></h1>
        <p hidden>Old<p style="DISPLAY: none">Older<p>Built by Zo&euml;<!-- or not --> Marsh<sup><a href=#n>1</a></sup>
        on 10<sup>3</sup> acres.<ol start=3><li>Stop<li><p>Go<p>Slowly</ol>
        <table><tr><td><h2>Wheels</h2><table>
        <tr><th rowspan=2>Wheel<th colspan=2>Size<tr><th>Width<th>Height
        <tr><td rowspan=2>North<td>2 m<td>5 m
        <tr><td><td>6 m</table></table></body></html><p>Miller: Lena<br>Carter: Omar"""
    )
    assert texts(document) == [
        "The mill",
        "Built by Zoë Marsh on 10³ acres.",
        "3. Stop",
        "4. Go",
        "Slowly",
        "Wheels",
        "Wheel: North, Size Width: 2 m, Size Height: 5 m",
        "Wheel: North, Size Height: 6 m",
        "Miller: Lena",
        "Carter: Omar",
    ]
    assert [cite(document, words)["line"] for words in ("Zoë", "10³ acres", "5 m", "6 m")] == [3, 4, 7, 8]


@pytest.mark.parametrize(
    "label, codec, text",
    [
        *((label, "cp1252", "Zoë’s €5–10") for label in ("ISO-8859-1", "latin1", "us-ascii")),
        ("gb2312", "gb18030", "孙立新𠀀"),
        ("x-sjis", "cp932", "①番"),
        ("iso-2022-jp", "iso2022_jp", "番号"),
        ("latin1", "utf-8", "Zoë"),
        ("utf-16", "utf-8", "Zoë"),
    ],
)
def test_html_may_declare_its_encoding(read, label, codec, text):
    assert read(f'<meta charset="{label}"><p>{text}'.encode(codec), "a.html").text == text + "\n"


@pytest.mark.parametrize(
    "name, marks, paragraph",
    [
        ("a.txt", ["{}", "\ufb01x {}", "ex-\nample {}"], "{}\n\n"),
        ("a.md", ["{}", "**{}**", "`{}`", "[{}](mill/{{}}.md)", "<!-- mill -->{}", "&amp; {}"], "So {}\n\n"),
        ("a.html", ["{}", "<b title='mill'>{}</b>", "<!-- mill\n-->{}", "&eacute; {}"], "<p>{}</p>\n"),
    ],
)
def test_start_end_and_line_are_those_of_the_file(read, cite, name, marks, paragraph):
    chance = random.Random(0)
    words = [f"mill{number}x" for number in range(200)]
    marked = [chance.choice(marks).format(word) + chance.choice([" ", " ", "\nand "]) for word in words]
    source = "".join(paragraph.format("".join(marked[first : first + 10])) for first in range(0, 200, 10))
    document = read(source, name)
    for word in words:
        cited, start = cite(document, word), source.index(word)
        assert (cited["start"], cited["end"]) == (start, start + len(word))
        assert cited["line"] == 1 + source.count("\n", 0, start)


def test_a_repeated_word_is_cited_where_it_stands(read, cite):
    source = "Ida ran, and\n[Ida](ida.md) sat, and\n*Ida* slept."
    cited = cite(read(source, "a.md"), "Ida slept")
    assert (cited["line"], source[cited["start"] : cited["end"]]) == (3, "Ida* slept")


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.md", ">" * 100_000, "nested too deeply"),
        ("a.html", "<div>a" * 5_000, "nested too deeply"),
        ("a.md", "|a" * 500 + "|\n" + "|-" * 500 + "|\n" + "|b\n" * 5_000, "the limit is 500,000"),
        ("a.html", "<table><tr><td>a<td>b<tr>" + "<td colspan=900>c" * 9, "the limit is 1,000"),
        ("a.html", "<table>" + "<tr><td>a<td>b" * 500_001, "cells; the limit is 1,000,000"),
        ("a.html", "<b>a</b>" * 2_000_001, "elements; the limit is 2,000,000"),
        ("a.md", "|a|b|\n|-|-|\n" + "|c|d|\n" * 250_000, "signs of markup; the limit is 1,000,000"),
        ("a.csv", "a," * 4_000_001, "separators; the limit is 4,000,000"),
    ],
    ids=range(8),
)
def test_a_small_file_that_would_cost_much_is_refused(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(content, name)
