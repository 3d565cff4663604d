"""One real `allennlp train` epoch of this BiDAF and of allennlp-models', on the same SQuAD questions.

python -m benchmarks.training_speed train-v1.1.json
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.process import ALLENNLP, run
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.errors import InputError
from bidaf_plugin.text.tokens import tokenize

PEER = "allennlp-models"
# The peer's network has the wide end layer, so "equal sizes" gives ours that layer too.
CONTENDERS: dict[str, tuple[str, dict[str, Any]]] = {
    "bidaf.jsonnet": ("experiments/bidaf.jsonnet", {}),
    PEER: ("benchmarks/allennlp_models_bidaf.jsonnet", {}),
    "fp32": ("experiments/bidaf.jsonnet", {"trainer.bfloat16": False}),
    "equal sizes": ("experiments/bidaf.jsonnet", {"model.head.output.type": "bidaf_wide"}),
    "two processes": ("experiments/distributed.jsonnet", {}),
    "Match-LSTM": ("experiments/match_lstm.jsonnet", {}),
}


class Run(NamedTuple):
    epoch_seconds: float
    process_seconds: float
    peak_gigabytes: float


def training_seconds(folder: Path) -> float:
    """From AllenNLP's `training_duration`, such as "1 day, 2:03:04.5"."""
    hours, minutes, seconds = json.loads((folder / "metrics.json").read_bytes())["training_duration"].split(":")
    days, _, hours = hours.rpartition(",")
    return 86_400 * int(days.split()[0] if days else 0) + 3600 * int(hours) + 60 * int(minutes) + float(seconds)


def write_sample(source: str, count: int, path: Path) -> int:
    """Whole paragraphs at random, within the length at which bidaf.jsonnet would cut them and the peer would not."""
    paragraphs: dict[str, list[dict[str, Any]]] = {}
    for example in read_examples(source):
        answers = [{"text": text, "answer_start": offset} for text, offset in example.labels]
        if answers:
            record = {"id": example.id, "question": example.question, "answers": answers}
            paragraphs.setdefault(example.passage, []).append(record)
    sample, total = [], 0
    for passage in random.Random(0).sample(list(paragraphs), len(paragraphs)):
        if total < count and len(tokenize(passage)) <= 400:
            sample.append({"context": passage, "qas": paragraphs[passage][: count - total]})
            total += len(sample[-1]["qas"])
    path.write_text(json.dumps({"data": [{"paragraphs": sample}]}), encoding="ascii")
    return total


def train(name: str, data: Path) -> Run:
    config, overrides = CONTENDERS[name]
    overrides = {"train_data_path": str(data), "validation_data_path": None, "trainer.num_epochs": 1, **overrides}
    folder = data.with_name("run")
    process = run(ALLENNLP, "train", config, "-s", folder, "--force", "-o", json.dumps(overrides))
    return Run(training_seconds(folder), process.seconds, process.megabytes / 1000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad", help="a SQuAD 1.1 file or its URL")
    parser.add_argument("--questions", type=int, default=3000)
    parser.add_argument("--rounds", type=int, default=1, help="how often each is run, in turn; medians are printed")
    parser.add_argument("--only", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    arguments = parser.parse_args()

    runs: dict[str, list[Run]] = {name: [] for name in arguments.only}
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "sample.json")
        try:
            count = write_sample(arguments.squad, arguments.questions, data)
        except InputError as error:
            sys.exit(str(error))
        for _ in range(arguments.rounds):
            for name in runs:
                runs[name].append(train(name, data))
                print(f"{name}: {count / runs[name][-1].epoch_seconds:.1f} questions/s", file=sys.stderr)

    medians = {name: Run(*map(statistics.median, zip(*each, strict=True))) for name, each in runs.items()}
    print(f"{count} questions, {os.cpu_count()} cores. Questions/s counts the epoch; the process adds start-up.")
    print(f"{'':16} {'questions/s':>11} {'ratio':>6} {'epoch s':>8} {'process s':>10} {'peak GB':>8}")
    for name, (epoch, process, peak) in medians.items():
        ratio = medians[PEER if PEER in medians else arguments.only[0]].epoch_seconds / epoch
        print(f"{name:16} {count / epoch:11.1f} {ratio:5.1f}x {epoch:8.1f} {process:10.1f} {peak:8.2f}")
    print("allennlp-models' network is the wider one: 2.6M parameters to 1.6M. 'equal sizes' is ours at its width.")


if __name__ == "__main__":
    main()
