"""What a model did with one question, as plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.decoding.answers import Answer


@dataclass(frozen=True)
class Explanation:
    """`matrices` are (T, J) and `distributions` are (T,), each under the model's name for it.

    `nearest_before` and `nearest_after` hold each question word's nearest passage words around the contextual layer.
    """

    question: str
    question_words: list[str]
    passage_words: list[str]
    answer: Answer
    matrices: dict[str, NDArray]
    distributions: dict[str, NDArray]
    nearest_before: list[list[str]]
    nearest_after: list[list[str]]


def nearest_words(question: NDArray, passage: NDArray, passage_words: list[str], count: int = 4) -> list[list[str]]:
    """For each row of question (J, n), the distinct words whose rows of passage (T, n) are nearest by cosine."""
    cosines = question @ (passage / np.maximum(np.linalg.norm(passage, axis=1, keepdims=True), 1e-12)).T
    orders = np.argsort(-cosines, axis=1, kind="stable")
    return [list(dict.fromkeys(passage_words[index] for index in order))[:count] for order in orders]
