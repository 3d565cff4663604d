"""Ranks the answers that were found in several chunks of documents.

With r_k half the logit of chunk k's relevance and r_1 the highest of them, chunk k weighs exp(r_k) / (1 + exp(r_1)).
An answer's score is the geometric mean of that weight and the reader's probability. The reader alone would prefer a
fluent answer from the wrong chunk, and its probabilities are too low on text that is unlike its training text.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from bidaf_plugin.documents.spans import fit_span
from bidaf_plugin.retrieval.index import Hit
from bidaf_plugin.tasks.answers import Answer, pooled
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.windows import Windowing

READ_CHUNKS = 5
# Most spans overlap a better one, so it takes many to find a few different answers.
SPANS_PER_CHUNK = 300
# A list's probability is spread over many spans. Of this many best, those that become one answer add their scores.
_POOLED = 20
# The reranker is overconfident: it all but rules out a chunk that is mostly about something else.
_TEMPERATURE = 2


def combined(question: Question, hits: Sequence[Hit], found: Sequence[Sequence[Answer]]) -> list[Answer]:
    """`found` are the reader's answers in each hit's text. The result's offsets count from the document's start."""
    log_normaliser = np.logaddexp(0, hits[0].logit / _TEMPERATURE)
    spans = []
    for hit, answers in zip(hits, found, strict=True):
        for answer in [*answers[:_POOLED], *(each for each in _distinct(answers) if each not in answers[:_POOLED])]:
            if answer.characters:
                start, end = (hit.start + each for each in answer.characters)
                score = math.exp(hit.logit / _TEMPERATURE - log_normaliser) * answer.score
                if span := fit_span(hit.document, start, end, question.text):
                    spans.append(in_document(hit, *span, score))
    best = [each._replace(score=math.sqrt(each.score)) for each in _distinct(pooled(spans))]
    # A model that can abstain does so only if it finds nothing in any chunk.
    abstentions = [answers[0] for answers in found if not answers[0].text]
    if len(abstentions) == len(found) or not best:
        best.insert(0, Answer("", min((each.score for each in abstentions), default=1.0)))
    return best[: question.top_k]


def in_document(hit: Hit, start: int, end: int, score: float, **details: bool) -> Answer:
    """The answer at those characters of the hit's document."""
    stale = {"stale": hit.stale} if hit.stale else {}
    return Answer(hit.document.text[start:end], score, hit.position, (start, end), details=details | stale)


def with_tokens(answer: Answer, hits: Sequence[Hit], windowing: Windowing) -> Answer:
    """Adds the indices of the answer's first and last token in its document."""
    if answer.characters is None:
        return answer
    text = next(hit.document.text for hit in hits if hit.position == answer.passage_index)
    return answer._replace(tokens=windowing.tokenize(text[: answer.characters[1]]).covering(*answer.characters))


def _distinct(ranked: Iterable[Answer]) -> list[Answer]:
    """Without each answer that overlaps a better one, or differs from it only in case or spacing."""
    kept: dict[str, Answer] = {}
    for answer in ranked:
        if not any(_overlap(answer, better) for better in kept.values()):
            kept.setdefault(" ".join(answer.text.casefold().split()), answer)
    return list(kept.values())


def _overlap(first: Answer, second: Answer) -> bool:
    if first.passage_index != second.passage_index or not (first.characters and second.characters):
        return False
    return first.characters[0] < second.characters[1] and second.characters[0] < first.characters[1]
