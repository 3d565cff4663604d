"""Whole articles as the passage: F1, precision against coverage, and whether `score` means what it says.

python -m benchmarks.documents dev-v1.1.json --plot docs/abstention.png
"""

import argparse
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin import Answerer
from bidaf_plugin.app.reports.plotting import drawing
from bidaf_plugin.corpora.example import Example
from bidaf_plugin.corpora.formats import read_examples

THRESHOLDS = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)
BINS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.001)
# One question in this many is also asked of the next article, where any answer is wrong.
WRONG_EVERY = 4


def outcomes(answerer: Answerer, articles: list[list[Example]]) -> NDArray:
    """A row for each asking: the answer's score, its EM, its F1, and whether the article was the question's own."""
    rows = []
    for others, own in pairwise([articles[-1], *articles]):
        text = "\n\n".join(dict.fromkeys(example.passage for example in own))
        asked = [(example, True) for example in own] + [(example, False) for example in others[::WRONG_EVERY]]
        answers = answerer.answer_batch({"question": example.question, "passage": text} for example, _ in asked)
        for (example, is_own), answer in zip(asked, answers, strict=True):
            rows.append((answer["score"], *(example.score(answer["answer"]) if is_own else (0, 0)), is_own))
    return np.array(rows, float)


def plot(path: Path, score: NDArray, em: NDArray, f1: NDArray, bins: list[NDArray]) -> None:
    order, given = np.argsort(-score), np.arange(1, len(score) + 1)
    with drawing(path, (9, 3.4)) as figure:
        left, right = figure.subplots(1, 2)
        for name, values in (("F1", f1), ("exact match", em)):
            left.plot(100 * given[50:] / len(score), (100 * values[order].cumsum() / given)[50:], label=name)
        left.set(xlabel="coverage: % of questions answered", ylabel="precision of the answers given, %")
        right.plot([0, 1], [0, 1], ":", color="grey", label="score = share right")
        right.plot([score[each].mean() for each in bins], [em[each].mean() for each in bins], "o-", color="C1")
        right.set(xlabel="score", ylabel="share that match exactly")
        for axes in (left, right):
            axes.legend()
            axes.grid(alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad")
    parser.add_argument("--model", default="default")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    articles = [list(each) for _, each in groupby(read_examples(arguments.squad), lambda example: example.group)]
    score, em, f1, own = outcomes(Answerer.load(arguments.model), articles).T
    own = own > 0

    print(f"{own.sum()} questions of their own article: EM {100 * em[own].mean():.2f}, F1 {100 * f1[own].mean():.2f}")
    print(f"With {(~own).sum()} of a wrong one, in percent:\nthreshold  answered  EM  F1  own answered  wrong answered")
    for threshold in THRESHOLDS:
        given = score >= threshold
        shares = given, em[given], f1[given], given[own], given[~own]
        print(threshold, *(f"{100 * each.mean():.1f}" for each in shares), sep="\t")
    bins = [each for low, high in pairwise(BINS) if (each := (low <= score) & (score < high)).any()]
    print("answers  mean score  EM  F1")
    for each in bins:
        print(each.sum(), *(f"{values[each].mean():.2f}" for values in (score, em, f1)), sep="\t")
    if arguments.plot:
        plot(arguments.plot, score, em, f1, bins)


if __name__ == "__main__":
    main()
