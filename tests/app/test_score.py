import json
import re
import subprocess
import sys

import pytest

from bidaf_plugin.app.cli import main as bidaf
from bidaf_plugin.app.reports import error_analysis
from bidaf_plugin.corpora.example import Example, Label
from bidaf_plugin.text.scoring import score_squad2, span_scorer
from tests.helpers import record, write_squad

ANSWERS = {"1": "Ida Marsh", "b": "in 1902", "c": "<script>alert(1)</script>"}
AS_LINES = "\r\n\r\n".join(json.dumps({"id": int(k) if k == "1" else k, "answer": v}) for k, v in ANSWERS.items())


@pytest.fixture
def score(tmp_path, capsys):
    gold = write_squad(
        tmp_path / "gold.json",
        (
            "Ida Marsh built the mill in 1902.",
            record(1, "Who built it?", ("Ida Marsh", 0)),
            record("b", "When was it built?", ("1902", 28)),
            record("c", "What was <i>built</i>?", ("the mill", 16)),
            record("d", "In what year?", ("1902", 28)),
        ),
    )

    def run(predictions, *flags):
        (tmp_path / "predictions").write_text(predictions, encoding="utf-8-sig")
        status = bidaf(["score", str(gold), str(tmp_path / "predictions"), *map(str, flags)])
        output = capsys.readouterr()
        return output.err if status else json.loads(output.out)

    return run


@pytest.mark.parametrize(
    "text",
    [json.dumps(ANSWERS), json.dumps(ANSWERS, indent=2), '{"id": "d", "error": "no"}\n' + AS_LINES],
    ids=["official", "indented", "lines"],
)
def test_both_forms_score_alike_and_a_missing_answer_scores_zero(score, text, caplog):
    assert score(text) == pytest.approx({"exact_match": 25, "f1": 100 * (1 + 2 / 3) / 4, "total": 4, "missing": 1})
    assert "1 questions have no prediction and score 0, first 'd'" in caplog.text


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "holds no predictions"),
        ('["Ida"]', '[0]: expected an object with "id" and "answer"'),
        ('{"b": 1902}', "the value of 'b' is not text"),
        ('{"id": 1}\r{"id": 2}', 'line 1: expected an object with "id" and "answer"'),
        ('{"answer": "Ida"}', 'line 1: "id" is missing'),
        ('{"id": 1, "answer": "Ida"}\n{"id": 1, "answer": "Tom"}', "line 2: a second, different answer"),
        ('{"id": 1, "answer": "Ida"}\n{"id"', "line 2: not valid JSON"),
    ],
)
def test_bad_predictions_are_refused_by_place(score, text, message):
    assert message in score(text)


def test_the_report(score, tmp_path):
    (tmp_path / "other").write_text('{"1": "Ida Marsh", "b": "1902", "d": "1902"}')
    score(json.dumps(ANSWERS), "--report", tmp_path / "report.html", "--compare", tmp_path / "other")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "<i>" not in page and "&lt;script&gt;" in page
    text = " ".join(re.sub("<[^>]*>", " ", page).split())
    for row in (
        "B: 75.00 EM, 75.00 F1",
        "what 2 50.0% 0.0 0.0 50.0 50.0",
        "boundary: too long 1 25.0% 0.0 66.7 100.0 100.0",
        "1 3 75.0% 0.0 22.2",
        "A right 1 0 A wrong 2 1",
    ):
        assert row in text


def test_a_passage_marks_the_gold_answer_and_the_nearest_predicted_text():
    example = Example("a", "What?", "A mill race. The old mill race.", (Label("old mill", 17),), score_squad2, "")
    runs = error_analysis.marked_passage(error_analysis.judge(example, "mill race"))
    expected = [("A mill race. The ", ""), ("old ", "gold"), ("mill", "gold predicted"), (" race", "predicted")]
    assert runs == [*expected, (".", "")]


