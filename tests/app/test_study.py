import json
import subprocess
import sys
from pathlib import Path

import pytest

from bidaf_plugin.app.cli import main as bidaf
from bidaf_plugin.app.study.bootstrap import interval
from bidaf_plugin.app.study.plan import Settings
from bidaf_plugin.app.study.results import table
from bidaf_plugin.app.study.variants import VARIANTS
from bidaf_plugin.components.training.runs import train_or_resume
from bidaf_plugin.components.training.trainer import AnsweringTrainer
from tests.helpers import EXPERIMENTS, config

SMALL = Settings("experiments/small.jsonnet", None, None, None, questions=40, epochs=2)


def test_a_study_runs_resumes_and_refuses_other_settings(tmp_path, capsys):
    command = ["study", "--output", str(tmp_path), "--epochs", "1", "--seeds", "4", "5", "--only", "bidaf", "no_words"]
    assert bidaf([*command, "--questions", "40"]) == 0
    results = {path.parent.name: path for path in tmp_path.glob("*/result.json")}
    assert set(results) == {"bidaf-4", "bidaf-5", "no_words-4", "ensemble-4-5"}
    f1 = {name: json.loads(path.read_text())["f1"] for name, path in results.items()}
    printed = capsys.readouterr().out
    assert f"({f1['bidaf-4']:.1f}, {f1['bidaf-5']:.1f})" in printed and "up to 40 questions" in printed
    assert printed.strip() == (tmp_path / "results.md").read_text(encoding="utf-8").strip()
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")

    results.pop("no_words-4").unlink()
    untouched = [path.stat().st_mtime_ns for path in results.values()]
    executable = Path(sys.executable).with_name("bidaf")
    again = subprocess.run([executable, *command, "--questions", "40"], capture_output=True, text=True, check=True)
    assert "Warning" not in again.stderr  # Such as that of leaked semaphores, as the process ends.
    assert [path.stat().st_mtime_ns for path in results.values()] == untouched
    assert json.loads((tmp_path / "no_words-4/result.json").read_text())["f1"] == f1["no_words-4"]

    assert bidaf([*command, "--questions", "41"]) == 1
    assert "questions was 40" in capsys.readouterr().err


def test_an_interrupted_run_goes_on_from_its_checkpoint(tmp_path, monkeypatch):
    step, steps = AnsweringTrainer.batch_outputs, []

    def counted(*arguments, **keywords):
        steps.append(1)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return step(*arguments, **keywords)

    monkeypatch.setattr(AnsweringTrainer, "batch_outputs", counted)
    with pytest.raises(KeyboardInterrupt):
        train_or_resume(SMALL.config(VARIANTS["bidaf"], 1), tmp_path)
    train_or_resume(SMALL.config(VARIANTS["bidaf"], 1), tmp_path)
    assert len(steps) - 3 == 2


def test_every_variant_is_studied_and_a_recipe_does_not_undo_it():
    assert {variant.config for variant in VARIANTS.values()} - {None} == set(EXPERIMENTS) - {"small", "r_net"}
    paper = Settings("experiments/bidaf_squad.jsonnet", None, None, "my 'vectors'.txt", None, None)
    assert paper.config(VARIANTS["no_words"], 1)["model"] == config("ablations/no_words")["model"]
    assert (
        paper.config(VARIANTS["bidaf"], 1)["model"]["body"]["embedder"]["words"]["pretrained_file"]
        == "my 'vectors'.txt"
    )
    assert SMALL.config(VARIANTS["match_lstm"], 1)["model"]["body"]["contextual"]["bidirectional"] is False
    assert SMALL.config(VARIANTS["bidaf"], 1)["validation_data_path"] is None


def test_the_table_sets_our_differences_beside_the_papers():
    full = [
        {"em": 40, "f1": 50, "cpu_seconds": 60, "f1_by_question": [0, 100]},
        {"em": 42, "f1": 54, "cpu_seconds": 120, "f1_by_question": [8, 100]},
    ]
    dot = [{"em": 39, "f1": 49, "f1_by_question": [0, 98]}]
    assert table({"bidaf": full, "similarity_dot": dot}).splitlines()[2:] == [
        "| BiDAF | 41.0 | 52.0 (50.0, 54.0) |  | 67.7 | 77.3 |  | 1.5 |  |",
        "| Similarity: dot | 39.0 | 49.0 | -3.0 | 65.5 | 75.5† | -1.8 |  | -4.0 to -2.0 |",
    ]


def test_the_bootstrap_interval_is_near_the_normal_approximation():
    half_width = 1.96 * (0.3 * 0.7 / 1000) ** 0.5
    assert interval([1] * 300 + [0] * 700) == pytest.approx((0.3 - half_width, 0.3 + half_width), abs=0.003)
