"""An answer, and the ranking steps that the tasks share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from bidaf_plugin.text.windows import Window


class Answer(NamedTuple):
    """`characters` is (start, end) as in a slice and `tokens` is (first, last); None if the answer is no span.

    `details` are the keys that are added to the answer's JSON.
    """

    text: str
    score: float
    passage_index: int | None = None
    characters: tuple[int, int] | None = None
    tokens: tuple[int, int] | None = None
    details: Mapping[str, Any] = MappingProxyType({})


class Reading(NamedTuple):
    """A model's answers, best first and made on demand, and its probability that there is none."""

    answers: Iterator[Answer]
    no_answer: float = 0.0


def span_answer(window: Window, first: int, last: int, score: float) -> Answer:
    """The window's tokens `first` to `last`, cut from the passage's own text."""
    start, end = int(window.starts[first]), int(window.ends[last])
    tokens = window.first_token + first, window.first_token + last
    return Answer(window.text[start:end], score, window.passage_index, (start, end), tokens)


def best_distinct(ranked: Iterable[Answer], top_k: int) -> list[Answer]:
    """The first `top_k` answers that differ in text."""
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
