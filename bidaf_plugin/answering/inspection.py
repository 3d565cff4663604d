"""The optional keys of an answer that show the network's inside."""

from typing import Any

import numpy as np

from bidaf_plugin.errors import InputError
from bidaf_plugin.readers.explanation import SPAN_LOGITS, Explanation
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.windows import Window


def inspection_json(
    question: Question, explanation: Explanation, model: str, shift: int, best_span: tuple[int, int] | None
) -> dict[str, Any]:
    """The keys that the question asks for. What the network read starts at the passage's character `shift`."""
    keys = _full_output(explanation, best_span) if question.full_output else {}
    if question.attention:
        weights = {name: each.astype(np.float64).round(4).tolist() for name, each in explanation.attention.items()}
        keys["attention"] = {
            "model": model,
            "question_words": explanation.question_words,
            "passage_words": explanation.passage_words,
            "offsets": _offsets(explanation.window, shift),
            "weights": weights,
        }
    return keys


def _full_output(explanation: Explanation, best_span: tuple[int, int] | None) -> dict[str, Any]:
    """The keys of allennlp-models' predictor. `best_span` then counts from the first of the `passage_tokens`."""
    attention = explanation.attention.get("context_to_query", explanation.attention.get("self_attention"))
    if len(explanation.logits) < len(SPAN_LOGITS) or attention is None:
        raise InputError('"full_output" needs a BiDAF span model')
    output = {"passage_question_attention": attention.tolist()}
    for side, name in zip(("start", "end"), SPAN_LOGITS, strict=True):
        logits = explanation.logits[name].astype(np.float64)
        output[f"span_{side}_logits"] = logits.tolist()
        output[f"span_{side}_probs"] = np.exp(logits - np.logaddexp.reduce(logits)).tolist()
    return output | {
        "best_span": best_span and [token - explanation.window.first_token for token in best_span],
        "question_tokens": explanation.question_tokens.words(),
        "passage_tokens": explanation.window.words(),
        "token_offsets": _offsets(explanation.window),
    }


def _offsets(window: Window, shift: int = 0) -> list[list[int]]:
    return (np.stack([window.starts, window.ends], axis=1) + shift).tolist()
