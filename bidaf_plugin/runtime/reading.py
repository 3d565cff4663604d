"""What a model saw and did while it answered one question, and that as the answer's optional keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.decoding.answers import Answer
from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.tokens import Tokens
from bidaf_plugin.text.windows import Window

LOGITS = ("start_logits", "end_logits")


@dataclass(frozen=True)
class Reading:
    """Of the window with the best answer. `attention` holds (T, J) and (T,) weights under the model's names for them.

    `logits` holds those of LOGITS, each (T,), if the head has them.
    """

    answers: list[Answer]
    question_tokens: Tokens
    window: Window
    attention: dict[str, NDArray]
    logits: dict[str, NDArray]


def window_of(answers: Sequence[Answer], windows: Sequence[Window]) -> int:
    """The number of the window that the best answer came from, or 0 if it has no place."""
    best = answers[0]
    own = (n for n, window in enumerate(windows) if window.passage_index == best.passage_index)
    return next((n for n in own if best.characters and windows[n].holds(*best.characters)), 0)


def attention_json(reading: Reading) -> dict[str, Any]:
    return {
        "question_words": reading.question_tokens.words(),
        "passage_words": reading.window.words(),
        "offsets": _offsets(reading.window),
        "weights": {name: values.astype(np.float64).round(4).tolist() for name, values in reading.attention.items()},
    }


def full_output_json(reading: Reading, best_span: list[int] | None) -> dict[str, Any]:
    """The keys of allennlp-models' predictor. `best_span` then counts from the first of the `passage_tokens`."""
    if not reading.logits or "context_to_query" not in reading.attention:
        raise InputError('"full_output" needs a BiDAF span model')
    output = {"passage_question_attention": reading.attention["context_to_query"].tolist()}
    for side, name in zip(("start", "end"), LOGITS, strict=True):
        logits = reading.logits[name].astype(np.float64)
        output[f"span_{side}_logits"] = logits.tolist()
        output[f"span_{side}_probs"] = np.exp(logits - np.logaddexp.reduce(logits)).tolist()
    return output | {
        "best_span": best_span and [token - reading.window.first_token for token in best_span],
        "question_tokens": reading.question_tokens.words(),
        "passage_tokens": reading.window.words(),
        "token_offsets": _offsets(reading.window),
    }


def _offsets(window: Window) -> list[list[int]]:
    return np.stack([window.starts, window.ends], axis=1).tolist()
