import json
import shutil
import tarfile

import pytest
from allennlp.predictors import Predictor

from bidaf_plugin.app.cli import main as bidaf
from tests.helpers import DEV, allennlp, json_lines

QUESTION = {"question": "Who built the mill?", "passage": "Ida Marsh built the mill in 1902.", "top_k": 5}


def test_unlike_members_vote_from_one_self_contained_archive(
    tiny_archive, tiny_match_lstm, tiny_sequence_model, tmp_path
):
    members = [tiny_archive, tiny_match_lstm, tiny_sequence_model, tiny_match_lstm]
    copies = [shutil.copy(member, tmp_path / f"{number}.tar.gz") for number, member in enumerate(members)]
    joined = tmp_path / "ensemble.tar.gz"
    assert bidaf(["ensemble", *map(str, copies), "--output", str(joined)]) == 0
    for copy in copies:
        copy.unlink()

    predictors = [Predictor.from_path(member) for member in members]
    assert len({predictor._model.vocab.get_vocab_size() for predictor in predictors}) > 1
    expected = {}
    for predictor in predictors:
        best = predictor.predict_json(QUESTION)
        expected[best["answer"]] = expected.get(best["answer"], 0) + best["score"] / 4

    (tmp_path / "in").write_text(json.dumps(QUESTION))
    allennlp("predict", joined, tmp_path / "in", "--output-file", tmp_path / "out")
    (voted,) = json_lines(tmp_path / "out")
    assert {each["answer"]: each["score"] for each in voted["answers"]} == pytest.approx(expected)
    assert voted["answer"] == max(expected, key=expected.get)


def test_an_ensemble_of_twins_scores_as_one_of_them(tiny_archive, tmp_path):
    joined = tmp_path / "ensemble.tar.gz"
    assert bidaf(["ensemble", str(tiny_archive), str(tiny_archive.parent), "--output", str(joined)]) == 0
    allennlp("evaluate", joined, DEV, "--output-file", tmp_path / "metrics.json")
    voted, single = (json.loads((folder / "metrics.json").read_text()) for folder in (tmp_path, tiny_archive.parent))
    for name in ("em", "f1", "span_acc", "loss"):
        assert voted[name] == pytest.approx(single[f"validation_{name}"])


def test_a_bad_member_is_named_and_nothing_is_written(tiny_archive, tmp_path, capsys):
    (tmp_path / "cut").write_bytes(tiny_archive.read_bytes()[:5000])
    (tmp_path / "config.json").write_text('{"model": {"type": "bidaf"}}')
    with tarfile.open(tmp_path / "stock", "w:gz") as archive:
        archive.add(tmp_path / "config.json", "config.json")
    for name, message in {
        "none": "no such file",
        "cut": "not a whole",
        "stock": "not a whole AllenNLP archive (it has no weights.th)",
    }.items():
        assert bidaf(["ensemble", str(tmp_path / name), "--output", str(tmp_path / "out/joined.tar.gz")]) == 1
        assert f"{name}: {message}" in capsys.readouterr().err
    assert not list((tmp_path / "out").iterdir())
