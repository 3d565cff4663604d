"""What an explanation shows, the same in a picture and in a page."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.app.reports.marking import Run, marked
from bidaf_plugin.readers.explanation import Explanation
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
COLUMNS_ON_A_PHONE = 10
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

    def label(self, value: float) -> str:
        """Short enough for a cell."""
        if self.low < 0 or self.high > 1:
            return f"{value:.0f}" if abs(value) >= 9.95 else f"{value:.1f}"
        return f"{value:.2f}".removeprefix("0") if value < 0.995 else "1"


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
        values = [_within_window(p) if name in ("p1", "p2") else p for name, p in explanation.pointers.items()]
        texts = _ALIGNMENT_TEXTS if isinstance(explanation.task, GenerationTask) else _POINTER_TEXTS
        found.append(Panel(*texts, rows, np.stack(values)))
    return found


def model_line(name: str, explanation: Explanation) -> str:
    """Says whose attention a picture shows."""
    kind = next((f" ({kind})" for key, kind in _KINDS.items() if key in explanation.attention), "")
    return f"Model: {name}{kind}"


def answer_columns(explanation: Explanation) -> range:
    """The answer's positions in the window."""
    first, last = explanation.answer.tokens or (0, -1)
    return range(first - explanation.window.first_token, last + 1 - explanation.window.first_token)


def columns_near_answer(explanation: Explanation, count: int = _COLUMNS_IN_VIEW) -> range:
    """As many positions of the window as fit on a screen, centred on the answer."""
    answer, length = answer_columns(explanation), len(explanation.window)
    first = max(0, min(answer.start - max(0, count - len(answer)) // 2, length - count))
    return range(first, min(first + count, length))


def verdict(explanation: Explanation) -> str:
    """What stands before the best span."""
    if explanation.no_answer > 0.5:
        return f"The model finds no answer, with probability {explanation.no_answer:.0%}. Its best guess:"
    return "Answer:"


def arithmetic(explanation: Explanation) -> str:
    """How p1 and p2 give the answer and its probability. Empty for a model without them."""
    if not explanation.pointers.keys() >= {"p1", "p2"} or not (answer := answer_columns(explanation)):
        return ""
    p1, p2 = (_within_window(explanation.pointers[name]) for name in ("p1", "p2"))
    start, end, share = p1[answer[0]], p2[answer[-1]], explanation.pointers["p1"].sum()
    text = "The best span has the highest p1[start] × p2[end] with start ≤ end:"
    text += f" {start:.3f} × {end:.3f} = {start * end:.3f}."
    if share < 0.9995:
        text += f" This text holds the answer with probability {share:.3f}, which leaves {start * end * share:.3f}."
        text += f" No answer has {explanation.no_answer:.3f}." if explanation.no_answer >= 0.0005 else ""
    if explanation.answer.score - start * end * share > 0.0005:
        text += f" The same words elsewhere in the passage raise that to {explanation.answer.score:.3f}."
    return text


def _within_window(p: NDArray) -> NDArray:
    """Other windows and no answer take a share of p1 and p2."""
    return p / max(p.sum(), 1e-300)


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
