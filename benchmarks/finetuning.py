"""F1 on held-out passages before and after `experiments/finetune.jsonnet`.

python -m benchmarks.finetuning reddit.json --labels 200 1000 --output runs/reddit
"""

import argparse
import json
import os
import random
from itertools import groupby
from pathlib import Path
from statistics import mean

from benchmarks.process import ALLENNLP, BIDAF, ROOT, run
from bidaf_plugin import Answerer
from bidaf_plugin.corpora.example import Example
from bidaf_plugin.corpora.formats import read_examples

CONFIG = ROOT / "experiments/finetune.jsonnet"


def split(path: str, held_out: int) -> tuple[list[Example], list[Example]]:
    """Whole passages at random go to the second list, until it has `held_out` questions."""
    passages = [list(each) for _, each in groupby(read_examples(path), lambda example: example.passage)]
    random.Random(0).shuffle(passages)
    test: list[Example] = []
    while len(test) < held_out:
        test += passages.pop()
    return [example for each in passages for example in each], test


def write(examples: list[Example], path: Path) -> str:
    with path.open("w", encoding="ascii") as file:
        for each in examples:
            answers = [{"text": text, "answer_start": offset} for text, offset in each.labels]
            print(json.dumps({"question": each.question, "context": each.passage, "answers": answers}), file=file)
    return str(path.resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--labels", type=int, nargs="+", default=[None], help="by default all that are not held out")
    parser.add_argument("--base", default="accurate")
    parser.add_argument("--held-out", type=int, default=1000)
    parser.add_argument("--output", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    train, test = split(arguments.file, arguments.held_out)

    def f1(model: str | Path, longest: int | None = None) -> str:
        asked = ({"question": each.question, "passage": each.passage, "max_answer_tokens": longest} for each in test)
        pairs = zip(test, Answerer.load(model).answer_stream(asked), strict=True)
        return f"{100 * mean(each.score(answer['answer']).f1 for each, answer in pairs):.1f} F1"

    print(f"{len(test)} held-out questions. Before: {f1(arguments.base)}")
    print(f"Allowing 100 tokens: {f1(arguments.base, 100)}")
    for count in arguments.labels:
        folder = (arguments.output / str(len(train[:count]))).resolve()
        # With no validation the last epoch is kept, so the held-out questions choose nothing.
        settings = {"train_data_path": write(train[:count], folder.with_suffix(".jsonl")), "validation_data_path": None}
        hidden = f"base:: {json.dumps(arguments.base)}, cache_vectors+: {{folder: {json.dumps(str(folder / 'cache'))}}}"
        config = folder.with_suffix(".jsonnet")
        config.write_text(f"(import {json.dumps(str(CONFIG))}) {{{hidden}}} + {json.dumps(settings)}")
        before = sum(os.times()[2:4])
        gigabytes = run(ALLENNLP, "train", config, "-s", folder, "--force").megabytes / 1000
        minutes = (sum(os.times()[2:4]) - before) / 60
        print(run(BIDAF, "export", folder, "--int8").output, end="")
        cost = f"{minutes:.1f} CPU minutes in {gigabytes:.1f} GB"
        print(f"{folder.name} labels: {f1(folder / 'model.onnx.zip')} after {cost}", flush=True)


if __name__ == "__main__":
    main()
