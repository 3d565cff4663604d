"""The bundled models beside allennlp-models' BiDAF and DistilBERT, on the same questions and cores.

python -m benchmarks.answering_speed dev-v1.1.json --plot docs/speed.png --f1 ACCURATE BALANCED FAST BIDAF

Each runs in a process of its own, from text to answer text. Throughput is measured on two workloads: paragraphs with
all their questions, and a new paragraph for each question. Latency is for one question at a time, each on a new
paragraph. The readers take turns, and a ratio is the median of each round's own, since a machine's speed drifts.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple

from benchmarks import peers
from benchmarks.process import ALLENNLP, BIDAF, processor, run
from bidaf_plugin import Answerer
from bidaf_plugin.corpora.questions import read_questions

PEER = "allennlp-models"
PUBLISHED_F1 = {PEER: 77.3, "distilbert": 87.0}
BUNDLED = ("accurate", "balanced", "fast", "bidaf")
BASELINES = (PEER, "distilbert", "distilbert-int8")
# The peer's archive as it is, after `bidaf convert`, and after `bidaf export`.
ARCHIVES = {PEER: "peer/model.tar.gz", "converted": "converted.tar.gz"}
EXPORTS = {"exported": "peer/model.onnx.zip"}
_PEER_BATCH = 8
_Records = list[dict[str, Any]]


class Figures(NamedTuple):
    shared_speed: float
    new_speed: float
    median_milliseconds: float
    slow_milliseconds: float
    process_seconds: float
    megabytes: float


def model_of(name: str, folder: Path) -> str | Path:
    return folder / EXPORTS[name] if name in EXPORTS else name


def load(name: str, folder: Path) -> Callable[[_Records], Any]:
    if name == "distilbert":
        return peers.load(name)
    if name == "distilbert-int8":
        return peers.load_exported_distilbert(folder / "distilbert.onnx")
    if name not in ARCHIVES:
        return Answerer.load(model_of(name, folder)).answer_batch
    from allennlp.common.util import lazy_groups_of
    from allennlp.predictors import Predictor

    # What `allennlp predict --batch-size` runs.
    predictor = Predictor.from_path(folder / ARCHIVES[name])
    return lambda records: [predictor.predict_batch_json(each) for each in lazy_groups_of(records, _PEER_BATCH)]


def measure(name: str, folder: Path) -> None:
    shared, new, singles = json.loads((folder / "questions.json").read_text())
    answer = load(name, folder)
    answer(singles[:1])
    seconds = []
    for records in (shared, new, *([each] for each in singles[1:])):
        started = time.perf_counter()
        answer(records)
        seconds.append(time.perf_counter() - started)
    latencies = 1000 * median(seconds[2:]), 1000 * quantiles(seconds[2:], n=20, method="inclusive")[18]
    print(json.dumps([len(shared) / seconds[0], len(new) / seconds[1], *latencies]))


def one_question_command(name: str, folder: Path) -> list[Any]:
    line = folder / "one.jsonl"
    if name == "distilbert":
        return [sys.executable, "-c", f"from benchmarks.peers import load; load({name!r})([{line.read_text()}])"]
    if name == "distilbert-int8":
        load = f"load_exported_distilbert({str(folder / 'distilbert.onnx')!r})"
        return [sys.executable, "-c", f"from benchmarks.peers import *; {load}([{line.read_text()}])"]
    if name in ARCHIVES:
        return [ALLENNLP, "predict", folder / ARCHIVES[name], line]
    return [BIDAF, "predict", line, "--model", model_of(name, folder)]


def prepare(squad: str, questions: int, singles: int, folder: Path) -> None:
    records: Any = (record for _, record in read_questions(squad))
    plain = ({key: record[key] for key in ("question", "passage")} for record in records)
    paragraphs = [list(each) for _, each in groupby(plain, lambda record: record["passage"])]
    random.Random(0).shuffle(paragraphs)
    firsts = [each[0] for each in paragraphs[: singles + 1 + questions]]
    alone, new = firsts[: singles + 1], firsts[singles + 1 :]
    shared = [record for each in paragraphs[len(firsts) :] for record in each][:questions]
    (folder / "questions.json").write_text(json.dumps([shared, new, alone]))
    (folder / "one.jsonl").write_text(json.dumps(alone[0]))
    # The peer's speed does not depend on what its weights have learnt.
    short = json.dumps({"dataset_reader.max_instances": 10})
    peer = folder / "peer"
    run(ALLENNLP, "train", "benchmarks/allennlp_models_bidaf.jsonnet", "-s", peer, "-o", short)
    run(BIDAF, "convert", peer, "--output", folder / ARCHIVES["converted"])
    run(BIDAF, "export", peer)
    # In another process, since a child's peak memory starts from its parent's.
    script = f"from benchmarks.peers import *; export_distilbert(Path({str(folder / 'distilbert.onnx')!r}))"
    run(sys.executable, "-c", script)


def one_round(name: str, folder: Path) -> Figures:
    script = f"from benchmarks.answering_speed import *; measure({name!r}, Path({str(folder)!r}))"
    measured, one_question = run(sys.executable, "-c", script), run(*one_question_command(name, folder))
    return Figures._make([*json.loads(measured.output.splitlines()[-1]), one_question.seconds, measured.megabytes])


def report(rounds: dict[str, list[Figures]]) -> None:
    print(processor())
    print("| | shared, questions/s | new, questions/s | median ms | p95 ms | one-question process, s | peak MB |")
    for name, own in rounds.items():
        print(f"| {name} |", " | ".join(f"{median(each):.4g}" for each in zip(*own, strict=True)), "|")
    for baseline in BASELINES:
        print(f"Times the speed of {baseline} (lowest-highest), with shared and with new passages:")
        for name, own in rounds.items():
            pairs = list(zip(own, rounds[baseline], strict=False))
            ratios = ([ours[workload] / peer[workload] for ours, peer in pairs] for workload in (0, 1))
            print(f"  {name:16}", *(f"{median(each):.2f} ({min(each):.2f}-{max(each):.2f})" for each in ratios))


def plot(path: Path, speeds: dict[str, float], f1: dict[str, float]) -> None:
    from bidaf_plugin.app.reports.plotting import drawing

    with drawing(path, (6, 3.4)) as figure:
        axes = figure.subplots()
        for name, speed in speeds.items():
            axes.plot(speed, f1[name], "o", color="grey" if name in PUBLISHED_F1 else "C0")
            label = name + ("\n(published F1)" if name in PUBLISHED_F1 else "")
            axes.annotate(label, (speed, f1[name]), (7, 0), textcoords="offset points", va="center")
        axes.set(xscale="log", ylabel="F1 on SQuAD 1.1 dev")
        axes.set_xlabel(f"questions a second on {os.cpu_count()} cores, each on a new passage")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.15)
        axes.grid(alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad")
    parser.add_argument("--questions", type=int, default=120, help="in each workload")
    parser.add_argument("--singles", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--migration", action="store_true", help="also allennlp-models' archive, converted and exported"
    )
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--f1", type=float, nargs=len(BUNDLED), metavar=BUNDLED, help="from benchmarks.accuracy")
    arguments = parser.parse_args()
    if arguments.plot and not arguments.f1:
        parser.error("--plot needs --f1")

    names = (*BUNDLED, *BASELINES, *(("converted", *EXPORTS) if arguments.migration else ()))
    rounds: dict[str, list[Figures]] = {name: [] for name in names}
    with tempfile.TemporaryDirectory() as scratch:
        prepare(arguments.squad, arguments.questions, arguments.singles, Path(scratch))
        for _ in range(arguments.rounds):
            for name, own in rounds.items():
                own.append(one_round(name, Path(scratch)))
    report(rounds)
    if arguments.plot:
        f1 = PUBLISHED_F1 | dict(zip(BUNDLED, arguments.f1, strict=True))
        plot(arguments.plot, {name: median(each.new_speed for each in rounds[name]) for name in f1}, f1)


if __name__ == "__main__":
    main()