def test_the_worst_examples_come_from_many_articles():
    examples = [Example(n, "Who?", f"Ida {n}", (Label("Ida", 0),), score_squad2, "", f"{n // 30}") for n in range(900)]
    shown = error_analysis.worst([error_analysis.judge(each, "Tom") for each in examples])
    assert len({each.example.group for each, *_ in shown}) == len(shown) == 25


def test_the_report_never_replaces_an_input(score, tmp_path):
    assert "is one of the inputs" in score(json.dumps(ANSWERS), "--report", tmp_path / "predictions")


@pytest.mark.parametrize(
    "prediction, gold, kind",
    [
        ("Old Mill", "the old mill", "exact"),
        ("old mill race", "old mill", "boundary: too long"),
        ("mill", "old mill", "boundary: too short"),
        ("mill race", "old mill", "boundary: shifted"),
        ("北京", "北京市", "boundary: too short"),
        ("king of Spain", "duke of York", "wrong span"),
        ("millrace", "mill", "wrong span"),
        ("", "mill", "abstained"),
        ("mill", None, "answered an unanswerable question"),
        (None, "mill", "no prediction"),
    ],
)
def test_kinds_of_answer(prediction, gold, kind):
    example = Example("a", "Who?", "old mill race", (Label(gold, 0),) if gold else (), score_squad2, "")
    assert error_analysis.kind_of_answer(error_analysis.judge(example, prediction)) == kind


def test_scoring_loads_no_heavy_library(tmp_path):
    (tmp_path / "p.json").write_text("{}")
    script = f"""
import sys
from bidaf_plugin.app.cli import main
assert main(["score", "fixtures/squad/dev.json", {str(tmp_path / "p.json")!r}]) == 0
print(sorted({{"torch", "allennlp", "spacy", "matplotlib"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1] == "[]"


def judged(question, passage, gold, prediction):
    example = Example("q", question, passage, (Label(gold, passage.find(gold)),), span_scorer(passage, False), "test")
    return error_analysis.judge(example, prediction)


def test_chinese_questions_are_grouped_by_their_own_words_and_lengths():
    words = {
        "何時建成？": "何时",
        "怎樣去？": "怎样",
        "他多大？": "多大",
        "為何停工？": "为何",
        "在哪裡？": "哪里",
        "哪一年建成？": "哪年",
    }
    words |= {"几内亚的首都是什么？": "什么", "有幾個？": "几"}
    rows = [judged(question, "石桥建于清朝末年。", "清朝末年", "") for question in words]
    assert list(map(error_analysis.question_word, rows)) == list(words.values())
    assert error_analysis.tables(rows)["Characters in the shortest gold answer"][0][0].name == "3–4"


def test_only_an_answer_that_overlaps_the_gold_one_is_shifted():
    passage = "The old stone bridge stands near a bridge house."
    kinds = [
        error_analysis.kind_of_answer(judged("What?", passage, "stone bridge", each))
        for each in ("bridge stands", "bridge house")
    ]
    assert kinds == ["boundary: shifted", "wrong span"]


def test_a_comparison_shows_the_other_answer_and_says_what_is_missing(tmp_path):
    gold, first, second, report = (tmp_path / each for each in ("gold.csv", "a.json", "b.json", "report.html"))
    gold.write_text(
        "id,问题,文章,答案\n1,桥是谁建的？,桥是王芳建的。,王芳\n2,塔是谁建的？,塔是李明建的。,李明\n", encoding="utf-8"
    )
    first.write_text('{"1": "桥", "2": "李明"}', encoding="utf-8")
    second.write_text('{"1": "王芳建"}', encoding="utf-8")
    bidaf(["score", *map(str, (gold, first, "--compare", second, "--report", report))])
    page = report.read_text(encoding="utf-8")
    assert (
        '<html lang="zh">' in page
        and "<dt>B</dt><dd>王芳建" in page
        and "b.json</code> has no prediction for 1 of" in page
    )
