"""From the logits of starts and ends to ranked answers in the caller's own text."""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.decoding.spans import ranked_spans
from bidaf_plugin.text.windows import Window

MAX_TOP_K = 1_000
# A repetitive passage has many spans with one text. The search ends here, whatever top_k is.
_MAX_CANDIDATES = 20 * MAX_TOP_K
# A long text may state its answer several times. Among this many best spans, those with one text add their scores.
_POOLED = 20


class Answer(NamedTuple):
    """`characters` is (start, end) as in a slice and `tokens` is (first, last); None if the answer is no span.

    `details` are the keys that a task adds to the answer's JSON.
    """

    text: str
    score: float
    passage_index: int | None = None
    characters: tuple[int, int] | None = None
    tokens: tuple[int, int] | None = None
    details: Mapping[str, Any] = MappingProxyType({})


class SpanDecoder(NamedTuple):
    """p(span i..j of window k) = exp(s_ki + e_kj) / Z, where Z sums over every window's pairs, plus exp(no_answer).

    For one window and no `no_answer` logit this is the paper's p1[i] * p2[j].
    The decoder abstains when the probability of no answer exceeds `abstain_above`.
    """

    max_answer_tokens: int | None = None
    no_answer: float | None = None
    abstain_above: float = 1.0

    def __call__(
        self,
        windows: Sequence[Window],
        start_logits: Sequence[NDArray],
        end_logits: Sequence[NDArray],
        top_k: int = 1,
        max_answer_tokens: int | None = None,
    ) -> list[Answer]:
        """The `top_k` best answers that differ in text. The logits have a row for each window, and may be padded."""
        starts, ends = [], []
        for window, start, end in zip(windows, start_logits, end_logits, strict=True):
            own = slice(window.own_starts.start, window.own_starts.stop)
            starts.append(np.full(len(window), -np.inf))
            starts[-1][own] = start[own]
            ends.append(end[: len(window)].astype(np.float64))
        no_answer = -np.inf if self.no_answer is None else self.no_answer
        totals = [_log_sum(start) + _log_sum(end) for start, end in zip(starts, ends, strict=True)]
        log_Z = _log_sum(np.array([*totals, no_answer]))

        def from_window(window: Window, start: NDArray, end: NDArray) -> Iterator[Answer]:
            for span in ranked_spans(start - log_Z, end, max_answer_tokens or self.max_answer_tokens):
                if span.log_probability == -np.inf:
                    return
                yield span_answer(window, span.first, span.last, min(math.exp(span.log_probability), 1.0))

        candidates = heapq.merge(*map(from_window, windows, starts, ends), key=lambda answer: -answer.score)
        leading = pooled(list(islice(candidates, _POOLED))) if len(windows) > 1 else []
        answers = best_distinct(chain(leading, islice(candidates, _MAX_CANDIDATES)), top_k)
        if (unanswerable := math.exp(no_answer - log_Z)) > self.abstain_above:
            return [Answer("", unanswerable), *answers][:top_k]
        return answers


def span_answer(window: Window, first: int, last: int, score: float) -> Answer:
    start, end = int(window.starts[first]), int(window.ends[last])
    tokens = window.first_token + first, window.first_token + last
    return Answer(window.text[start:end], score, window.passage_index, (start, end), tokens)


def best_distinct(ranked: Iterable[Answer], top_k: int) -> list[Answer]:
    by_text: dict[str, Answer] = {}
    for answer in ranked:
        by_text.setdefault(answer.text, answer)
        if len(by_text) == top_k:
            break
    return list(by_text.values())


def pooled(answers: Sequence[Answer], scale: float = 1.0) -> list[Answer]:
    """One answer for each text, best first: the strongest of them, with `scale` times the sum of their scores."""
    by_text: dict[str, list[Answer]] = {}
    for answer in sorted(answers, key=lambda answer: -answer.score):
        by_text.setdefault(answer.text, []).append(answer)
    sums = [same[0]._replace(score=min(scale * sum(each.score for each in same), 1.0)) for same in by_text.values()]
    return sorted(sums, key=lambda answer: -answer.score)


def with_threshold(answers: Sequence[Answer], threshold: float, top_k: int) -> Sequence[Answer]:
    """If the best score is below `threshold`, an abstention comes first. Its score is what the best answer lacks."""
    best = answers[0]
    return [Answer("", 1 - best.score), *answers][:top_k] if best.text and best.score < threshold else answers


def _log_sum(logits: NDArray) -> float:
    highest = logits.max()
    return float(highest + np.log(np.exp(logits - highest).sum()))
