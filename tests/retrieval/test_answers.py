"""Answers from an index, through Python, the commands and the server."""

import base64
import json
from itertools import combinations
from pathlib import Path

import httpx
import pytest

from bidaf_plugin import Answerer, Index, InputError
from bidaf_plugin.text.yes_no import is_yes_no
from tests.app.servers import serving
from tests.helpers import ROOT, bidaf, write_pdf

MILL = "Who built the mill?"


@pytest.fixture(scope="module")
def answerer():
    return Answerer.load()


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library") / "docs"
    folder.mkdir()
    mill = (
        "# Mill\n\nIt stands by the river. The mill was built by **Ida Marsh** in 1902. Dogs are not allowed inside.\n"
    )
    (folder / "mill.md").write_text(mill)
    (folder / "dam.txt").write_text("The dam was built by Omar Reed, and painted by Lena Holt.")
    (folder / "桥.txt").write_text("石桥建于1932年。桥上不可以骑车。", encoding="utf-8")
    write_pdf(folder / "chapel.pdf", "A history of the town.", "The chapel was finished in 1410.")
    Index(folder.with_name("index")).update(folder)
    return folder


@pytest.fixture
def index(docs):
    return docs.with_name("index")


def test_an_index_and_its_paths_give_the_same_cited_answer(answerer, docs, index):
    result = answerer.ask(MILL, Index(index), 5)
    assert result == answerer.ask(MILL, docs, 5) == answerer.ask(MILL, docs / "*", 5)
    assert (result["answer"], result["line"], result["heading"]) == ("Ida Marsh", 3, "Mill")
    assert result["sentence"] == "The mill was built by Ida Marsh in 1902." and result["best_span"] == [12, 13]
    assert Path(result["file"]).read_text()[result["start"] : result["end"]] == "Ida Marsh"
    assert answerer.ask("When was the chapel finished?", Index(index))["page"] == 2


def test_runners_up_do_not_overlap_and_more_of_them_only_append(answerer, index):
    answers = answerer.ask(MILL, Index(index), 6)["answers"]
    assert len(answers) == 6 and len({each["file"] for each in answers}) > 1
    assert answers[:2] == answerer.ask(MILL, Index(index), 2)["answers"]
    for one, other in combinations(answers, 2):
        assert one["file"] != other["file"] or one["end"] <= other["start"] or other["end"] <= one["start"]


@pytest.mark.parametrize(
    "question, expected",
    [
        *((each, True) for each in ("Is it red?", "can I swim", "Doesn't it leak?", "When it rains, can I swim?")),
        *((each, True) for each in ("Is it open or not?", "Do you know if it leaks?", "可以骑车吗？", "它是不是红的")),
        *(
            (each, False)
            for each in ("Can you tell me who built it?", "Is it red or blue?", "Who is it?", "Island size?")
        ),
        *((each, False) for each in ('Is it "high" or "very high" in rank?', "Was it loved or hated in the west?")),
        *((each, True) for each in ("will it rain", "Will Ida come?", "So, does it leak?")),
        *((each, False) for each in ("Will Smith starred in which film?", "May 2020 sales figures", "Can't log in")),
        *((each, False) for each in ("ERROR: could not serialize access - what do I do?", "Do not disturb mode")),
        *((each, False) for each in ("In what year, did it open?", "Will Smith married whom?", "你知道谁来了吗？")),
    ],
)
def test_yes_no_questions_are_told_by_their_form(question, expected):
    assert is_yes_no(question) == expected


def test_a_yes_no_question_gets_the_sentence_that_settles_it(answerer, index, capsys):
    result = answerer.ask("Can I bring my dog into the mill?", Index(index))
    assert (result["answer"], result["evidence"], result["line"]) == ("Dogs are not allowed inside.", True, 3)
    assert answerer.ask("桥上可以骑车吗？", Index(index))["answer"] == "桥上不可以骑车。"
    assert answerer.ask("Is aspirin safe during pregnancy?", Index(index))["answer"] == ""
    printed = bidaf(capsys, "ask", "Are dogs allowed in the mill?", "--index", index, "--threads", 1)[1]
    assert printed.startswith("Evidence: Dogs are not allowed inside.\n")


