"""Trains an experiment with `allennlp train`, scores its archive, and writes the run's record.

python -m benchmarks.reproduce experiments/bidaf_quick_squad.jsonnet --name bidaf

Run again, it recovers from the last checkpoint. The record goes into benchmarks/results/NAME/.
"""

import argparse
import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import torch
from cached_path import cached_path

from benchmarks.process import ALLENNLP, BIDAF, ROOT, processor, run
from benchmarks.records import PREDICTIONS, RESULTS, write_packed
from bidaf_plugin.app.reports.run_history import read_history
from bidaf_plugin.components.storage.saving import has_checkpoint
from bidaf_plugin.components.training.runs import evaluate
from bidaf_plugin.corpora.predictions import read_predictions
from bidaf_plugin.nn.kernels.products import has_native_bfloat16
from recipes import squad_files

# AllenNLP's seeds for a config that names none.
_SEEDS = {"random_seed": 13370, "numpy_seed": 1337, "pytorch_seed": 133}


def describe_file(name: str) -> dict[str, str]:
    """A folder's digest is that of its files, in the order of their names."""
    path = Path(name if Path(name).is_dir() else cached_path(name, extract_archive="!" in name))
    digest = hashlib.sha256()
    for each in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
        with each.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return {"name": name, "sha256": digest.hexdigest()}


def score(folder: Path, data: str, questions: int | None, record_folder: Path) -> dict[str, Any]:
    """The official scores of the run's archive, on the first `questions` or all. Its answers are kept in the record."""
    if questions:
        squad_files.write(first := folder / "validation.json", squad_files.read(Path(data))[:questions])
        data = str(first)
    evaluate(folder / "model.tar.gz", data, folder / "predictions.jsonl")
    answers = read_predictions(str(folder / "predictions.jsonl"))
    write_packed(kept := record_folder / PREDICTIONS, answers)
    return json.loads(run(BIDAF, "score", data, kept).output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("config")
    parser.add_argument("--name", required=True, help="of the record, and of the run's folder in runs/")
    parser.add_argument("-o", "--overrides", type=json.loads, default={}, help="a JSON object, as for allennlp train")
    parser.add_argument("--trained-at", metavar="COMMIT", help="only record a run that this commit's code finished")
    parser.add_argument("--test", help="for a task without spans: the questions to score, in place of validation's")
    arguments = parser.parse_args()
    folder, record_folder = ROOT / "runs" / arguments.name, RESULTS / arguments.name
    commit = arguments.trained_at or run("git", "describe", "--always", "--dirty").output.strip()

    start = "--recover" if has_checkpoint(folder) else "--force"
    train = ["train", arguments.config, "-s", folder, "-o", json.dumps(arguments.overrides), start]
    if not arguments.trained_at and (status := subprocess.run([ALLENNLP, *train], check=False).returncode):
        sys.exit(status)

    config, epochs = json.loads((folder / "config.json").read_bytes()), read_history(folder)
    trained_on = config["train_data_path"]  # The interleaving reader takes several files by name.
    files = (trained_on if isinstance(trained_on, dict) else {"train": trained_on}) | {
        "dev": config["validation_data_path"]
    }
    if arguments.test:
        files["test"] = arguments.test
    if vectors := config.get("vocabulary", {}).get("pretrained_files", {}).get("tokens"):
        files["vectors"] = re.sub(r"^\((.*)\)#", r"\1!", vectors)  # AllenNLP's way to name a file in a zip.
    record_folder.mkdir(parents=True, exist_ok=True)
    if arguments.test:
        scores = evaluate(folder / "model.tar.gz", arguments.test, folder / "predictions.jsonl")
    else:
        scores = score(folder, files["dev"], config["validation_dataset_reader"].get("max_instances"), record_folder)
    record = {
        "config": arguments.config,
        "overrides": arguments.overrides,
        "data": {role: describe_file(name) for role, name in files.items()},
        "seed": {name: config.get(name, default) for name, default in _SEEDS.items()},
        "commit": commit,
        "processor": processor(),
        "threads": torch.get_num_threads(),
        "bfloat16": config["trainer"].get("bfloat16", True) and has_native_bfloat16(),
        "cpu_minutes": epochs[-1]["cpu_minutes"],
        "scores": scores,
        "epochs": epochs,
        "evaluated_config": config,
    }
    (record_folder / "run.json").write_text(json.dumps(record, indent=1) + "\n", encoding="ascii")
    print(json.dumps(record["scores"]))


if __name__ == "__main__":
    main()
