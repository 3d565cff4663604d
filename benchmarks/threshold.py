"""Chooses a model's two abstention thresholds on held-out training questions.

python -m benchmarks.threshold accurate held_out_squad_1.json held_out_squad_2.json

It takes the answerable questions of the first file and the unanswerable ones of the second. The two classes count
equally, as in SQuAD 2.0's dev set.
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin import Answerer
from bidaf_plugin.api import cores, load_pipeline
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.runtime.bundled import exported_path

_THRESHOLDS = (0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
_NO_ANSWER_THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1)


def always_abstaining(model: str) -> Answerer:
    """Its first answer's score is the probability of no answer, and its second answer is the best span."""
    pipeline = load_pipeline(exported_path(model))
    pipeline.manifest = replace(pipeline.manifest, threshold=0, no_answer_threshold=-1)
    return Answerer(pipeline, cores())


def scored(answerer: Answerer, file: str, answerable: bool) -> NDArray:
    """Three rows: each question's probability of no answer, and its best span's score and F1."""
    examples = [each for each in read_examples(file) if bool(each.labels) == answerable]
    settings = {"top_k": 2, "use_model_threshold": True}
    results = answerer.answer_stream(
        {"question": each.question, "passage": each.passage} | settings for each in examples
    )
    pairs = zip(examples, (each["answers"] for each in results), strict=True)
    return np.array([(none["score"], best["score"], each.score(best["answer"]).f1) for each, (none, best) in pairs]).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("model", "answerable", "unanswerable"):
        parser.add_argument(name)
    arguments = parser.parse_args()
    answerer = always_abstaining(arguments.model)
    right, wrong = scored(answerer, arguments.answerable, True), scored(answerer, arguments.unanswerable, False)

    print("| threshold | no_answer_threshold |", end=" ")
    print(f"F1 on {right.shape[1]:,} answerable | Abstains on {wrong.shape[1]:,} unanswerable, % | Mean |")
    means = {}
    for lowest, highest in product(_THRESHOLDS, _NO_ANSWER_THRESHOLDS):
        kept, misled = ((score >= lowest) & (no_answer <= highest) for no_answer, score, _ in (right, wrong))
        f1, abstained = 100 * (right[2] * kept).mean(), 100 * (~misled).mean()
        means[lowest, highest] = (f1 + abstained) / 2
        print(f"| {lowest} | {highest} | {f1:.1f} | {abstained:.1f} | {means[lowest, highest]:.2f} |")
    print("best:", *max(means, key=means.__getitem__))


if __name__ == "__main__":
    main()
