"""Exact match and F1, as the official SQuAD 1.1 and 2.0 scorers compute them."""

import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")


class Score(NamedTuple):
    exact_match: float
    f1: float


Scorer = Callable[[str, Sequence[str]], Score]


def normalised_words(text: str) -> list[str]:
    return _ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def score_squad1(prediction: str, answers: Sequence[str]) -> Score:
    """Each measure is the best over the gold answers."""
    predicted = normalised_words(prediction)
    golds = [normalised_words(answer) for answer in answers]
    return Score(float(predicted in golds), max((_f1(predicted, gold) for gold in golds), default=0.0))


def score_squad2(prediction: str, answers: Sequence[str]) -> Score:
    """As 1.1, but an answer with no words is no answer, and then only an empty prediction is right."""
    real_answers = [answer for answer in answers if normalised_words(answer)]
    if real_answers:
        return score_squad1(prediction, real_answers)
    abstained = float(not normalised_words(prediction))
    return Score(abstained, abstained)


def _f1(predicted: list[str], gold: list[str]) -> float:
    shared = (Counter(predicted) & Counter(gold)).total()
    return 2 * shared / (len(predicted) + len(gold)) if shared else 0.0
