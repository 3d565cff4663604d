import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from allennlp.predictors import Predictor
from matplotlib import font_manager
from matplotlib.image import imread

from bidaf_plugin.app.cli import main as bidaf
from bidaf_plugin.loading import load_reader
from bidaf_plugin.readers.explanation import nearest_words
from bidaf_plugin.tasks.question import Question

QUESTION, PASSAGE = r"谁 paid $\frac$ or $5 <b>?", "小明 paid $x_$ for <script>mill</script> \x07 & more."


def run(archive, *outputs, passage=PASSAGE):
    flags = ["--model", archive, "--question", QUESTION, "--passage", passage, "--output", *outputs]
    return bidaf(["explain", *map(str, flags)])


@pytest.mark.parametrize(
    "model, titles",
    [
        ("tiny_archive", ["Similarity S", "Context-to-query", "query-to-context", "start p1", "end p2"]),
        ("tiny_match_lstm", ["left to right", "right to left", "start p1"]),
        ("tiny_sequence_model", ["left to right", "pointer step 2"]),
    ],
)
def test_every_format_shows_every_panel_and_keeps_text_as_text(model, titles, request, tmp_path, capsys):
    archive = request.getfixturevalue(model)
    png, svg, html = (tmp_path / f"a.{suffix}" for suffix in ("png", "svg", "html"))
    capsys.readouterr()
    assert run(archive, png, svg, html) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1]) == Predictor.from_path(archive).predict(
        QUESTION, PASSAGE
    )

    drawn, page = " ".join(ElementTree.parse(svg).getroot().itertext()), html.read_text(encoding="utf-8")
    for text in [*titles, "Before the contextual layer", "明", r"$\frac$"]:
        assert text in drawn and text in page
    assert QUESTION in drawn and "&lt;b&gt;" in page
    assert not any(outside in page for outside in ("<script", "<b>", "http", "src="))
    assert imread(png).std() > 0.05


def test_the_page_opens_at_the_answer_and_says_that_it_shows_one_window(tmp_path):
    passage = "It rained all day. " * 110 + "Ida Marsh built the mill in 1902. " + "It rained all day. " * 20
    flags = ["--model", "fast", "--question", "Who built the mill?", "--passage", passage]
    assert bidaf(["explain", *flags, "--output", str(tmp_path / "a.html")]) == 0
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "<mark>Ida Marsh</mark> built the mill in 1902." in page and "Only one is shown: tokens " in page
    first_map = page[page.index('<table class="heat">') : page.index("</table>")]
    assert first_map.count('scope="col"') == 36 and 'class="answer"><span>Ida<' in first_map
    query_to_context = page[page.index("Query-to-context") : page.index("Probabilities over")]
    assert "rgba(8,69,148,1.00)" in query_to_context


def test_the_arrays_obey_the_equations(tiny_archive):
    found = load_reader(tiny_archive).explain(Question("Who built it?", ("Ida built the mill.",)))
    S = np.exp(found.matrices["similarity"].astype(float))
    np.testing.assert_allclose(found.matrices["context_to_query"], S / S.sum(1, keepdims=True), rtol=1e-4)
    np.testing.assert_allclose(found.distributions["query_to_context"], S.max(1) / S.max(1).sum(), rtol=1e-4)
    first, last = found.answer.tokens
    assert found.distributions["p1"][first] * found.distributions["p2"][last] == pytest.approx(found.answer.score)
    assert found.nearest["embeddings"][1][0] == "built"


def test_an_export_is_explained_as_its_archive_is(tiny_archive, tmp_path):
    assert bidaf(["export", str(tiny_archive), "--output", str(tmp_path / "a.zip")]) == 0
    question = Question("Who built it?", ("It rains.", "Ida built the mill."))
    exported, archived = (load_reader(path).explain(question) for path in (tmp_path / "a.zip", tiny_archive))
    assert exported.nearest == archived.nearest and len(exported.nearest) == 2
    for name, expected in (archived.attention | archived.pointers).items():
        np.testing.assert_allclose((exported.attention | exported.pointers)[name], expected, atol=1e-3)


def test_nearest_words_go_by_angle_and_do_not_repeat():
    passage = np.array([[9.0, 9], [0.1, 0], [1, 0.1], [-1, 0]])
    assert nearest_words(np.array([[1.0, 0]]), passage, ["long", "same", "same", "opposite"], 2) == [["same", "long"]]


def test_a_png_without_a_font_for_its_text_says_so(tiny_archive, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    assert run(tiny_archive, tmp_path / "a.png") == 0
    assert "no installed font" in caplog.text and "明" in caplog.text


def test_refusals(tiny_archive, tmp_path, capsys):
    assert run(tiny_archive, tmp_path / "a.gif") == run(tiny_archive, tmp_path / "a.png", passage="a " * 1001) == 1
    errors = capsys.readouterr().err
    assert "must end in one of .png" in errors and "1,001 tokens" in errors


@pytest.mark.parametrize(
    "model, name",
    [
        ("accurate", "accurate"),
        ("auto", "accurate"),
        *((f"fixtures/stored/format_2/joint_bert.{suffix}", "joint_bert.") for suffix in ("tar.gz", "onnx.zip")),
    ],
)
def test_a_transformer_is_named_and_not_drawn_as_bidaf(model, name, tmp_path):
    svg, html = tmp_path / "a.svg", tmp_path / "a.html"
    flags = ["--model", model, "--question", "Who ran?", "--passage", "Ida ran.", "--output", str(svg), str(html)]
    assert bidaf(["explain", *flags]) == 0
    for text in (" ".join(ElementTree.parse(svg).getroot().itertext()), html.read_text(encoding="utf-8")):
        assert name in text and "(a transformer)" in text and "Self-attention from the passage" in text
        assert not re.search("Similarity S|to-context|to-query|contextual layer", text)


def test_the_default_is_a_bidaf(tmp_path):
    assert (
        bidaf(["explain", "--question", "Who ran?", "--passage", "Ida ran.", "--output", str(tmp_path / "a.html")]) == 0
    )
    assert "Model: bidaf (BiDAF" in (page := (tmp_path / "a.html").read_text()) and "Similarity S" in page


def test_the_page_works_out_the_score_and_says_when_no_answer_is_likelier(tmp_path, capsys):
    asked = "--question", "Which enzyme digests starch?", "--passage", "Ida Marsh built the mill in 1902."
    bidaf(["explain", "--model", "balanced", *asked, "--output", str(tmp_path / "a.html")])
    printed, page = capsys.readouterr().out, (tmp_path / "a.html").read_text()
    p1, p2, share = map(float, re.search(r"end: (\S+) × (\S+) = .*? probability (\S+),", page).groups())
    assert p1 * p2 * share == pytest.approx(json.loads(printed)["score"], abs=0.002)
    assert f"finds no answer, with probability {1 - share:.0%}" in page
