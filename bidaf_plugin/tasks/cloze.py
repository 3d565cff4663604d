"""Cloze questions, answered by one of the passage's entities or, if it marks none, by one of its words."""

from dataclasses import dataclass

from bidaf_plugin.errors import InputError
from bidaf_plugin.tasks.answers import Answer, pooled, span_answer
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.tasks.task import USE_A_SPAN_MODEL, PreparedQuestion, Rows, Task, softmax
from bidaf_plugin.text.folding import HAN_CHARACTER
from bidaf_plugin.text.tokens import CHINESE_GAP, ENTITY, PLACEHOLDER
from bidaf_plugin.text.windows import Window, Windowing

_GAPS = (PLACEHOLDER, CHINESE_GAP)


@dataclass(frozen=True)
class ClozeTask(Task):
    """p1 = softmax of `start_logits` over the candidate tokens;  p(answer) = sum of p1 over its mentions.

    An answer's position is that of its likeliest mention.
    """

    name = "cloze"
    fills_gaps = True

    def prepare(self, question: Question, windows: tuple[Window, ...], windowing: Windowing) -> PreparedQuestion:
        # Chinese needs no gap: half of CMRC 2017 is ordinary questions with a one-word answer.
        needs_gap = any(map(ENTITY.search, question.passages)) or (
            CHINESE_GAP not in question.text and not HAN_CHARACTER.search(question.text)
        )
        if PLACEHOLDER not in question.text and needs_gap:
            raise InputError(
                f"a cloze question marks its gap with {PLACEHOLDER}, and this one has none; {USE_A_SPAN_MODEL}"
            )
        prepared = super().prepare(question, windows, windowing)
        if not self.candidates(prepared):
            raise InputError("the passage has no word that could be the answer")
        return prepared

    def candidates(self, prepared: PreparedQuestion) -> list[tuple[int, int]]:
        """(window number, token) of each token that can be the answer. Punctuation and the gap cannot."""
        return [
            (number, token)
            for number, window in enumerate(prepared.windows)
            for token in window.own_starts
            if _is_word(window.text[window.starts[token] : window.ends[token]])
        ]

    def decode(self, prepared: PreparedQuestion, logits: Rows) -> list[Answer]:
        candidates = self.candidates(prepared)
        p1 = softmax([logits["start_logits"][number][token] for number, token in candidates]).tolist()
        mentions = [
            span_answer(prepared.windows[number], token, token, probability)
            for (number, token), probability in zip(candidates, p1, strict=True)
        ]
        names = prepared.question.entities or {}
        best = pooled(mentions)[: prepared.question.top_k]
        return [answer._replace(details={"name": names.get(answer.text)}) for answer in best]


def _is_word(token: str) -> bool:
    return token not in _GAPS and any(map(str.isalnum, token))
