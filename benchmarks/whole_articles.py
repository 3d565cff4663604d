"""Writes a sample of a SQuAD file's questions, each with its whole article as the passage.

python -m benchmarks.whole_articles dev-v1.1.json runs/articles.json runs/wrong-articles.json

In the second file, a quarter as many questions are asked of another article, where they have no answer.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

from benchmarks.squad_files import Asked, read, write

_ONE_IN = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("squad", "own", "wrong"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--one-in", type=int, default=_ONE_IN)
    arguments = parser.parse_args()
    questions, chance = read(arguments.squad), random.Random(0)
    paragraphs: dict[str, dict[str, None]] = defaultdict(dict)
    for title, passage, _ in questions:
        paragraphs[title][passage] = None
    articles = {title: "\n\n".join(each) for title, each in paragraphs.items()}

    def in_own_article(asked: Asked) -> Asked:
        shift = articles[asked.title].index(asked.passage)
        answers = [each | {"answer_start": each["answer_start"] + shift} for each in asked.record["answers"]]
        return Asked(asked.title, articles[asked.title], asked.record | {"answers": answers})

    def in_wrong_article(asked: Asked) -> Asked:
        title = chance.choice([each for each in articles if each != asked.title])
        return Asked(title, articles[title], asked.record | {"answers": [], "is_impossible": True})

    sample = questions[:: arguments.one_in]
    write(arguments.own, map(in_own_article, sample))
    write(arguments.wrong, map(in_wrong_article, sample[::4]))


if __name__ == "__main__":
    main()
