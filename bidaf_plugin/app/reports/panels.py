"""What an explanation shows, the same in a picture and in a page."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.app.reports.marking import Run, marked
from bidaf_plugin.runtime.explanation import Explanation
from bidaf_plugin.tasks.generation import GenerationTask
from bidaf_plugin.text.tokens import is_blank

# A panel's title, and how to read it.
_TEXTS = {
    "similarity": (
        "Similarity S",
        "How well each passage word matches each question word. Attention is computed from it.",
    ),
    "context_to_query": (
        "Context-to-query attention (each column sums to 1)",
        "The question words that each passage word attends to: the softmax of its column of S.",
    ),
    "query_to_context": (
        "Query-to-context attention (the row sums to 1)",
        "The passage words that best match any question word: the softmax of each column's maximum of S.",
    ),
    "gated_attention": (
        "Attention from the passage to the question (each column sums to 1)",
        "The question words that each passage word attends to, before the gate.",
    ),
    "self_attention": (
        "Self-attention from the passage to the question (each column sums to 1)",
        "The transformer's last layer to read the whole passage, as the mean over its heads. "
        "Attention to other words than the question's is left out, and the rest rescaled.",
    ),
    **{
        direction: (
            f"Attention while reading {direction.replace('_', ' ')} (each column sums to 1)",
            "The question words that the LSTM attends to as it reads each passage word.",
        )
        for direction in ("left_to_right", "right_to_left")
    },
}
_POINTER_TEXTS = (
    "Probabilities over the passage",
    "The output layer's probabilities, from which the answer is chosen.",
)
_ALIGNMENT_TEXTS = (
    "The decoder's alignment (each row sums to 1)",
    "The passage words that the decoder attends to as it writes each token of the answer.",
)
# This many columns fit a laptop's window.
_COLUMNS_IN_VIEW = 36
_NEAREST_TITLES = {
    "embeddings": "Before the contextual layer",
    "states": "After the contextual layer",
    "inputs": "At the encoder's input",
    "outputs": "At the encoder's output",
}
# What a model is, by the attention that it computes.
_KINDS = {
    "self_attention": "a transformer",
    "similarity": "BiDAF's attention flow",
    "gated_attention": "gated attention",
    "left_to_right": "attention inside an LSTM",
}
_ROW_NAMES = {"query_to_context": "query-to-context", "p1": "start p1", "p2": "end p2"}


class Panel(NamedTuple):
    """A heat map with one column a passage word. Its colours run from `low` to `high`."""

    title: str
    meaning: str
    rows: list[str]
    values: NDArray
    low: float = 0.0
    high: float = 1.0

    def shade(self, value: float) -> float:
        return (value - self.low) / ((self.high - self.low) or 1)


def panels(explanation: Explanation) -> list[Panel]:
    """A heat map for each attention matrix or vector, and one for the output layer's distributions."""
    found = []
    for name, weights in sorted(explanation.attention.items(), key=lambda item: -item[1].ndim):
        texts = _TEXTS.get(name, (name, ""))
        if weights.ndim == 1:  # Spread over the whole passage, so its values are far below 1.
            found.append(Panel(*texts, [_ROW_NAMES.get(name, name)], weights[None], 0.0, float(weights.max())))
        elif weights.ndim == 2:
            limits = (float(weights.min()), float(weights.max())) if name == "similarity" else (0.0, 1.0)
            found.append(Panel(*texts, explanation.question_words, weights.T, *limits))
    if explanation.pointers:
        rows = [_ROW_NAMES.get(name, name) for name in explanation.pointers]
        texts = _ALIGNMENT_TEXTS if isinstance(explanation.task, GenerationTask) else _POINTER_TEXTS
        found.append(Panel(*texts, rows, np.stack(list(explanation.pointers.values()))))
    return found


def model_line(name: str, explanation: Explanation) -> str:
    """Says whose attention a picture shows."""
    kind = next((f" ({kind})" for key, kind in _KINDS.items() if key in explanation.attention), "")
    return f"Model: {name}{kind}"


def answer_columns(explanation: Explanation) -> range:
    """The answer's positions in the window."""
    first, last = explanation.answer.tokens or (0, -1)
    return range(first - explanation.window.first_token, last + 1 - explanation.window.first_token)


def columns_near_answer(explanation: Explanation) -> range:
    """As many positions of the window as fit on a screen, centred on the answer."""
    answer, length = answer_columns(explanation), len(explanation.window)
    centred = answer.start - max(0, _COLUMNS_IN_VIEW - len(answer)) // 2
    first = max(0, min(centred, length - _COLUMNS_IN_VIEW))
    return range(first, min(first + _COLUMNS_IN_VIEW, length))


def window_text(explanation: Explanation) -> list[Run]:
    """The window's text, with the answer marked."""
    window = explanation.window
    start, end = int(window.starts[0]), int(window.ends[-1])
    first, stop = explanation.answer.characters or (start, start)
    return marked(window.text[start:end], [("answer", first - start, stop - start)])


def window_note(explanation: Explanation) -> str:
    """Says so if the window is only a part of the passage."""
    window = explanation.window
    if is_blank(window.text[: window.starts[0]] + window.text[window.ends[-1] :]):
        return ""
    tokens = f"tokens {window.first_token + 1:,} to {window.first_token + len(window):,}"
    return f"The model reads this passage in several windows. Only one is shown: {tokens}."


def nearest_table(explanation: Explanation) -> list[tuple[str, ...]]:
    """Each question word with its nearest passage words, under a header row. Empty if there are no vectors."""
    if not explanation.nearest:
        return []
    columns = [map(" · ".join, nearest) for nearest in explanation.nearest.values()]
    header = ("Question word", *(_NEAREST_TITLES[kind] for kind in explanation.nearest))
    return [header, *zip(explanation.question_words, *columns, strict=True)]
