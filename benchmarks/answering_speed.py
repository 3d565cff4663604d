"""The bundled models beside allennlp-models' BiDAF and DistilBERT, on the same questions and cores.

python -m benchmarks.answering_speed dev-v1.1.json --plot docs/speed.png --f1 DEFAULT FAST

Each runs in a process of its own, from text to answer text. Throughput is over whole paragraphs with all their
questions. Latency is for one question at a time, each on a paragraph not seen before.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks import distilbert
from bidaf_plugin import Answerer
from bidaf_plugin.corpora.questions import read_questions

ROOT = Path(__file__).resolve().parent.parent
PEER = "allennlp-models"
PUBLISHED_F1 = {PEER: 77.3, "distilbert": 87.0}
# Ours finish in seconds, so their figures are medians over several processes.
ROUNDS = {"fast": 3, "default": 3, PEER: 1, "distilbert": 1}
_PEER_BATCH = 8
_Records = list[dict[str, Any]]


def load(name: str, folder: Path) -> Callable[[_Records], Any]:
    if name == "distilbert":
        answer = distilbert.load()
        return lambda records: list(map(answer, records))
    if name != PEER:
        return Answerer.load(name).answer_batch
    from allennlp.common.util import lazy_groups_of
    from allennlp.predictors import Predictor

    # What `allennlp predict --batch-size` runs.
    predictor = Predictor.from_path(folder / "peer/model.tar.gz")
    return lambda records: [predictor.predict_batch_json(each) for each in lazy_groups_of(records, _PEER_BATCH)]


def measure(name: str, folder: Path) -> None:
    batch, singles = json.loads((folder / "questions.json").read_text())
    answer = load(name, folder)
    answer(singles[:1])
    seconds = []
    for records in (batch, *([each] for each in singles[1:])):
        started = time.perf_counter()
        answer(records)
        seconds.append(time.perf_counter() - started)
    latencies = 1000 * median(seconds[1:]), 1000 * quantiles(seconds[1:], n=100, method="inclusive")[98]
    print(json.dumps([len(batch) / seconds[0], *latencies]))


def run(*command: Any) -> tuple[str, float, float]:
    """Its output, its seconds, and its peak megabytes."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=errors).pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{errors.read()[-2000:]}")
        return output.read(), seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def one_question_command(name: str, folder: Path) -> list[Any]:
    programs, line = Path(sys.executable).parent, folder / "one.jsonl"
    if name == "distilbert":
        return [sys.executable, "-c", f"from benchmarks.distilbert import load; load()({line.read_text()})"]
    if name == PEER:
        return [programs / "allennlp", "predict", folder / "peer/model.tar.gz", line]
    return [programs / "bidaf", "predict", line, "--model", name]


def prepare(squad: str, questions: int, singles: int, folder: Path) -> None:
    records: Any = (record for _, record in read_questions(squad))
    plain = ({key: record[key] for key in ("question", "passage")} for record in records)
    paragraphs = [list(each) for _, each in groupby(plain, lambda record: record["passage"])]
    random.Random(0).shuffle(paragraphs)
    alone = [each[0] for each in paragraphs[: singles + 1]]
    batch = [record for each in paragraphs[singles + 1 :] for record in each][:questions]
    (folder / "questions.json").write_text(json.dumps([batch, alone]))
    (folder / "one.jsonl").write_text(json.dumps(alone[0]))
    # The peer's speed does not depend on what its weights have learnt.
    short = json.dumps({"dataset_reader.max_instances": 10})
    run(
        sys.executable,
        "-m",
        "allennlp",
        "train",
        "benchmarks/allennlp_models_bidaf.jsonnet",
        "-s",
        folder / "peer",
        "-o",
        short,
    )


def plot(path: Path, speeds: dict[str, float], f1: dict[str, float]) -> None:
    from bidaf_plugin.app.plotting import drawing

    with drawing(path, (6, 3.4)) as figure:
        axes = figure.subplots()
        for name, speed in speeds.items():
            axes.plot(speed, f1[name], "o", color="grey" if name in PUBLISHED_F1 else "C0")
            label = name + ("\n(published F1)" if name in PUBLISHED_F1 else "")
            axes.annotate(label, (speed, f1[name]), (7, 0), textcoords="offset points", va="center")
        axes.set(xscale="log", xlabel=f"questions a second on {os.cpu_count()} cores", ylabel="F1 on SQuAD 1.1 dev")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.15)
        axes.grid(alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad")
    parser.add_argument("--questions", type=int, default=400)
    parser.add_argument("--singles", type=int, default=150)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--f1", type=float, nargs=2, metavar=("DEFAULT", "FAST"), help="from benchmarks.accuracy")
    arguments = parser.parse_args()
    if arguments.plot and not arguments.f1:
        parser.error("--plot needs --f1")

    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        prepare(arguments.squad, arguments.questions, arguments.singles, folder)
        for name, rounds in ROUNDS.items():
            rows = []
            for _ in range(rounds):
                script = f"from benchmarks.answering_speed import *; measure({name!r}, Path({scratch!r}))"
                output, _, megabytes = run(sys.executable, "-c", script)
                rows.append(
                    [*json.loads(output.splitlines()[-1]), run(*one_question_command(name, folder))[1], megabytes]
                )
            figures[name] = list(map(median, zip(*rows, strict=True)))

    print(f"{'':16} questions/s  ratio  median ms  p99 ms  one-question process s  ratio  peak MB")
    for name, (speed, middle, slow, process, megabytes) in figures.items():
        faster, sooner = speed / figures[PEER][0], figures[PEER][3] / process
        print(f"{name:16} {speed:11.1f} {faster:6.1f} {middle:10.1f} {slow:7.1f}", end=" ")
        print(f"{process:23.2f} {sooner:6.1f} {megabytes:8.0f}")
    if arguments.plot:
        f1 = PUBLISHED_F1 | dict(zip(("default", "fast"), arguments.f1, strict=True))
        plot(arguments.plot, {name: each[0] for name, each in figures.items()}, f1)


if __name__ == "__main__":
    main()
