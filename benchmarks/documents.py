"""Whole articles as the passage: F1, precision against coverage, and how much the longer text lowers `score`.

python -m benchmarks.documents dev-v1.1.json --output runs/accuracy

A quarter of the questions are also asked of another article, where any answer is wrong. The questions on their own
articles are written to `articles.json` in the output folder, which `benchmarks.accuracy` can give to the peers.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy import scored_answers
from bidaf_plugin.app.reports.plotting import drawing
from bidaf_plugin.corpora.formats import read_examples
from recipes.squad_files import Asked, read, write

_THRESHOLDS = (0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)
_WRONG_EVERY = 4
# Fewer answers than this give too noisy a precision to plot.
_LEAST_PLOTTED = 30


def question_sets(questions: list[Asked], one_in: int) -> dict[str, list[Asked]]:
    """A sample of the questions, on their own paragraphs, on their own articles, and on wrong articles."""
    paragraphs: dict[str, dict[str, None]] = defaultdict(dict)
    for title, passage, _ in questions:
        paragraphs[title][passage] = None
    articles, chance = {title: "\n\n".join(each) for title, each in paragraphs.items()}, random.Random(0)

    def in_own_article(asked: Asked) -> Asked:
        shift = articles[asked.title].index(asked.passage)
        answers = [each | {"answer_start": each["answer_start"] + shift} for each in asked.record["answers"]]
        return Asked(asked.title, articles[asked.title], asked.record | {"answers": answers})

    def in_wrong_article(asked: Asked) -> Asked:
        title = chance.choice([each for each in articles if each != asked.title])
        return Asked(title, articles[title], asked.record | {"answers": [], "is_impossible": True})

    sample = questions[::one_in]
    return {
        "paragraphs": sample,
        "articles": [in_own_article(each) for each in sample],
        "wrong-articles": [in_wrong_article(each) for each in sample[::_WRONG_EVERY]],
    }


def plot_coverage(path: Path, answers: NDArray) -> None:
    _, exact_match, f1 = answers[np.argsort(-answers[:, 0])].T
    given = np.arange(1, len(answers) + 1)
    with drawing(path, (4.5, 3.4)) as figure:
        axes = figure.subplots()
        for name, values in (("F1", f1), ("exact match", exact_match)):
            precision = 100 * values.cumsum() / given
            axes.plot(100 * given[_LEAST_PLOTTED:] / len(answers), precision[_LEAST_PLOTTED:], label=name)
        axes.set(xlabel="coverage: % of questions answered", ylabel="precision of the answers given, %")
        axes.legend()
        axes.grid(alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad", type=Path)
    parser.add_argument("--model", default="accurate")
    parser.add_argument("--one-in", type=int, default=20, help="the share of the questions that is asked")
    parser.add_argument("--output", type=Path, required=True, help="answers already in this folder are reused")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)

    def scored(name: str, questions: list[Asked]) -> NDArray:
        write(path := arguments.output / f"{name}.json", questions)
        examples = sorted(read_examples(str(path)), key=lambda example: str(example.id))
        return scored_answers(arguments.model, examples, arguments.output, name)

    short, own, wrong = (scored(*each) for each in question_sets(read(arguments.squad), arguments.one_in).items())
    for name, answers in (("paragraphs", short), ("articles", own)):
        print(f"On their own {name}: EM {100 * answers[:, 1].mean():.1f}, F1 {100 * answers[:, 2].mean():.1f}")
    right = (short[:, 1] > 0) & (own[:, 1] > 0)
    print(f"{right.sum()} are right on both, with mean scores of {short[right, 0].mean():.2f} and", end=" ")
    print(f"{own[right, 0].mean():.2f}; {(own[right, 0] < short[right, 0] / 2).sum()} lose more than half")

    print("| Threshold | Answered with the correct article, % | EM / F1 when answered | with a wrong article, % |")
    for threshold in _THRESHOLDS:
        given = own[:, 0] >= threshold
        _, exact_match, f1 = 100 * own[given].mean(axis=0)
        misled = 100 * (wrong[:, 0] >= threshold).mean()
        print(f"| {threshold} | {100 * given.mean():.1f} | {exact_match:.1f} / {f1:.1f} | {misled:.1f} |")
    if arguments.plot:
        plot_coverage(arguments.plot, np.concatenate([own, wrong * (1, 0, 0)]))


if __name__ == "__main__":
    main()
