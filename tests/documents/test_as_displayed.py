"""HTML and Markdown say what a person sees: no number is invented, and nothing unseen is read."""

import random
import re

import pytest

from bidaf_plugin.documents.collection import read_document

HTML = {
    "10<sup>5</sup> 10<sup>-<i>3</i></sup> 2<sup>n+1</sup> 10<sup>2.5</sup> 1<sup>st</sup>": "10⁵ 10⁻³ 2ⁿ⁺¹ 10^2.5 1st",
    "H<sub>2</sub>O 101<sub>2</sub> V<sub>max</sub> 10<sup>2</sup>3": "H₂O 101₂ V_max 10² 3",
    "in 1902<sup>4</sup>, 40<sup><a href=#n>1</a></sup>0": "in 1902 [4], 40 0",
    "<style>.e{vertical-align:super}</style>10<span class=e>5</span>": "10⁵",
    "10<i style='position:relative;top:-.5em'>5</i> 2<i style='vertical-align:top;font-size:70%'>8</i>": "10⁵ 2⁸",
    "1<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cups": "1 1/2 cups",
    "<math><msqrt><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn></msqrt>"
    "<annotation>a</annotation></math>": "√(x²+1)",
    "50 <font face=Symbol>m</font>g, <span style='font-family:Symbol'>&plusmn;</span>2": "50 μg, ±2",
    "<p style='display:flex'><span>10</span><span>20</span>": "10 20",
    "<style>p{display:none}#a{display:block}@media print{#a{display:none}}</style><p>a<p id=a>b": "b",
    "<style>@media(max-width:600px){.a{display:none}}@media(min-width:40em){.b{display:none}}</style>"
    "<p class=a>a<p class=b>b": "a",
    "<style>.was{text-decoration:line-through!important}</style><b class=was style='text-decoration:none'>6</b> 9": "9",
    "<p style='visibility:hidden'>a<b style='visibility:visible'>b</b><i>c</i></p><i style='opacity:0'>d</i>": "b",
    "<p style='position:absolute;left:-9999px'>a<p style='font-size:0'>b<i style='font-size:1rem'>c</i>": "c",
    "<link rel=stylesheet href=//a/b.css><p class=d-none>a<p class='hidden md:block'>b": "b",
    "<p class=hidden>a": "a",
    "<dialog>a</dialog><dialog open>b</dialog><div role=dialog aria-hidden=true>c</div><p popover>d": "b",
    "<h2><button aria-controls=p>Why?</button></h2><div id=p hidden>So.</div><button>Copy</button>": "Why?|So.",
    "<details><summary>Why?</summary>So.</details><p hidden=until-found>Too.": "Why?|So.|Too.",
    "Size: <select><option>S<option selected>M</select> <input value=3><input type=hidden value=4>": "Size: M 3",
    "<input type=checkbox>Tea <input type=radio checked>Milk": "☐ Tea ☑ Milk",
    "<ol type=A start=26><li>a<li>b<ol type=i reversed><li>c<li value=9>d</ol></ol>": "Z. a|AA. b|ii. c|ix. d",
    "<style>ol{list-style:upper-roman}</style><ol start=1994><li>a</ol>": "MCMXCIV. a",
    "<style>li:before{content:counters(n,'.')}</style><ol><li>a<li>b<ol><li>c</ol></ol>": "1. a|2. b|2.1 c",
    "<table><tr><th>Plan<th>Backup<tr><td>Pro<td><img alt=Yes></table><img alt=Photo>": "Plan: Pro, Backup: Yes",
    "<title/><svg><title>Icon</title><text>10</text><text>20</text></svg>": "10 20",
}
MARKDOWN = {
    "3~5 days or 7~10, 1~~2 or 3~~4, ~~old~~ `a~b`": "3~5 days or 7~10, 1~~2 or 3~~4, a~b",
    "2*3 and 4*5, 2**8 and 2**9, **5** and *6*": "2*3 and 4*5, 2**8 and 2**9, 5 and 6",
    "Run <select> on <your name> or <input> with <kbd>Tab</kbd>.<br>Go": (
        "Run <select> on <your name> or <input> with Tab. Go"
    ),
    "- [ ] Tea\n- [x] Milk": "• ☐ Tea|• ☑ Milk",
    "|Plan|Backup|\n|-|-|\n|Pro|![Yes](a.png)|": "Plan: Pro, Backup: Yes",
}


@pytest.mark.parametrize("source, seen", HTML.items())
def test_html(read, texts, source, seen):
    assert "|".join(texts(read(source, "a.html"))) == seen


@pytest.mark.parametrize("source, seen", MARKDOWN.items())
def test_markdown(read, texts, source, seen):
    assert "|".join(texts(read(source, "a.md"))) == seen


def test_a_saved_pages_style_sheet_counts_but_an_upload_reads_no_file(read, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page files").mkdir()
    (tmp_path / "page files/a.css").write_text('@import url("b.css");')
    (tmp_path / "page files/b.css").write_text(".old { display: none }")
    (tmp_path / "a.html").write_text(page := "<link rel=stylesheet href='page%20files/a.css?v=1'><p class=old>40<p>90")
    assert (read_document("a.html", print).text, read(page, "a.html").text) == ("90\n", "40\n\n90\n")


def test_markup_at_random_never_joins_two_numbers(read):
    chance = random.Random(0)
    marks = ["<sup>{}</sup>", "<sub>{}</sub>", "<span style='vertical-align:super'>{}</span>", "<img>{}<br>"]
    marks += ["<math><mn>{}</mn></math>", "<math><mfrac><mn>{0}</mn><mn>{0}</mn></mfrac></math>", "<input value={}>"]
    marks += ["<span style='display:inline-block'>{}</span>", "<select><option>{}</select>", "<sup>a{}</sup>"]
    for _ in range(200):
        parts = [chance.choice(marks).format(chance.randint(10, 99)) + chance.choice(["", "77"]) for _ in range(6)]
        assert not re.search("[0-9]{3}", read("11" + "".join(parts), "a.html").text)
