"""`bidaf ask` and `bidaf predict`, with the bundled models."""

import json
import subprocess
import sys

import docx
import pytest

from bidaf_plugin.readers.bundled import archive_path, exported_path
from tests.helpers import ROOT, bidaf, json_lines, write_pdf

FILLER = "The winters there are long, and few records survive from those years.\r\n"


@pytest.mark.parametrize("model", ["auto", "accurate", "balanced", "fast", "bidaf"])
def test_the_answer_comes_in_its_context_with_file_and_line(capsys, model):
    status, output, _ = bidaf(capsys, "ask", "Who built the mill?", "fixtures/notes.txt", "--model", model)
    answer, *context, place = output.splitlines()
    assert (status, answer) == (0, "Ida Marsh")
    assert context[0] == "  | The mill was built by [[Ida Marsh]] in 1902, on the site of an older forge. It"
    assert place.startswith("  fixtures/notes.txt, line 6, score ")


@pytest.mark.parametrize("form", [archive_path, exported_path])
def test_both_english_models_fit_in_25_megabytes(form):
    assert sum(form(name).stat().st_size for name in ("balanced", "fast")) <= 25_000_000


def test_all_bundled_files_fit_in_a_package_of_100_megabytes():
    assert sum(each.stat().st_size for each in archive_path("fast").parent.iterdir()) < 98_000_000


def test_a_folder_of_text_markdown_and_pdf(tmp_path, capsys, caplog):
    (tmp_path / "long.TXT").write_bytes((FILLER * 3000 + "The dam was designed by Omar Reed.").encode("utf-8-sig"))
    (tmp_path / "a.md").write_text("# Tower\n\nThe tower was painted by **Lena Holt** in [1950](http://a/b).\n")
    write_pdf(tmp_path / "b.pdf", "A history of the town.", None, "The chapel was finished in 1410.")
    write_pdf(tmp_path / "scan.pdf", None)
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.4 and no more")
    (tmp_path / "old.txt").write_bytes("Zoë".encode("cp1252"))
    (tmp_path / "c.docx").write_bytes(b"PK")
    (tmp_path / "中文.txt").write_text("小明住在北京。", encoding="utf-8")

    def ask(question):
        answer = json.loads(bidaf(capsys, "ask", question, tmp_path, tmp_path / "none.txt", "--json")[1])
        return answer["answer"], answer["file"].rpartition("/")[2], answer.get("line"), answer.get("page")

    assert ask("Who designed the dam?") == ("Omar Reed", "long.TXT", 3001, None)
    assert ask("Who painted the tower?") == ("Lena Holt", "a.md", 3, None)
    assert ask("When was the chapel finished?") == ("1410", "b.pdf", None, 3)
    for warning in (
        "scan.pdf: the PDF has no text",
        "b.pdf: no text on page 2",
        "cut.pdf: not a PDF",
        "old.txt, line 1: not UTF-8",
        "c.docx: not a DOCX file",
        "none.txt: no such file",
    ):
        assert warning in caplog.text


def test_tables_lists_and_headings_in_html_markdown_and_docx(tmp_path, capsys):
    rows = [("Ferry", "Skipper", "Seats"), ("Heron", "Lena Holt", "40"), ("Otter", "Omar Reed", "25")]
    (tmp_path / "a.html").write_text("<h1>Ferries</h1><table>" + "".join("\n<tr><td>" + "<td>".join(r) for r in rows))
    (tmp_path / "b.md").write_text("The steps to light the stove are:\n\n1. Open the flue\n2. Add wood\n3. Light it\n")
    word = docx.Document()
    word.add_heading("Chapel")
    word.add_paragraph("The chapel was painted by Ida Marsh.")
    word.save(tmp_path / "c.docx")

    seats = json.loads(bidaf(capsys, "ask", "How many seats does the Otter have?", tmp_path, "--json")[1])
    assert (seats["answer"], seats["line"], seats["heading"]) == ("25", 4, "Ferries")
    assert (tmp_path / "a.html").read_text()[seats["start"] : seats["end"]] == "25"
    steps = bidaf(capsys, "ask", "What are the steps to light the stove?", tmp_path)[1]
    assert steps.startswith("1. Open the flue 2. Add wood 3. Light it\n")
    answer, *_, place = bidaf(capsys, "ask", "Who painted the chapel?", tmp_path)[1].splitlines()
    assert answer == "Ida Marsh" and "c.docx, score " in place and place.endswith(', under "Chapel"')


def test_it_says_when_it_has_no_good_answer(capsys):
    asked = "ask", "Which enzyme digests starch in the stomach?", "fixtures/notes.txt"
    assert bidaf(capsys, *asked)[1].startswith("No good answer was found.")
    answer = json.loads(bidaf(capsys, *asked, "--json")[1])
    assert (answer["answer"], answer["start"]) == ("", None)
    assert json.loads(bidaf(capsys, *asked, "--json", "--threshold", 0)[1])["answer"]


def test_with_nothing_to_read_it_fails_in_one_line(tmp_path, capsys):
    assert bidaf(capsys, "ask", "Who?", tmp_path)[::2] == (1, "bidaf ask: there is no document to read\n")


def test_predict_keeps_the_order_answers_the_rest_and_fails_at_the_end(tmp_path, capsys):
    years = range(1800, 1860)
    lines = [json.dumps({"id": n, "question": "When was it built?", "context": f"It was built in {n}."}) for n in years]
    lines[0], lines[20], lines[30] = "{broken", '{"id": "x", "question": "Who?"}', '{"question": "Zo\xeb?"}'
    (tmp_path / "in.jsonl").write_bytes("\r\n".join(lines).encode("cp1252"))
    status, _, error = bidaf(capsys, "predict", tmp_path / "in.jsonl", "--output", tmp_path / "out", "--threads", 3)
    results = json_lines(tmp_path / "out")
    assert status == 1 and "3 of 60 questions" in error
    assert [each.get("answer") for each in results] == [None if n in (1800, 1820, 1830) else str(n) for n in years]
    assert results[20] == {"id": "x", "error": f'{tmp_path / "in.jsonl"}, line 21: "passage" is missing'}
    assert "line 31: not UTF-8" in results[30]["error"]


def test_predict_takes_a_table_without_answers_and_will_not_overwrite_it(tmp_path, capsys):
    path = tmp_path / "in.csv"
    path.write_text('Question;Passage\nWho ran?;Ida Marsh ran home.\nWho sat?;"Tom sat.\n')
    status, output, _ = bidaf(capsys, "predict", path)
    first, second = map(json.loads, output.splitlines())
    assert (status, first["id"], first["answer"]) == (1, "in.csv#1", "Ida Marsh") and "line 3" in second["error"]
    assert bidaf(capsys, "predict", path, "--output", path)[0] == 1 and path.read_text().startswith("Question")


def test_answering_checking_and_scoring_import_neither_torch_nor_allennlp(tmp_path):
    script = f"""
import sys
from bidaf_plugin.app.cli import main
from bidaf_plugin.text.tokens import tokenize
data, out = "fixtures/chinese/dev.json", {str(tmp_path / "out")!r}
assert main(["ask", "Who?", "fixtures/notes.txt"]) == main(["predict", data, "--output", out, "--model", "fast"]) == 0
assert main(["score", data, out]) == main(["check", data]) == 0
assert tokenize("Don't.").words() == ["Do", "n't", "."]
assert not sys.modules.keys() & {{"torch", "allennlp"}}
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
