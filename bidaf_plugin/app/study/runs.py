"""Trains and scores one run of a study, in a worker process."""

import json
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bidaf_plugin.app.output import write_text
from bidaf_plugin.corpora.example import Example
from bidaf_plugin.corpora.predictions import read_predictions
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.writing import replacing

ARCHIVE, RESULT, PREDICTIONS = "model.tar.gz", "result.json", "predictions.jsonl"
LOG = "workers.log"


def start_worker(threads: int, study: Path, packages: list[str]) -> None:
    """The parent alone handles Ctrl-C and the terminal. What AllenNLP prints goes to a file."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with (study / LOG).open("ab") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    from bidaf_plugin.components.training.runs import prepare_process

    prepare_process(threads, packages)


def check_unchanged(config: dict[str, Any], folder: Path, name: str | None) -> None:
    """A finished run is reused, so a config of the user's must still describe it."""
    if (folder / RESULT).exists() and json.loads((folder / "config.json").read_bytes()) != config:
        raise InputError(f"{name} has changed since {folder} was trained; remove that folder, or rename the config")


def train_and_score(config: dict[str, Any], folder: Path) -> None:
    """Trains into `folder`, or resumes there, and saves the result on the dev set."""
    from bidaf_plugin.components.training.runs import train_or_resume

    cost = train_or_resume(config, folder)
    _score(folder, config["test_data_path"], cost)


def join_and_score(members: list[Path], dev: str, folder: Path) -> None:
    """Writes the ensemble of the runs `members` into `folder`, and saves its result on `dev`."""
    from bidaf_plugin.components.archives.archives import write_ensemble

    with replacing(folder / ARCHIVE) as partial:
        write_ensemble(members, partial)
    _score(folder, dev, {})


def read_result(folder: Path, examples: Sequence[Example]) -> dict[str, Any]:
    """A finished run's result, with the F1 of each of the dev set's questions as `f1_by_question`."""
    by_question = f1_by_question(folder / PREDICTIONS, examples)
    return json.loads((folder / RESULT).read_bytes()) | {"f1_by_question": by_question}


def f1_by_question(predictions: Path, examples: Sequence[Example]) -> list[float]:
    """In percent. A question without a prediction scores 0."""
    answers = read_predictions(str(predictions))
    return [100 * each.score(answers.get(str(each.id), "")).f1 for each in examples]


def _score(folder: Path, dev: str, cost: dict[str, Any]) -> None:
    from bidaf_plugin.components.training.runs import evaluate

    with replacing(folder / PREDICTIONS) as partial:
        metrics = evaluate(folder / ARCHIVE, dev, partial)
    write_text(folder / RESULT, json.dumps({"em": 100 * metrics["em"], "f1": 100 * metrics["f1"], **cost}))
