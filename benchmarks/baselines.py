"""What cloze and multiple-choice questions give with no model.

python -m benchmarks.baselines fixtures/cloze/validation race/test/middle
"""

import argparse
import math
from collections import Counter
from statistics import mean

import numpy as np

from bidaf_plugin.corpora.example import Example
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.text.scoring import normalised_words
from bidaf_plugin.text.tokens import ENTITY


def most_frequent_entity(example: Example) -> str:
    return Counter(ENTITY.findall(example.passage)).most_common(1)[0][0]


def sliding_window(example: Example) -> str:
    """The option whose words, with the question's, weigh most in one stretch of passage (Richardson et al. 2013)."""
    passage = normalised_words(example.passage)
    weights = {word: math.log(1 + 1 / count) for word, count in Counter(passage).items()}

    def overlap(option: str) -> float:
        wanted = set(normalised_words(f"{example.question} {option}"))
        found = [weights[word] * (word in wanted) for word in passage] or [0.0]
        return np.convolve(found, np.ones(len(wanted) or 1)).max()

    return max(example.options, key=overlap)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+")
    for path in parser.parse_args().paths:
        examples = list(read_examples(path))
        baseline = sliding_window if examples[0].options else most_frequent_entity
        chance = mean(1 / len(each.options or set(ENTITY.findall(each.passage))) for each in examples)
        accuracy = mean(each.score(baseline(each)).exact_match for each in examples)
        print(f"{path}: {len(examples)} questions, chance {chance:.1%}, {baseline.__name__} {accuracy:.1%}")


if __name__ == "__main__":
    main()
