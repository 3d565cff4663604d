import json

from tests.helpers import bidaf, record, write_squad


def test_each_repaired_or_unusable_answer_is_listed_with_its_place(tmp_path, capsys):
    answers = {"good": ("met", 4), "shifted": ("Tom", 9), "twice": ("Ida", None), "absent": ("Oslo\x1b[2J", 0)}
    records = [record(name, "Who was it?", answer) for name, answer in answers.items()]
    path = write_squad(tmp_path / "a.json", ("Ida met Tom and Ida.", *records, record("none", "Why?")))
    status, output, _ = bidaf(capsys, "check", path)
    assert status == 0 and "\x1b" not in output and "format: SQuAD JSON (span questions)" in output
    assert f"repaired: {path}, data[0].paragraphs[0].qas[1] (id shifted): 'Tom': wrong offset; it stands at 8" in output

    report = json.loads(bidaf(capsys, "check", path, "--json")[1])
    outcomes = {"shifted": "repaired", "twice": "ambiguous", "absent": "unusable"}
    assert {each["id"]: each["outcome"] for each in report["findings"]} == outcomes
    counts = {"questions": 5, "passages": 1, "answers": 4, "unanswerable": 1}
    assert report["counts"] == counts | dict.fromkeys(outcomes.values(), 1)
    assert report["tokens"]["question"] == {"shortest": 2, "median": 4, "95th percentile": 4, "longest": 4}


def test_every_unreadable_row_is_listed_and_the_status_says_so(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("context,question,answer\n,Who?,Ida\nIda ran.,Who?,Ida\na,b,c,d\n")
    status, output, error = bidaf(capsys, "check", tmp_path / "a.csv")
    assert status == 1 and "line 2" in output and "line 4" in output and "questions: 1" in output
    assert "2 records cannot be read" in error
