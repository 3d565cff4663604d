"""From a reader's spans to the places that may be the answer. Spans at one place count once."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from bidaf_plugin.documents.document import Document
from bidaf_plugin.documents.spans import fit_span
from bidaf_plugin.retrieval.passages import Location
from bidaf_plugin.tasks.answers import Answer, Reading
from bidaf_plugin.text.terms import stems, words

# A place's probability is summed over this many best spans, down to this fraction of the best one's.
_POOLED, _NEGLIGIBLE = 20, 0.02
# Most spans overlap a better one, so it takes many to find a few different places.
_MOST_SPANS = 300
_ALTERNATIVES = {"or", "还", "或"}


class Place(NamedTuple):
    """`start` to `end` of the text of the location's document. `span` is the reader's best answer there.

    `probability` is the sum over its spans there, and over those elsewhere with the same words.
    """

    location: Location
    start: int
    end: int
    span: Answer
    probability: float

    @property
    def text(self) -> str:
        return self.location.document.text[self.start : self.end]

    @property
    def key(self) -> str:
        """Equal for answers that differ only in case, spacing or punctuation."""
        return " ".join(words(self.text))

    def overlaps(self, other: "Place") -> bool:
        return self.location.number == other.location.number and self.start < other.end and other.start < self.end


def places(question: str, reading: Reading, read: Sequence[Location]) -> Iterator[Place]:
    """In the reader's order, and at least one if it has any span. `read` are its passages.

    Each is fitted to its table cell or list. A heading, an FAQ's question or the user's own words are passed over.
    """
    spans = (_as_place(span, read) for span in islice(reading.answers, _MOST_SPANS) if span.characters)
    leading: list[Place] = []
    for place in spans:
        leading.append(place)
        if len(leading) == _POOLED or place.probability < _NEGLIGIBLE * leading[0].probability:
            break
    unclaimed, asked = leading, words(question)
    given: list[Place] = []
    for place in chain(leading, spans):
        if any(map(place.overlaps, given)):
            continue
        if not (fitted := fit_span(place.location.document, place.start, place.end, question)):
            continue
        place = place._replace(start=fitted[0], end=fitted[1])
        if not _may_answer(place, asked, is_runner_up=bool(given)) or is_repeat(place, given):
            continue
        here = [
            each for each in unclaimed if each.span is place.span or each.overlaps(place) or each.text == place.text
        ]
        unclaimed = [each for each in unclaimed if not any(each is other for other in here)]
        given.append(place._replace(probability=min(1.0, sum(each.probability for each in here or [place]))))
        yield given[-1]
    if leading and not given:
        yield leading[0]._replace(probability=0.0)


def is_repeat(place: Place, better: Sequence[Place]) -> bool:
    """Whether it overlaps one of the others, or has the same words."""
    return any(place.overlaps(each) or place.key == each.key for each in better)


def _as_place(span: Answer, read: Sequence[Location]) -> Place:
    assert span.characters
    location, (start, end) = read[span.passage_index or 0], span.characters
    return Place(location, location.start + start, location.start + end, span, span.score)


def _may_answer(place: Place, asked: list[str], is_runner_up: bool) -> bool:
    own = words(place.text)
    if not own or _is_title(place.location.document, place.start):
        return False
    if is_runner_up and (not stems(place.text) or stems(place.text) <= stems(" ".join(asked))):
        return not _ALTERNATIVES.isdisjoint(asked) and bool(stems(place.text))
    # "Is it red or blue?" holds its own answer.
    said, question = f" {' '.join(own)} ", f" {' '.join(asked)} "
    is_echo = said in question and (_ALTERNATIVES.isdisjoint(asked) or 2 * len(own) > len(asked))
    return not is_echo


def _is_title(document: Document, start: int) -> bool:
    """Whether that character is in a heading or in an FAQ's question."""
    if len(document.blocks) < 2:
        return False
    index = document.block_index(start)
    return document.blocks[index].kind == "heading" or start < document.faq_questions.get(index, 0)
