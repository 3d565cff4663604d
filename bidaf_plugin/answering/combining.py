"""Gives each place its score: the chance that it is the right answer.

A reader's own weights turn its probabilities into its confidence in one passage. For passages from a search, a small
network joins that with the passage's relevance.
"""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from bidaf_plugin.answering.places import Place, is_repeat, places
from bidaf_plugin.documents.characters import LABEL
from bidaf_plugin.retrieval.passages import Location
from bidaf_plugin.retrieval.ranking import Features, Ranked, fitted, log_odds, logistic, name_features
from bidaf_plugin.tasks.answers import Reading
from bidaf_plugin.text.terms import coverage

# Characters on each side of an answer.
_NEARBY = 150
_Weights = Mapping[str, float] | None


class Scored(NamedTuple):
    """`features` are what its `score` was computed from. It is from the passage that was read as number `passage`."""

    place: Place
    score: float
    features: Features
    passage: int = 0


def from_whole_text(question: str, reading: Reading, read: Sequence[Location], weights: _Weights) -> Iterator[Scored]:
    """For passages that were read together. Without a reader's `weights`, the score is its probability."""
    names = name_features(question, [" ".join(f"{each.document.name} {each.text}" for each in read)])[0]
    return descending(_confidences(question, reading, read, weights, names))


def from_ranked_passages(
    question: str, read: Sequence[tuple[Ranked, Location, Reading]], weights: _Weights
) -> Iterator[Scored]:
    """For passages that were read one by one. An answer gains if another passage's best answer holds it."""
    found = [_confidences(question, reading, [location], weights, {}) for _, location, reading in read]
    best = {number: first for number, each in enumerate(found) if (first := next(each, None))}

    def scored(number: int) -> Iterator[Scored]:
        first = best[number]
        agreeing = (n for n, other in best.items() if n != number and f" {first.place.key} " in f" {other.place.key} ")
        features = read[number][0].features | {
            "relevance": log_odds(read[number][0].relevance),
            "probability": first.place.probability,
            "confidence": log_odds(first.score),
            "agreement": sum(best[n].place.probability for n in agreeing),
        }
        # A passage's other answers keep their ratio to its best.
        scale = fitted("answer", features) / max(first.score, 1e-9)
        return (Scored(each.place, scale * each.score, features, number) for each in chain([first], found[number]))

    return heapq.merge(*(descending(scored(number)) for number in best), key=lambda each: -each.score)


def distinct(answers: Iterable[Scored]) -> Iterator[Scored]:
    """Without each that overlaps an earlier one, or has its words."""
    given: list[Place] = []
    for answer in answers:
        if not is_repeat(answer.place, given):
            given.append(answer.place)
            yield answer


def _confidences(
    question: str, reading: Reading, read: Sequence[Location], weights: _Weights, names: Features
) -> Iterator[Scored]:
    """The weights are fitted on likely answers, and would flatter an unlikely one. So the best one's score caps it."""
    best = None
    for place in places(question, reading, read):
        answer = _confident(question, place, reading, weights, names)
        best = best or answer
        ratio = place.probability / max(best.place.probability, 1e-300) if answer is not best else 1.0
        yield answer._replace(score=min(answer.score, best.score * math.sqrt(ratio)))


def _confident(question: str, place: Place, reading: Reading, weights: _Weights, names: Features) -> Scored:
    features = {
        "place": log_odds(place.probability),
        "place if answerable": log_odds(place.probability / max(1 - reading.no_answer, 1e-9)),
        "no answer": log_odds(reading.no_answer),
        **_surroundings(question, place),
        **names,
    }
    is_calibrated = weights is not None and place.probability > 0
    return Scored(place, logistic(weights or {}, features) if is_calibrated else place.probability, features)


def _surroundings(question: str, place: Place) -> Features:
    """How much of the question stands near the answer. A reader that has learnt from prose doubts any table or form."""
    document = place.location.document
    block, text = document.blocks[document.block_index(place.start)], document.text
    low, high = max(block.start, place.start - _NEARBY), min(block.end, place.end + _NEARBY)
    line_start = max(low, text.rfind("\n", low, place.start) + 1)
    is_field = block.kind in ("row", "item") or bool(LABEL.match(text, line_start, place.start + 1))
    if block.kind == "row":
        low, high = max(block.start, low - 5 * _NEARBY), min(block.end, high + 5 * _NEARBY)
    elif is_field and block.kind != "item":
        low, high = line_start, place.end
    nearby = coverage(question, " ".join((*block.headings, *(cell.heading for cell in block.cells), text[low:high])))
    # Only a field that has nearly all of the question counts. One that has less is left to the reader.
    return {"nearby": nearby, "named field": is_field * nearby**3}


def descending(answers: Iterable[Scored]) -> Iterator[Scored]:
    """The reader's order stands, so an answer scores no higher than the one before it."""
    ceiling = 1.0
    for answer in answers:
        ceiling = min(ceiling, answer.score)
        yield answer._replace(score=ceiling)
