"""A reading with all that `bidaf explain` draws."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.decoding.answers import Answer
from bidaf_plugin.runtime.reading import Reading


@dataclass(frozen=True)
class Explanation(Reading):
    """`pointers` holds the head's distributions, each (T,), by name.

    `nearest_before` and `nearest_after` hold each question word's nearest passage words around the contextual layer.
    """

    pointers: dict[str, NDArray]
    nearest_before: list[list[str]]
    nearest_after: list[list[str]]

    @property
    def answer(self) -> Answer:
        return self.answers[0]

    @property
    def question(self) -> str:
        return self.question_tokens.text

    @property
    def question_words(self) -> list[str]:
        return self.question_tokens.words()

    @property
    def passage_words(self) -> list[str]:
        return self.window.words()

    @property
    def matrices(self) -> dict[str, NDArray]:
        return {name: weights for name, weights in self.attention.items() if weights.ndim == 2}

    @property
    def distributions(self) -> dict[str, NDArray]:
        return {name: weights for name, weights in self.attention.items() if weights.ndim == 1} | self.pointers


def nearest_words(question: NDArray, passage: NDArray, passage_words: list[str], count: int = 4) -> list[list[str]]:
    """For each row of question (J, n), the distinct words whose rows of passage (T, n) are nearest by cosine."""
    cosines = question @ (passage / np.maximum(np.linalg.norm(passage, axis=1, keepdims=True), 1e-12)).T
    orders = np.argsort(-cosines, axis=1, kind="stable")
    return [list(dict.fromkeys(passage_words[index] for index in order))[:count] for order in orders]