def test_the_commands_index_ask_and_say_what_has_changed(tmp_path, capsys, caplog):
    (source := tmp_path / "a.txt").write_text("Ida Marsh built the mill.")
    printed = bidaf(capsys, "index", source, "--output", tmp_path / "i")[1]
    assert printed == f"{tmp_path / 'i'}: 1 read, 0 unchanged, 0 skipped, 0 removed\n"
    source.write_text("Omar Reed built the mill.")
    printed = bidaf(capsys, "ask", MILL, "--index", tmp_path / "i")[1]
    assert printed.startswith("Ida Marsh\n") and "(the file has changed)" in printed and "out of date" in caplog.text
    assert bidaf(capsys, "ask", MILL, "--top-k", 1, source)[1].startswith("Omar Reed\n")
    for sources in ([], [source, "--index", tmp_path / "i"]):
        assert "either the files to read or an --index" in bidaf(capsys, "ask", MILL, *sources)[2]


@pytest.mark.parametrize(
    "name, content",
    [
        ("q.jsonl", '{"question": "Who built the mill, then?"}\n{"question": "Who built the dam?"}'),
        ("q.json", '[{"Question": "Who built the mill?"}, {"question": "Who ran?", "passage": "Omar Reed ran."}]'),
        ("q.csv", "\ufeffOur questions\r\n\r\nQuestion\r\nWho built the mill, then?\r\nWho built the dam?\r\n"),
        ("q.csv", ",question\n0,Who built the mill?\n1,Who built the dam?\n"),  # As pandas writes it.
        ("q.csv", "id;question;context\n1;Who built the mill?;\n2;Who ran?;Omar Reed ran.\n"),
    ],
)
def test_predict_asks_the_index_when_a_question_has_no_passage(index, tmp_path, capsys, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    status, output, _ = bidaf(capsys, "predict", tmp_path / name, "--index", index)
    first, second = map(json.loads, output.splitlines())
    assert (status, first["answer"], first["line"], second["answer"]) == (0, "Ida Marsh", 3, "Omar Reed")
    assert ("file" in second) == ("dam" in content)
    assert "one of the inputs" in bidaf(capsys, "predict", tmp_path / name, "--index", index, "--output", index)[2]


def test_an_ensemble_answers_from_an_index_and_a_model_without_spans_says_that_it_cannot(index):
    stored = ROOT / "fixtures/stored/format_2"
    assert "file" in Answerer.load(stored / "ensemble.onnx.zip").ask(MILL, Index(index), threshold=0)
    babi = Answerer.load(stored / "babi.onnx.zip")
    with pytest.raises(InputError, match="does not extract spans"):
        babi.ask(MILL, Index(index))
    assert babi.ask(MILL, ROOT / "fixtures/notes.txt", threshold=0)["answer"]


def upload(path):
    return {"name": path.name, "content": base64.b64encode(path.read_bytes()).decode()}


def test_the_server_answers_from_its_index_and_from_uploads(answerer, docs, index):
    with serving("--index", index, "--workers", "1") as (_, address), httpx.Client(timeout=120) as client:

        def post(**keys):
            reply = client.post(f"{address}/answer", json={"question": MILL} | keys)
            return reply.status_code, reply.json()

        assert client.get(f"{address}/health").json()["has_index"]
        assert post(top_k=3) == (200, answerer.ask(MILL, Index(index), 3))
        assert post(passage="Tom Lee built the mill.")[1]["answer"] == "Tom Lee"
        files = [upload(docs / "dam.txt"), upload(docs / "chapel.pdf")]
        _, cited = post(question="When was the chapel finished?", documents=files)
        assert (cited["answer"], cited["file"], cited["page"]) == ("1410", "chapel.pdf", 2)
        for keys, cause in (
            ({"attention": True}, 'need a "passage"'),
            ({"documents": files, "passage": "Tom."}, "either"),
            ({"documents": files * 2}, "two documents are named dam.txt"),
            ({"documents": [{"name": "a.txt", "content": "王"}]}, "not base64"),
            ({"documents": [{"name": "a.pdf", "content": "JVBERg=="}]}, "a.pdf: not a PDF"),
            ({"documents": [{"name": "a.txt"}]}, "documents.0.content"),
        ):
            status, reply = post(**keys)
            assert status == 422 and cause in reply["error"]


def test_a_sure_answer_is_given_from_a_chunk_that_is_mostly_about_something_else(answerer, tmp_path):
    text = "# The fair\n\nThe fair is held each June. Stalls open at nine, and the band plays until dusk.\n\n"
    (tmp_path / "a.md").write_text(text + "Treasurer: Lena Holt\n\nMarshal: Omar Reed\n")
    assert answerer.ask("Who is the marshal?", tmp_path)["answer"] == "Omar Reed"
