"""What a model did with one question, as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.decoding.answers import Answer
from bidaf_plugin.text.tokens import Tokens
from bidaf_plugin.text.windows import Window


@dataclass(frozen=True)
class Explanation:
    """`attention` holds (T, J) and (T,) weights, and `pointers` the head's (T,), each under the model's name for it.

    `nearest_before` and `nearest_after` hold each question word's nearest passage words around the contextual layer.
    """

    question_tokens: Tokens
    window: Window
    answer: Answer
    attention: dict[str, NDArray]
    pointers: dict[str, NDArray]
    nearest_before: list[list[str]]
    nearest_after: list[list[str]]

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


def window_of(answer: Answer, windows: Sequence[Window]) -> int:
    """The number of the window that the answer came from, or 0 if it has no place."""
    own = (n for n, window in enumerate(windows) if window.passage_index == answer.passage_index)
    return next((n for n in own if answer.characters and windows[n].holds(*answer.characters)), 0)


def attention_json(question: Tokens, window: Window, weights: Mapping[str, NDArray]) -> dict[str, Any]:
    return {
        "question_words": question.words(),
        "passage_words": window.words(),
        "offsets": np.stack([window.starts, window.ends], axis=1).tolist(),
        "weights": {name: values.astype(np.float64).round(4).tolist() for name, values in weights.items()},
    }


def nearest_words(question: NDArray, passage: NDArray, passage_words: list[str], count: int = 4) -> list[list[str]]:
    """For each row of question (J, n), the distinct words whose rows of passage (T, n) are nearest by cosine."""
    cosines = question @ (passage / np.maximum(np.linalg.norm(passage, axis=1, keepdims=True), 1e-12)).T
    orders = np.argsort(-cosines, axis=1, kind="stable")
    return [list(dict.fromkeys(passage_words[index] for index in order))[:count] for order in orders]
