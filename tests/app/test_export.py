import json
import zipfile

import numpy as np
import pytest

from bidaf_plugin import Answerer, InputError
from bidaf_plugin.components.exporting import export
from bidaf_plugin.corpora.questions import read_questions
from bidaf_plugin.runtime.bundled import NAMES, archive_path
from bidaf_plugin.runtime.exported import ExportedModel
from bidaf_plugin.runtime.onnx_backend import Graph
from bidaf_plugin.text.lexicon import Lexicon
from tests.helpers import DEV, TINY, bidaf, train

QUESTIONS = [record | {"top_k": 2} for _, record in read_questions(DEV)][:30]
QUESTIONS.append({"question": "Who built it?", "passages": ["It rains. " * 200, "Ida built it."], "attention": True})
PEOPLE = {"id": 1, "question": "Who built the mill?", "passage": "Omar Reed built the dam. Ida Marsh built the mill."}


def exported(capsys, archive, path, *flags):
    status, output, error = bidaf(capsys, "export", archive, "--output", path, *flags)
    assert status == 0, error
    return json.loads(output.splitlines()[-1])["output"]


@pytest.mark.parametrize("model", ["tiny", "default", "wide"])
def test_fp32_answers_as_the_archive_does(tiny_archive, model, tmp_path, capsys):
    archive = tiny_archive if model == "tiny" else archive_path(model)
    if model == "wide":
        archive = train("ablations/similarity_mlp", tmp_path / "run", TINY | {"model.head.output.type": "bidaf_wide"})
    path = exported(capsys, archive, tmp_path / "model.zip")
    assert zipfile.ZipFile(path).namelist() == ["model.json", "vocabulary.json", "encode.onnx", "read.onnx"]
    ours, theirs = (Answerer.load(each).answer_batch(QUESTIONS) for each in (path, archive))
    for one, other in zip(ours, theirs, strict=True):
        assert one["answer"] == other["answer"] and one["score"] == pytest.approx(other["score"], abs=1e-4)
    for name, weights in theirs[-1]["attention"]["weights"].items():
        np.testing.assert_allclose(ours[-1]["attention"]["weights"][name], weights, atol=2e-3)

    # A padded batch through the graphs gives what one text at a time does.
    stored = ExportedModel.load(path)
    lexicon = Lexicon(*({entry: n for n, entry in enumerate(each)} for each in (stored.words, stored.pieces)))

    def start_logits(*texts):
        arrays = lexicon.arrays_of_words([text.split() for text in texts], range(len(texts)))
        side = {"states": Graph(stored.encode)(arrays._asdict())["states"], "mask": arrays.mask}
        side["match_keys"] = arrays.match_keys[arrays.tokens]
        return Graph(stored.read)({f"{a}_{b}": side[b] for a in ("question", "passage") for b in side})["start_logits"]

    together = start_logits("the old mill was built", "a", "Ida built it")
    np.testing.assert_allclose(together[2, :3], start_logits("Ida built it")[0], atol=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_the_bundled_exports_are_their_archives_in_int8(name, tmp_path, capsys):
    fresh, shipped = (Answerer.load(each) for each in (exported(capsys, name, tmp_path / "a.zip", "--int8"), name))
    one, other = (each.answer_batch([PEOPLE])[0] for each in (fresh, shipped))
    assert one["answer"] == other["answer"] == "Ida Marsh" and one["score"] == pytest.approx(other["score"], abs=0.01)


def test_what_cannot_be_exported_is_refused_by_name(tiny_match_lstm, tmp_path, capsys):
    status, _, error = bidaf(capsys, "export", tiny_match_lstm, "--output", tmp_path / "a.zip")
    assert status == 1 and "its MatchLstm cannot be exported" in error and not list(tmp_path.iterdir())


def test_an_export_that_differs_from_its_archive_is_not_written(tiny_archive, tmp_path, capsys, monkeypatch):
    def spoilt(model, *inputs, trace=export.read_graph):
        model.head.output.w1.weight.mul_(-3)
        graph = trace(model, *inputs)
        model.head.output.w1.weight.div_(-3)
        return graph

    monkeypatch.setattr(export, "read_graph", spoilt)
    status, _, error = bidaf(capsys, "export", tiny_archive, "--output", tmp_path / "a.zip")
    assert status == 1 and "off the archive's" in error and not list(tmp_path.iterdir())


def test_a_later_format_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as file:
        file.writestr("model.json", '{"format_version": 2}')
    with pytest.raises(InputError, match="format 2, which needs a newer"):
        Answerer.load(tmp_path / "a.zip")
