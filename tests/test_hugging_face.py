"""Hugging Face readers, rerankers and embedders, against transformers itself."""

import json
import pickle
import random
import subprocess
import sys
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
import torch
import transformers

from bidaf_plugin import Answerer, Index, InputError
from bidaf_plugin.components.training.teacher import _from_checkpoint
from bidaf_plugin.loading import load_reader
from bidaf_plugin.readers.hugging_face import embedder
from bidaf_plugin.readers.hugging_face.cross_encoder import load_reranker
from bidaf_plugin.text.excerpts import excerpt
from tests.checkpoints import FAMILIES, TEXT, tiny_checkpoint
from tests.helpers import bidaf, query, train

QUESTION = "Who built the mill?"
PARAGRAPHS = [" ".join(each.split()) for each in TEXT.split("\n\n")]


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    made = {kind: tiny_checkpoint(folder / kind, kind) for kind in FAMILIES}
    made["reranker"] = tiny_checkpoint(folder / "reranker", "WordPiece", "ForSequenceClassification", num_labels=1)
    return made | {"embedder": tiny_checkpoint(folder / "embedder", "WordPiece", "Model")}


@pytest.mark.parametrize("kind", FAMILIES)
def test_a_reader_answers_as_transformers_pipeline_does(checkpoints, kind):
    ours, theirs = Answerer.load(checkpoints[kind]), transformers.pipeline("question-answering", str(checkpoints[kind]))
    for passage in (*PARAGRAPHS, "Zoë's café 🎉 (est. 1902) isn't open.", " ".join(PARAGRAPHS * 4)):
        found, expected = ours.answer(QUESTION, passage), theirs(question=QUESTION, context=passage)
        assert found["answer"] == passage[found["start"] : found["end"]] == expected["answer"].strip()
        assert found["end"] == expected["end"] and found["score"] == pytest.approx(expected["score"], rel=1e-3)


def test_a_reranker_and_an_embedder_give_transformers_values(checkpoints):
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoints["reranker"])
    with torch.no_grad():
        model = transformers.AutoModelForSequenceClassification.from_pretrained(checkpoints["reranker"])
        logits = model(**tokenizer([QUESTION] * 2, PARAGRAPHS[:2], padding=True, return_tensors="pt")).logits[:, 0]
        tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoints["embedder"])
        model = transformers.AutoModel.from_pretrained(checkpoints["embedder"])
        mean = model(**tokenizer(QUESTION, return_tensors="pt")).last_hidden_state[0].mean(dim=0)
    assert load_reranker(checkpoints["reranker"]).score(QUESTION, PARAGRAPHS[:2]) == pytest.approx(
        logits.tolist(), abs=1e-4
    )
    vector = embedder.Embedder(str(checkpoints["embedder"])).of_question(QUESTION)
    assert vector == pytest.approx((mean / mean.norm()).numpy(), abs=1e-3)


