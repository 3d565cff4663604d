"""Extractive questions, answered by a start and an end."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.limits import MAX_TOP_K
from bidaf_plugin.tasks.answers import Answer, Reading, best_distinct, pooled, span_answer
from bidaf_plugin.tasks.ranked_spans import ranked_spans
from bidaf_plugin.tasks.task import PreparedQuestion, Rows, Task, log_sum_exp
from bidaf_plugin.text.windows import Window

# A repetitive passage has many spans with one text. The search ends here, whatever top_k is.
_MAX_CANDIDATES = 20 * MAX_TOP_K
# A long text may state its answer several times. Among this many best spans, those with one text add their scores.
_POOLED = 20


@dataclass(frozen=True)
class SpanTask(Task):
    """p(span i..j of window k) = exp(s_ki + e_kj) / Z, where Z sums over every window's pairs, plus exp(z).

    s and e are `start_logits` and `end_logits`, (T,). z is the lowest of the windows' `no_answer_logits`, or else
    the constant `no_answer`. For one window and no z this is the paper's p1[i] * p2[j].
    In AllenNLP's commands and metrics, it abstains if no answer is likelier than `abstain_above`.
    """

    name = "span"
    answers_with_spans = True

    max_answer_tokens: int | None = None
    no_answer: float | None = None
    abstain_above: float = 1.0

    def decode(self, prepared: PreparedQuestion, logits: Rows) -> list[Answer]:
        candidates, no_answer = self.reading(prepared, logits)
        answers = best_distinct(candidates, top_k := prepared.question.top_k)
        return [Answer("", no_answer), *answers][:top_k] if no_answer > self.abstain_above else answers

    def reading(self, prepared: PreparedQuestion, logits: Rows) -> Reading:
        windows = prepared.windows
        longest = prepared.question.max_answer_tokens or self.max_answer_tokens
        starts, ends, z, log_Z = self._normaliser(prepared, logits)

        def from_window(window: Window, start: NDArray, end: NDArray) -> Iterator[Answer]:
            for span in ranked_spans(start - log_Z, end, longest):
                if span.log_probability == -np.inf:
                    return
                yield span_answer(window, span.first, span.last, min(math.exp(span.log_probability), 1.0))

        candidates = heapq.merge(*map(from_window, windows, starts, ends), key=lambda answer: -answer.score)
        leading = pooled(list(islice(candidates, _POOLED))) if len(windows) > 1 else []
        return Reading(chain(leading, islice(candidates, _MAX_CANDIDATES)), math.exp(z - log_Z))

    def token_probabilities(self, prepared: PreparedQuestion, logits: Rows) -> Rows:
        starts, ends, _, log_Z = self._normaliser(prepared, logits)
        pairs = list(zip(starts, ends, strict=True))
        return {
            "p1": [np.exp(start + log_sum_exp(end) - log_Z) for start, end in pairs],
            "p2": [np.exp(end + log_sum_exp(start) - log_Z) for start, end in pairs],
        }

    def _normaliser(
        self, prepared: PreparedQuestion, logits: Rows
    ) -> tuple[list[NDArray], list[NDArray], float, float]:
        """Each window's s, which is -inf outside its own starts, and its e; then z and log Z."""
        starts, ends = [], []
        for window, start, end in zip(prepared.windows, logits["start_logits"], logits["end_logits"], strict=True):
            own = slice(window.own_starts.start, window.own_starts.stop)
            starts.append(np.full(len(window), -np.inf))
            starts[-1][own] = start[own]
            ends.append(end[: len(window)].astype(np.float64))
        constant = -np.inf if self.no_answer is None else self.no_answer
        z = min(map(float, logits.get("no_answer_logits", ())), default=constant)
        totals = [log_sum_exp(start) + log_sum_exp(end) for start, end in zip(starts, ends, strict=True)]
        return starts, ends, z, log_sum_exp(np.array([*totals, z]))
