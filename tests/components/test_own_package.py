"""Parts in a user's own package, outside the checkout."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.models.archival import Archive

from bidaf_plugin import Answerer, InputError
from bidaf_plugin.components import Encoder, Similarity
from bidaf_plugin.components.archives.export import export
from bidaf_plugin.components.data.spans import SpanReader
from tests.helpers import DEV, ROOT, bidaf, config

PAGE = (ROOT / "docs/contributing.md").read_text(encoding="utf-8")


def run(program, *arguments):
    command = [Path(sys.executable).with_name(program), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_contributing_pages_package_works_in_a_study_an_export_and_an_answer(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert bidaf(capsys, "init")[0] == 0
    for name, code in re.findall(r"^```\w+\n(?:#|//) (my_\S+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(code)

    flags = ["--variant", "my_model.jsonnet", "--include-package", "my_parts", "--only", "no_words", "--jobs", "1"]
    study = run("bidaf", "study", *flags, "--seeds", "1", "--epochs", "1", "--questions", "8")
    assert study.returncode == 0 and "| my\\_model | " in study.stdout, study.stderr
    archive = "runs/study/my_model-1/model.tar.gz"

    # This process has not imported the package.
    status, _, error = bidaf(capsys, "export", archive)
    assert status == 1 and "no imported package registers 'coattention'" in error and error.count("\n") == 1
    status, _, error = bidaf(capsys, "export", archive, "--include-package", "my_prats")
    assert status == 1 and "--include-package my_prats: No module" in error

    Path(".allennlp_plugins").write_text("bidaf_plugin.components\nmy_parts\n")
    assert bidaf(capsys, "export", archive, "--output", "mine.zip")[0] == 0
    outputs = [bidaf(capsys, "predict", DEV, "--model", model)[1].splitlines() for model in (archive, "mine.zip")]
    archived, exported = ([json.loads(line) for line in lines if line.startswith("{")] for lines in outputs)
    assert [each["answer"] for each in exported] == [each["answer"] for each in archived]
    assert len(exported) > 100
    assert (
        "coattention"
        in Answerer.load("mine.zip").answer("Who ran?", "Ida ran.", attention=True)["attention"]["weights"]
    )


@Similarity.register("test-through-numpy")
class ThroughNumpy(Similarity):
    def forward(self, H, U):
        return H.new_tensor(H.detach().numpy() @ U.detach().numpy().transpose(0, 2, 1))


@Encoder.register("test-halving")
class Halving(Encoder):
    def __init__(self, input_dim: int):
        super().__init__()
        self.width = input_dim

    def get_output_dim(self):
        return self.width

    def forward(self, x, mask):
        return x / 2


def test_the_one_part_that_onnx_cannot_express_is_named():
    parts = "{contextual: {type: 'test-halving'}, interaction+: {similarity: {type: 'test-through-numpy'}}}"
    settings = config("bidaf", f"{{d:: 4, model+: {{body+: {parts}}}}}")
    model = Model.from_params(Params(settings["model"]), vocab=Vocabulary())
    with pytest.raises(InputError, match=r"^the ThroughNumpy in model.body.interaction.similarity cannot be [^\n]*$"):
        export(Archive(model, Params({}), SpanReader(), SpanReader(), None), int8=False)


def test_importing_the_plugin_and_reading_data_change_nothing_global():
    script = """
import logging, os, signal, sys
import allennlp.commands, torch

def state():
    root = logging.getLogger()
    handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
    random = torch.get_rng_state().tolist()
    return sys.excepthook, root.level, root.handlers[:], handlers, torch.get_num_threads(), random, sys.path[:]

before = state()
from bidaf_plugin.components.data.spans import SpanReader
next(SpanReader().read("fixtures/squad/dev.json"))
assert state() == before
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def test_only_one_module_uses_private_members_of_allennlp():
    """A private attribute must be defined in the file that uses it."""
    found = set()
    for path in (ROOT / "bidaf_plugin/components").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if path.name != "allennlp_internals.py":
            used = set(re.findall(r"(?<![\"'\w.])[\w.()]+\.(_[a-z]\w*)\b(?![\w.]*[\"'])", source))
            defined = re.findall(r"def (\w+)|^\s+((?:self\.)?\w+(?:, self\.\w+)*)(?::.*)? = ", source, re.MULTILINE)
            found |= used - set(re.findall(r"\w+", str(defined)))
    # A named tuple's methods, the plugin's own reader methods, and two of torch's.
    allowed = "_replace _asdict _make _fields _query _note_unusable _forward_hooks _jit_set_onnx_log_enabled"
    assert found <= set(allowed.split())
