"""From token spans to ranked answers in the caller's own text."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from numpy.typing import NDArray

from bidaf_plugin.decoding.spans import ranked_spans
from bidaf_plugin.text.tokens import Tokens

MAX_TOP_K = 1_000
# A repetitive passage has many spans with one text. The search ends here, whatever top_k is.
_MAX_CANDIDATES = 20 * MAX_TOP_K


class Answer(NamedTuple):
    """`characters` is (start, end) as in a slice and `tokens` is (first, last); None if the answer is no span."""

    text: str
    score: float
    passage_index: int
    characters: tuple[int, int] | None
    tokens: tuple[int, int] | None


def span_answer(passages: Sequence[Tokens], passage_index: int, first: int, last: int, score: float) -> Answer:
    passage = passages[passage_index]
    start, end = int(passage.starts[first]), int(passage.ends[last])
    return Answer(passage.text[start:end], score, passage_index, (start, end), (first, last))


def best_answers(
    passages: Sequence[Tokens], log_p1: NDArray, log_p2: NDArray, top_k: int, max_tokens: int | None = None
) -> list[Answer]:
    """The `top_k` best answers that differ in text. `log_p1` and `log_p2` have one padded row for each passage."""

    def from_passage(index: int) -> Iterator[Answer]:
        length = len(passages[index])
        for span in ranked_spans(log_p1[index, :length], log_p2[index, :length], max_tokens):
            yield span_answer(passages, index, span.first, span.last, math.exp(span.log_probability))

    candidates = heapq.merge(*map(from_passage, readable_passages(passages)), key=lambda answer: -answer.score)
    return best_distinct(islice(candidates, _MAX_CANDIDATES), top_k)


def readable_passages(passages: Sequence[Tokens]) -> list[int]:
    """A blank passage has nothing to offer while there is any other."""
    return [index for index, passage in enumerate(passages) if passage.ends[-1] > 0] or [0]


def best_distinct(ranked: Iterable[Answer], top_k: int) -> list[Answer]:
    by_text: dict[str, Answer] = {}
    for answer in ranked:
        by_text.setdefault(answer.text, answer)
        if len(by_text) == top_k:
            break
    return list(by_text.values())
