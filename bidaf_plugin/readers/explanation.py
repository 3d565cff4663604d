"""What a network computed for the window that holds the answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.errors import InputError
from bidaf_plugin.readers.backend import STAGES, NetworkOutput
from bidaf_plugin.tasks.answers import Answer
from bidaf_plugin.tasks.ensemble import EnsembleTask
from bidaf_plugin.tasks.task import PreparedQuestion, Rows, Task
from bidaf_plugin.text.tokens import Tokens
from bidaf_plugin.text.windows import Window

SPAN_LOGITS = ("start_logits", "end_logits")


@dataclass(frozen=True)
class Explanation:
    """`attention` holds (T, J) and (T,) weights by name, `pointers` the task's distributions (T,), and `logits`
    those of SPAN_LOGITS that the model has.

    `nearest` holds each question word's nearest passage words, at those of the STAGES that the model has.
    """

    answer: Answer
    question_tokens: Tokens
    window: Window
    attention: dict[str, NDArray]
    pointers: dict[str, NDArray]
    logits: dict[str, NDArray]
    nearest: dict[str, list[list[str]]]
    task: Task
    no_answer: float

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


def explain(task: Task, prepared: PreparedQuestion, output: NetworkOutput, answer: Answer) -> Explanation:
    """Picks the answer's window out of the network's output, and removes the padding."""
    if isinstance(task, EnsembleTask):
        raise InputError("an ensemble has no attention of its own; explain one of its members")
    row = window_of(answer, prepared.windows)
    question, window = prepared.question_rows[row], prepared.windows[row]

    def unpadded(arrays: Rows) -> dict[str, NDArray]:
        lengths = slice(len(window)), slice(len(question))
        return {name: rows[row][lengths[: rows[row].ndim]] for name, rows in arrays.items()}

    nearest = {}
    for kind in STAGES:
        if f"question_{kind}" in output.vectors:
            asked, read = (output.vectors[f"{side}_{kind}"][row] for side in ("question", "passage"))
            nearest[kind] = nearest_words(asked[: len(question)], read[: len(window)], window.words())
    pointers = task.token_probabilities(prepared, output.logits)
    logits = {name: output.logits[name] for name in SPAN_LOGITS if name in output.logits}
    arrays = unpadded(output.attention), unpadded(pointers), unpadded(logits)
    return Explanation(
        answer, question, window, *arrays, nearest, task, task.reading(prepared, output.logits).no_answer
    )


def nearest_words(question: NDArray, passage: NDArray, passage_words: list[str], count: int = 4) -> list[list[str]]:
    """For each row of question (J, n), the distinct words whose rows of passage (T, n) are nearest by cosine."""
    cosines = question @ (passage / np.maximum(np.linalg.norm(passage, axis=1, keepdims=True), 1e-12)).T
    orders = np.argsort(-cosines, axis=1, kind="stable")
    return [list(dict.fromkeys(passage_words[index] for index in order))[:count] for order in orders]


def window_of(answer: Answer, windows: Sequence[Window]) -> int:
    """The number of the window that the answer came from, or 0 if it has no position."""
    own = (n for n, window in enumerate(windows) if window.passage_index == answer.passage_index)
    return next((n for n in own if answer.characters and windows[n].holds(*answer.characters)), 0)
