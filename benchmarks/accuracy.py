"""EM and F1 of the bundled models and of their peers, on the same questions.

python -m benchmarks.accuracy dev-v1.1.json dev-v2.0.json addsent.json amazon.json --output runs/accuracy

The peers, which are slow, read a sample of each file.
On a file with unanswerable questions, a bundled model abstains by its own thresholds, and RoBERTa by its own rule.
"""

import argparse
import json
import random
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from benchmarks import peers
from bidaf_plugin import Answerer
from bidaf_plugin.corpora.example import Example
from bidaf_plugin.corpora.formats import read_examples

# Each question's answer and its score, by its id. A peer's score is 1.
Answers = dict[str, tuple[str, float]]
# The peers' default of 15 pieces would cut off many answers to natural questions.
_PEER_ANSWER_PIECES = 75
_load = cache(Answerer.load)


def answers_of(model: str, examples: list[Example], path: Path, abstains: bool, peer_device: str = "cpu") -> Answers:
    """From `path`, where they are kept once computed."""
    if not path.exists():
        asked = [{"question": each.question, "passage": each.passage} for each in examples]
        if model in peers.NAMES:
            abstains = abstains and model == "roberta"
            reader = peers.load(
                model, peer_device, max_answer_len=_PEER_ANSWER_PIECES, handle_impossible_answer=abstains
            )
            found = [(text, 1.0) for text in reader(asked)]
        else:
            results = _load(model).answer_stream(each | {"use_model_threshold": abstains} for each in asked)
            found = [(each["answer"], each["score"]) for each in results]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({str(each.id): answer for each, answer in zip(examples, found, strict=True)}))
    return json.loads(path.read_text())


def scored_answers(model: str, examples: list[Example], folder: Path, name: str, abstains: bool = False) -> NDArray:
    """A row for each question: the answer's score, its exact match and its F1. `name` is the file's in `folder`."""
    answers = answers_of(model, examples, folder / f"{name}-{Path(model).name}.json", abstains)
    given = [answers[str(each.id)] for each in examples]
    return np.array([(score, *each.score(text)) for each, (text, score) in zip(examples, given, strict=True)], float)


def variants(file: str) -> list[list[Example]]:
    """The forms of each question. AddSent names them `ID-high-conf-turk0`, and counts only the worst."""
    by_question = defaultdict(list)
    for example in read_examples(file):
        by_question[str(example.id).partition("-high-conf")[0]].append(example)
    return [
        forms[1:] or forms for forms in (sorted(each, key=lambda e: len(str(e.id))) for each in by_question.values())
    ]


def scores(questions: list[list[Example]], answers: Answers) -> str:
    worst = [min((e.score(answers[str(e.id)][0]) for e in forms), key=lambda score: score.f1) for forms in questions]
    return f"{100 * mean(each.exact_match for each in worst):.1f} / {100 * mean(each.f1 for each in worst):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--output", type=Path, required=True, help="answers already in this folder are reused")
    parser.add_argument("--models", nargs="+", default=["accurate", "balanced", "fast", *peers.NAMES])
    parser.add_argument("--peer-device", default="cpu", help="where the peers run, such as cuda")
    parser.add_argument("--sample", type=int, default=300, help="passages that the peers read from each file")
    arguments = parser.parse_args()

    print("| EM / F1 | Questions |", " | ".join(arguments.models), "|")
    for file in arguments.files:
        questions = variants(file)
        size = min(len(questions), round(arguments.sample / mean(map(len, questions))))
        sample = random.Random(0).sample(questions, size)
        has_unanswerable, rows = not all(forms[0].labels for forms in questions), []
        for model in arguments.models:
            is_peer = model in peers.NAMES
            path = arguments.output / f"{Path(file).stem}-{Path(model).name}{f'-{size}' * is_peer}.json"
            read = [each for forms in (sample if is_peer else questions) for each in forms]
            answers = answers_of(model, read, path, has_unanswerable, arguments.peer_device)
            rows.append(("" if is_peer else scores(questions, answers), scores(sample, answers)))
        for count, row in zip((len(questions), size), zip(*rows, strict=True), strict=True):
            print(f"| {Path(file).stem} | {count:,} |", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