def test_the_exports_answer_alike_and_without_torch(checkpoints, tmp_path, capsys):
    for name, flags in (("BPE", []), ("reranker", ["--int8"]), ("embedder", ["--int8"])):
        status, _, error = bidaf(capsys, "export", checkpoints[name], "--output", tmp_path / name, *flags)
        assert status == 0, error
    original, exported = (
        Answerer.load(each).answer(QUESTION, PARAGRAPHS[2]) for each in (checkpoints["BPE"], tmp_path / "BPE")
    )
    assert exported["answer"] == original["answer"] and exported["score"] == pytest.approx(original["score"], rel=1e-3)
    script = f"""
import sys
from bidaf_plugin.app.cli import main
index, reader, reranker, embedder = ({str(tmp_path)!r} + each for each in ("/index", "/BPE", "/reranker", "/embedder"))
files = "fixtures/notes.txt", "fixtures/chinese/notes.txt"
assert main(["index", *files, "--output", index, "--embedder", embedder]) == 0
assert main(["ask", "Who?", "--index", index, "--model", reader, "--reranker", reranker, "--threshold", "0"]) == 0
assert not sys.modules.keys() & {{"torch", "transformers", "allennlp"}}
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert result.returncode == 0 and "notes.txt, line" in result.stdout, result.stderr
    assert (
        "one of the inputs"
        in bidaf(capsys, "export", checkpoints["BPE"], "--output", checkpoints["BPE"] / "config.json")[2]
    )


def test_vectors_find_what_shares_no_word_and_only_changed_files_are_embedded(checkpoints, tmp_path, monkeypatch):
    embedded = []

    def vector(self, text):
        embedded.append(text)
        return np.array([1, 0] if "leave" in text or "vacation" in text else [0, 1], np.float16)

    monkeypatch.setattr(embedder.Embedder, "_vector", vector)
    (docs := tmp_path / "docs").mkdir()
    for number in range(70):
        (docs / f"{number:02}.txt").write_text(
            f"Rule {number} is about {'annual leave' if number == 69 else 'parking'}."
        )
    (index := Index(tmp_path / "index")).update(docs)
    search = Answerer.load(reranker="none").search
    assert "leave" not in search("vacation", index)[0]["text"]
    index.update(embedder=checkpoints["embedder"])
    assert "leave" in search("vacation", Index(tmp_path / "index"))[0]["text"] and len(embedded) == 71
    (docs / "03.txt").write_text("Rule 3 is gone.")
    Index(tmp_path / "index").update()
    assert embedded[71:] == ["Rule 3 is gone."]
    index.update(embedder="none")
    assert "leave" not in search("vacation", index)[0]["text"]


def test_a_pickled_answerer_keeps_its_reader_and_reranker(checkpoints):
    answerer = Answerer.load(checkpoints["WordPiece"], reranker=checkpoints["reranker"])
    asked = QUESTION, ["fixtures/notes.txt", "fixtures/chinese/notes.txt"]
    result = answerer.ask(*asked, threshold=0)
    assert pickle.loads(pickle.dumps(answerer)).ask(*asked, threshold=0) == result
    assert Answerer.load(checkpoints["WordPiece"]).ask(*asked, threshold=0)["score"] != result["score"]


def test_a_model_of_the_wrong_kind_or_with_code_of_its_own_is_refused(checkpoints, tmp_path):
    with pytest.raises(InputError, match=r"not a model for extractive question answering; it suits --reranker"):
        Answerer.load(checkpoints["reranker"])
    with pytest.raises(InputError, match="not a cross-encoder"):
        Answerer.load(reranker=checkpoints["BPE"])
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="never run"):
        Answerer.load(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_missing_model_or_hub_gets_a_plain_message(tmp_path, monkeypatch):
    class Missing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

    def error():
        command = [Path(sys.executable).with_name("bidaf"), "ask", "Who?", "fixtures/notes.txt", "--model", "hf://a/b"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stderr

    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Missing) as hub:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        Thread(target=hub.serve_forever, daemon=True).start()
        assert error().startswith("bidaf ask: hf://a/b: the hub has no such model")
        hub.shutdown()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert error().startswith("bidaf ask: hf://a/b: the hub cannot be reached")


def test_a_teachers_pieces_become_the_students_tokens(checkpoints):
    asked, reader = query(QUESTION, "Ida Marsh built the unremarkable mill."), load_reader(checkpoints["WordPiece"])
    (((p1,), (p2,)),) = _from_checkpoint(reader, [asked])
    (pieces,) = reader.windows(QUESTION, asked.question.passages[0])
    first, last = np.exp(pieces.log_p)
    total = first.sum() * last.sum() + pieces.no_answer
    for token, (start, end) in enumerate(zip(asked.windows[0].starts, asked.windows[0].ends, strict=True)):
        assert p1[token] == pytest.approx(first[pieces.spans[:, 0] == start].sum() * last.sum() / total, rel=1e-3)
        assert p2[token] == pytest.approx(last[pieces.spans[:, 1] == end].sum() * first.sum() / total, rel=1e-3)


def test_a_teacher_reads_only_the_sentences_that_an_excerpt_keeps(checkpoints):
    reader, kept = load_reader(checkpoints["WordPiece"]), "Ida Marsh built the mill. The mill is old."
    asked = query(QUESTION, kept.replace(". ", ". It rains and rains and rains and rains all year. "))
    window, _ = excerpt(asked.windows[0], asked.question_rows[0], 0, 1, 11, random.Random(0))
    assert "rains" not in window.words() and "old" in window.words()
    cut, typed = _from_checkpoint(reader, [replace(asked, windows=(window,)), query(QUESTION, kept)])
    assert np.array(cut) == pytest.approx(np.array(typed))


def test_a_teachers_export_teaches_as_its_checkpoint_does(checkpoints, tmp_path, capsys):
    assert bidaf(capsys, "export", checkpoints["WordPiece"], "--output", tmp_path / "teacher.zip")[0] == 0

    def loss(*teachers):
        callbacks = [{"type": "bidaf-plugin-teacher", "archive": str(each)} for each in teachers]
        small = {"dataset_reader.max_instances": 8, "validation_data_path": None, "trainer.num_epochs": 1}
        train("bidaf", tmp_path / "run", small | {"trainer.callbacks": callbacks}, "--force")
        return json.loads((tmp_path / "run/metrics.json").read_text())["training_loss"]

    taught = pytest.approx(loss(checkpoints["WordPiece"]), rel=1e-5)
    assert loss(tmp_path / "teacher.zip") == taught != loss()
