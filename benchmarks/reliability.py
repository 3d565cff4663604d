"""A model's EM and F1, and whether `score` means what it says: how often the answers of each score match exactly.

python -m benchmarks.reliability accurate dev-v1.1.json amazon.json reddit.json --output runs/accuracy --plot a.png

It judges the best guess, which is wrong if the question has no answer.
"""

import argparse
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy import scored_answers
from benchmarks.collection import evenly
from benchmarks.records import add_figures
from bidaf_plugin.app.reports.plotting import drawing
from bidaf_plugin.corpora.formats import read_examples

RECORDS = Path(__file__).parent / "results" / "bundled"
_EDGES = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.001)


def binned(score: NDArray, exact_match: NDArray) -> NDArray:
    """A row for each range of scores: its share of the answers, their mean score, and the share that match exactly."""
    bins = [each for low, high in pairwise(_EDGES) if (each := (low <= score) & (score < high)).any()]
    return np.array([(each.mean(), score[each].mean(), exact_match[each].mean()) for each in bins])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--output", type=Path, required=True, help="answers already in this folder are reused")
    parser.add_argument("--sample", type=int, help="evenly spaced questions of each file (default: all)")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--record", action="store_true", help=f"add the figures to {RECORDS.name}/")
    arguments = parser.parse_args()

    curves, record = {}, RECORDS / f"{arguments.model}.json"
    for file in arguments.files:
        examples = evenly(list(read_examples(str(file))), arguments.sample)
        answers = scored_answers(arguments.model, examples, arguments.output, f"{file.stem}-{len(examples)}")
        share, *curves[file.stem] = binned(answers[:, 0], answers[:, 1]).T
        error = share @ abs(np.subtract(*curves[file.stem]))
        em, f1 = 100 * answers[:, 1:].mean(axis=0)
        figures = {
            "questions": len(examples),
            "em": round(em, 2),
            "f1": round(f1, 2),
            "calibration_error": round(error, 3),
        }
        print(file.stem, json.dumps(figures), f"mean score {answers[:, 0].mean():.2f}", flush=True)
        if arguments.record:
            add_figures(record, {file.stem: figures})
    if arguments.plot:
        with drawing(arguments.plot, (4.5, 4)) as figure:
            axes = figure.subplots()
            axes.plot([0, 1], [0, 1], ":", color="grey", label="calibrated")
            for name, curve in curves.items():
                axes.plot(*curve, "o-", label=name)
            axes.set(xlabel="score", ylabel="share that match exactly")
            axes.legend()
            axes.grid(alpha=0.3)


if __name__ == "__main__":
    main()
