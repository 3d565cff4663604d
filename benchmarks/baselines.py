"""What cloze, bAbI and multiple-choice questions give with no model.

python -m benchmarks.baselines fixtures/cloze/validation race/test/middle

With --predictions, a model's accuracy stands beside them, and its lead has a paired bootstrap interval.
"""

import argparse
import math
from collections import Counter, defaultdict
from statistics import mean

import numpy as np

from bidaf_plugin.app.study.bootstrap import interval
from bidaf_plugin.corpora.example import Example
from bidaf_plugin.corpora.formats import read_examples
from bidaf_plugin.corpora.predictions import read_predictions
from bidaf_plugin.text.scoring import normalised_words
from bidaf_plugin.text.tokens import CHINESE_GAP, ENTITY, PLACEHOLDER

# The paper's value.
_MAX_PENALTY = 8


def most_frequent_entity(example: Example) -> str:
    """Of those that are not in the question: the "exclusive frequency" of Hermann et al. 2015."""
    return Counter(_candidates(example)).most_common(1)[0][0]


def word_distance(example: Example) -> str:
    """The mention that, laid over the gap, has the question's words nearest to their places (Hermann et al. 2015)."""
    question, passage = example.question.split(), example.passage.split()
    gap = next((n for n, word in enumerate(question) if word in (PLACEHOLDER, CHINESE_GAP)), 0)
    places, candidates = defaultdict(list), set(_candidates(example))
    for position, word in enumerate(passage):
        places[word].append(position)

    def distance(mention: int) -> int:
        aligned = ((word, mention + n - gap) for n, word in enumerate(question) if n != gap)
        return sum(min([_MAX_PENALTY, *(abs(each - at) for each in places[word])]) for word, at in aligned)

    return passage[min((n for n, word in enumerate(passage) if word in candidates), key=distance)]


def _candidates(example: Example) -> list[str]:
    """The mentions of entities or, in a passage without any, its words."""
    words = [word for word in example.passage.split() if word != CHINESE_GAP and any(map(str.isalnum, word))]
    found = ENTITY.findall(example.passage) or words
    asked = set(example.question.split())
    return [word for word in found if word not in asked] or found


def sliding_window(example: Example) -> str:
    """The option whose words, with the question's, weigh most in one stretch of passage (Richardson et al. 2013)."""
    passage = normalised_words(example.passage)
    weights = {word: math.log(1 + 1 / count) for word, count in Counter(passage).items()}

    def overlap(option: str) -> float:
        wanted = set(normalised_words(f"{example.question} {option}"))
        found = [weights[word] * (word in wanted) for word in passage] or [0.0]
        return np.convolve(found, np.ones(len(wanted) or 1)).max()

    return max(example.options, key=overlap)


def most_frequent_answers(examples: list[Example]) -> list[str]:
    """For each bAbI question, the commonest answer of its task among these: the best that a constant can do."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for each in examples:
        counts[each.group][each.labels[0].text] += 1
    return [counts[each.group].most_common(1)[0][0] for each in examples]


def _baseline_answers(examples: list[Example]) -> dict[str, list[str]]:
    if examples[0].options:
        return {"sliding_window": list(map(sliding_window, examples))}
    if examples[0].group:
        return {"most_frequent_answer": most_frequent_answers(examples)}
    return {each.__name__: list(map(each, examples)) for each in (most_frequent_entity, word_distance)}


def _estimate(values: np.ndarray) -> str:
    return "{:.1f} ({:.1f} to {:.1f})".format(values.mean(), *interval(values))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--predictions", help="from `bidaf predict`, on the same questions")
    arguments = parser.parse_args()
    for path in arguments.paths:
        examples = list(read_examples(path))
        print(f"{path}: {len(examples)} questions")
        answers = _baseline_answers(examples)
        if "most_frequent_answer" not in answers:
            print(f"  chance {mean(100 / len(each.options or set(_candidates(each))) for each in examples):.1f}")
        if arguments.predictions:
            predicted = read_predictions(arguments.predictions)
            answers["model"] = [predicted.get(str(each.id), "") for each in examples]
        right = {
            name: 100 * np.array([each.score(text).exact_match for each, text in zip(examples, texts, strict=True)])
            for name, texts in answers.items()
        }
        for name, own in right.items():
            lead = (
                f"; the model leads by {_estimate(right['model'] - own)}"
                if "model" in right and name != "model"
                else ""
            )
            print(f"  {name} {_estimate(own)}{lead}")


if __name__ == "__main__":
    main()
