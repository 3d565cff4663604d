"""What users stored with a release opens in every later one. `fixtures/stored/` is only ever added to."""

import json
import shutil

import pytest

from bidaf_plugin import Answerer, Index
from bidaf_plugin.components.models import answering_model
from bidaf_plugin.components.training import progress
from bidaf_plugin.readers import exported
from bidaf_plugin.readers.hugging_face import transformer
from bidaf_plugin.retrieval import database
from tests.helpers import ROOT, allennlp

FOLDERS = sorted(ROOT.glob("fixtures/stored/[ft]*_*"))
MODELS = [path for folder in FOLDERS for path in sorted(folder.iterdir()) if path.suffix in (".gz", ".zip")]


def assert_answers_as_recorded(model, stored):
    recorded = json.loads(stored.with_name("answers.json").read_text())[stored.name]
    for now, then in zip(Answerer.load(model).answer_batch(recorded["questions"]), recorded["answers"], strict=True):
        assert now.keys() >= then.keys() and now["score"] == pytest.approx(then["score"], rel=1e-3)
        assert all(now[key] == then[key] for key in ("answer", "start", "end", "best_span"))


def test_todays_formats_are_stored():
    for module, sample in ((answering_model, "bidaf.tar.gz"), (progress, "checkpoint"), (exported, "bidaf.onnx.zip")):
        assert (ROOT / f"fixtures/stored/format_{module.FORMAT_VERSION}" / sample).exists()
    assert (ROOT / f"fixtures/stored/index_{database.FORMAT_VERSION}/town.index").exists()
    assert (ROOT / f"fixtures/stored/transformer_{transformer.FORMAT_VERSION}/reader.onnx.zip").exists()


@pytest.mark.parametrize(
    "stored", sorted(ROOT.glob("fixtures/stored/index_*/*.index")), ids=lambda path: path.parent.name
)
def test_a_stored_index_answers_as_recorded_and_can_be_updated(stored, tmp_path):
    index, answerer = Index(shutil.copy(stored, tmp_path)), Answerer.load("balanced")
    for question, then in json.loads(stored.with_name("answers.json").read_bytes()).items():
        now = answerer.ask(question, index)
        assert now["file"].endswith(then.pop("file")) and {key: now[key] for key in then} == then
    (tmp_path / "new.txt").write_text("Omar Reed built the mill.")
    stored_sources = index.sources()
    assert index.update(tmp_path / "new.txt") == {"read": 1, "unchanged": 0, "skipped": 0, "removed": 0}
    assert index.remove(stored_sources)["removed"] == 4
    assert answerer.ask("Who built the mill?", index)["answer"] == "Omar Reed"


@pytest.mark.parametrize("model", MODELS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stored_model_answers_as_recorded(model):
    assert_answers_as_recorded(model, model)


@pytest.mark.parametrize(
    "folder", [each for each in FOLDERS if (each / "checkpoint").exists()], ids=lambda path: path.name
)
def test_a_stored_checkpoint_trains_on_to_the_recorded_answers(folder, tmp_path):
    run = shutil.copytree(folder / "checkpoint", tmp_path / "run")
    first_epoch = (run / "metrics_epoch_0.json").read_text()
    allennlp("train", folder / "checkpoint/config.json", "-s", run, "--recover")
    assert (run / "metrics_epoch_0.json").read_text() == first_epoch, "it started again instead"
    assert_answers_as_recorded(run, folder / "bidaf.tar.gz")
