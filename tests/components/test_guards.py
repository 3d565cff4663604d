"""With the plugin loaded, AllenNLP's own commands overwrite no input."""

import json
import shutil
from pathlib import Path

import pytest

from bidaf_plugin import InputError
from tests.helpers import DEV, ROOT, allennlp, executable, train

STORED = ROOT / "fixtures/stored/format_1/bidaf.tar.gz"


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    """The files' contents."""
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    for name, source in {
        "m.tar.gz": STORED,
        "q.jsonl": ROOT / "fixtures/questions.jsonl",
        "data/dev.json": DEV,
    }.items():
        shutil.copy(source, name)
    shutil.copy(DEV, "dev.outputs")
    shutil.unpack_archive(STORED, "run")
    Path("link").symlink_to("q.jsonl")
    return lambda: {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "predict m.tar.gz q.jsonl --output-file q.jsonl",
        "predict m.tar.gz q.jsonl --output-file link",
        "predict m.tar.gz q.jsonl --output-file m.tar.gz",
        "predict run q.jsonl --output-file run/config.json",
        "predict m.tar.gz q.jsonl --weights-file run/weights.th --output-file run/weights.th",
        "predict m.tar.gz data --use-dataset-reader --output-file data/dev.json",
        "evaluate m.tar.gz data/dev.json --output-file data/dev.json",
        "evaluate m.tar.gz data/*.json --predictions-output-file ./data/dev.json",
        "evaluate m.tar.gz dev.outputs,data/dev.json --output-file data/dev.json,b",
        "evaluate m.tar.gz dev.outputs --output-file a --auto-names METRICS",
        "evaluate m.tar.gz data --output-file a --predictions-output-file a",
    ],
)
def test_an_output_that_is_an_input_is_refused(inputs, command):
    before = inputs()
    with pytest.raises(InputError, match=r"one of the inputs|two outputs"):
        allennlp(*command.split())
    assert inputs() == before


@pytest.mark.parametrize("key", ["train_data_path", "model.body.embedder.words.pretrained_file"])
def test_force_does_not_delete_what_the_config_reads(inputs, key):
    before = inputs()
    with pytest.raises(InputError, match=r"--force would delete data/dev\.json"):
        train("bidaf", Path("data"), {key: "data/dev.json"}, "--force")
    assert inputs() == before


def test_the_real_commands_refuse_in_one_line_and_show_results_without_the_log(tmp_path):
    questions = shutil.copy(ROOT / "fixtures/questions.jsonl", tmp_path)
    refused = executable("predict", STORED, questions, "--output-file", questions)
    assert refused.returncode == 1 and "one of the inputs" in refused.stderr and "Traceback" not in refused.stderr
    scored = executable("evaluate", STORED, ROOT / "fixtures/stored/format_1/checkpoint/data.jsonl")
    assert "f1" in json.loads(scored.stdout) and "loading archive" not in scored.stderr
