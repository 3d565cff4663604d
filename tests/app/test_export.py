import json
import zipfile
from itertools import count

import numpy as np
import pytest

from bidaf_plugin import Answerer, InputError
from bidaf_plugin.components.archives import export
from bidaf_plugin.corpora.questions import read_questions
from bidaf_plugin.onnx_graph import Graph
from bidaf_plugin.readers.backend import NetworkOutput
from bidaf_plugin.readers.bundled import archive_path
from bidaf_plugin.readers.exported import ExportedModel
from bidaf_plugin.text.lexicon import Lexicon
from tests.helpers import DEV, ROOT, TINY, assert_export_agrees, bidaf, finetune, train

QUESTIONS = [record | {"top_k": 2} for _, record in read_questions(DEV)][:30]
QUESTIONS.append({"question": "Who built it?", "passages": ["It rains. " * 200, "Ida built it."], "attention": True})
PEOPLE = {"id": 1, "question": "Who built the mill?", "passage": "Omar Reed built the dam. Ida Marsh built the mill."}


def exported(capsys, archive, path, *flags):
    status, output, error = bidaf(capsys, "export", archive, "--output", path, *flags)
    assert status == 0, error
    return json.loads(output.splitlines()[-1])["output"]


@pytest.mark.parametrize("model", ["tiny", "balanced", "wide"])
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
    stored = ExportedModel.load(path).networks[""]
    lexicon = Lexicon(*({entry: n for n, entry in enumerate(each)} for each in (stored.words, stored.pieces)))

    def start_logits(*texts):
        arrays = lexicon.arrays_of_words([text.split() for text in texts], range(len(texts)))
        side = {"states": Graph(stored.graphs["encode"])(arrays._asdict())["states"], "mask": arrays.mask}
        side["match_keys"] = arrays.match_keys[arrays.tokens]
        return Graph(stored.graphs["read"])({f"{a}_{b}": side[b] for a in ("question", "passage") for b in side})[
            "start_logits"
        ]

    together = start_logits("the old mill was built", "a", "Ida built it")
    np.testing.assert_allclose(together[2, :3], start_logits("Ida built it")[0], atol=1e-3)


@pytest.mark.parametrize(
    "name, asked, answer",
    [
        ("accurate", PEOPLE, "Ida Marsh"),
        ("balanced", PEOPLE, "Ida Marsh"),
        ("fast", PEOPLE, "Ida Marsh"),
        ("chinese", {"question": "磨坊是谁建造的？", "passage": "磨坊由王芳于1902年建造。"}, "王芳"),
    ],
)
def test_the_bundled_exports_are_their_archives_in_int8(name, asked, answer, tmp_path, capsys):
    fresh, shipped = (Answerer.load(each) for each in (exported(capsys, name, tmp_path / "a.zip", "--int8"), name))
    one, other = (each.answer_batch([asked])[0] for each in (fresh, shipped))
    assert one["answer"] == other["answer"] == answer and one["score"] == pytest.approx(other["score"], abs=0.01)


@pytest.mark.parametrize("model", ["tiny_match_lstm", "tiny_sequence_model", "dynamic attention"])
def test_models_that_attend_inside_a_recurrence_export(model, request, tmp_path, capsys):
    if model == "dynamic attention":
        few = {"dataset_reader.max_instances": 8, "validation_data_path": None}
        archive = train("ablations/dynamic_attention", tmp_path / "run", TINY | few)
    else:
        archive = request.getfixturevalue(model)
    assert_export_agrees(archive, tmp_path, capsys)


def test_an_ensemble_of_unlike_members_exports(tmp_path, capsys):
    stored, inner, outer = ROOT / "fixtures/stored/format_1", tmp_path / "inner.tar.gz", tmp_path / "outer.tar.gz"
    assert bidaf(capsys, "ensemble", stored / "bidaf.tar.gz", stored / "match_lstm.tar.gz", "--output", inner)[0] == 0
    assert bidaf(capsys, "ensemble", inner, stored / "bidaf.tar.gz", "--output", outer)[0] == 0
    with pytest.raises(InputError, match="an ensemble has no attention"):
        Answerer.load(assert_export_agrees(outer, tmp_path, capsys)).answer("Who?", "Ida.", attention=True)


def test_the_threshold_and_the_script_are_the_models_own(tmp_path, capsys):
    # The base's vocabulary is English, and the training text is not.
    overrides = {"train_data_path": "fixtures/chinese/dev.json", "validation_data_path": None}
    overrides |= {"dataset_reader.max_instances": 4, "trainer.num_epochs": 1, "model.threshold": 1.0}
    archive = finetune(tmp_path / "run", "{base:: 'fast'}", overrides)
    for model in (archive, exported(capsys, archive, tmp_path / "a.zip")):
        assert (Answerer.load(model).script, Answerer.load(model).threshold) == ("Chinese", 1)
    assert "No good answer" in bidaf(capsys, "ask", "Who built the mill?", "fixtures/notes.txt", "--model", model)[1]


@pytest.mark.parametrize("spoilt_input, spoil", [(None, np.flip), (0, np.flip), (2, np.negative), (3, np.zeros_like)])
def test_an_int8_export_that_is_wrong_on_one_input_is_not_written(
    tiny_archive, tmp_path, capsys, monkeypatch, spoilt_input, spoil
):
    calls, run = count(-len(export._CHECKED)), export.OnnxBackend.run  # The check in fp32 comes first.

    def spoilt(backend, batch):
        (output,) = run(backend, batch)
        logits = {name: [spoil(rows[0])] for name, rows in output.logits.items()}
        return [output._replace(logits=logits) if next(calls) == spoilt_input else output]

    monkeypatch.setattr(export.OnnxBackend, "run", spoilt)
    status, _, error = bidaf(capsys, "export", tiny_archive, "--int8", "--output", tmp_path / "a.zip")
    assert (status == 0) == (spoilt_input is None) == (tmp_path / "a.zip").exists() == ("in int8" not in error)


def test_rounding_may_tip_a_model_between_two_answers():
    torn, tipped = (NetworkOutput({"a": [np.array([*top, *[0.0] * 20])]}, {}, {}) for top in ([9, 8], [8, 9]))
    found = export._difference(torn, tipped)
    assert found.probability > 0.4 and all(np.less(found, export._TOLERANCE["int8"]))


def test_an_export_that_differs_from_its_archive_is_not_written(tiny_archive, tmp_path, capsys, monkeypatch):
    def spoilt(network, *inputs, trace=export.network_graphs):
        network.head.output.w1.weight.mul_(-3)
        graphs = trace(network, *inputs)
        network.head.output.w1.weight.div_(-3)
        return graphs

    monkeypatch.setattr(export, "network_graphs", spoilt)
    status, _, error = bidaf(capsys, "export", tiny_archive, "--output", tmp_path / "a.zip")
    assert status == 1 and "off the archive's" in error and not list(tmp_path.iterdir())


def test_a_later_format_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as file:
        file.writestr("model.json", '{"format_version": 3}')
    with pytest.raises(InputError, match="format 3, which needs a newer"):
        Answerer.load(tmp_path / "a.zip")
