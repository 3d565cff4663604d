"""EM and F1 of the bundled models through `bidaf predict`, and of DistilBERT on a sample.

python -m benchmarks.accuracy dev-v1.1.json addsent.json amazon.json reddit.json --output runs/accuracy
"""

import argparse
import json
import random
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import mean

from benchmarks import distilbert
from bidaf_plugin.app import cli
from bidaf_plugin.corpora.example import Example
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.corpora.predictions import read_predictions


def variants(path: str) -> list[list[Example]]:
    """The forms of each question. AddSent names them `ID-high-conf-turk0`, and counts only the worst."""
    by_question = defaultdict(list)
    for example in read_examples(path):
        by_question[str(example.id).partition("-high-conf")[0]].append(example)
    return [
        forms[1:] or forms for forms in (sorted(each, key=lambda e: len(str(e.id))) for each in by_question.values())
    ]


def scores(questions: list[list[Example]], predictions: dict[str, str]) -> str:
    worst = [min((e.score(predictions[str(e.id)]) for e in forms), key=lambda score: score.f1) for forms in questions]
    return f"{100 * mean(each.exact_match for each in worst):.2f} / {100 * mean(each.f1 for each in worst):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--output", type=Path, required=True, help="predictions already in this folder are reused")
    parser.add_argument("--models", nargs="+", default=["default", "fast", "distilbert"])
    parser.add_argument("--sample", type=int, default=300, help="passages that DistilBERT reads from each file")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    load_distilbert = cache(distilbert.load)

    for file in arguments.files:
        questions = variants(file)
        size = min(len(questions), round(arguments.sample / mean(map(len, questions))))
        sample = random.Random(0).sample(questions, size)
        for model in arguments.models:
            path = arguments.output / f"{Path(file).stem}-{Path(model).name}.json"
            if model == "distilbert" and not path.exists():
                asked = {e.id: {"question": e.question, "passage": e.passage} for forms in sample for e in forms}
                path.write_text(json.dumps({key: load_distilbert()(record) for key, record in asked.items()}))
            elif not path.exists() and cli.main(["predict", file, "--model", model, "--output", str(path)]):
                sys.exit(1)
            predictions = read_predictions(str(path))
            whole = "not run" if model == "distilbert" else scores(questions, predictions)
            print(f"{file}, {model}: all {len(questions)}: {whole}; sample of {size}: {scores(sample, predictions)}")


if __name__ == "__main__":
    main()
