"""Has a text read, whole or in its best passages, and gives the scored answers."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from bidaf_plugin.answering.combining import Scored, descending, distinct, from_ranked_passages, from_whole_text
from bidaf_plugin.answering.evidence import evidence
from bidaf_plugin.answering.faq import matching_entry, may_match
from bidaf_plugin.answering.places import Place
from bidaf_plugin.documents.citation import sentences
from bidaf_plugin.documents.context import MAX_CONTEXT
from bidaf_plugin.readers.protocols import Read, Reader, Reranker
from bidaf_plugin.retrieval.chunks import chunks
from bidaf_plugin.retrieval.passages import Location, Passage, given_passages
from bidaf_plugin.retrieval.ranking import PROBABLY_RELEVANT, SEARCHED, Ranked, log_odds, ranked
from bidaf_plugin.tasks.answers import Answer, best_distinct
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.terms import coverage
from bidaf_plugin.text.yes_no import is_yes_no

# A text of up to this many bytes of UTF-8 is read whole, which costs less than choosing from it.
WHOLE_BYTES = 4_500
# Of a search's passages, up to this many are read. Without a reranker their order says less, so more are.
_MOST_READ, _MOST_READ_WITHOUT_RERANKER = 3, 6
# A passage whose relevance is this far behind the best, in log-odds, cannot beat a sure answer.
_OUT_OF_REACH = 1.5
# A part of a text that was read whole is probably relevant if it has this share of the question's words.
_PROBABLY_COVERED = 0.5
_SURE = 0.5
# The highest default for an answer from a search. That score also bears the doubt about the passage, and is fitted on
# more questions without an answer, so it is lower than that from a text that is read whole.
SEARCH_THRESHOLD = 0.35


class Found(NamedTuple):
    """Answers, best first. `reads` are the reader's results that they came from, by `Scored.passage`.

    `relevant` takes the best guess, and gives the passage to show if it is not good.
    `threshold` stands in for the reader's own.
    """

    answers: Iterable[Scored]
    reads: Sequence[Read] = ()
    relevant: Callable[[Scored | None], Location | None] = lambda guess: None
    threshold: float | None = None


def given(question: Question) -> list[Location]:
    """The question's own passages."""
    return [Location.of_whole(each, n) for n, each in enumerate(given_passages(question.passages).documents)]


def is_short(texts: Sequence[str]) -> bool:
    """Whether they are read whole."""
    return sum(len(text[: WHOLE_BYTES + 1].encode(errors="replace")) for text in texts) <= WHOLE_BYTES


def whole_of_a_short_file(passages: Sequence[Passage]) -> list[Location]:
    """Empty unless they are all that the source has, and one short text. Among several files, their names matter."""
    if not 0 < len(passages) < SEARCHED or not is_short([each.text for each in passages]):
        return []
    first, *others = (each.location(number) for number, each in enumerate(passages))
    is_one = all(each.number == first.number for each in others) and is_short([first.document.text])
    return [first._replace(start=0, end=len(first.document.text))] if is_one else []


def read_together(reader: Reader, question: Question, groups: Sequence[Sequence[Location]]) -> list[Read]:
    """Each group's passages are read together."""
    return reader.read([replace(question, passages=tuple(each.text for each in group)) for group in groups])


def as_decoded(question: Question, read: Read, whole: Sequence[Location]) -> Found:
    """The model's own answers and probabilities, in its own order."""

    def scored(span: Answer) -> Scored:
        place = Place(whole[span.passage_index or 0], *(span.characters or (0, 0)), span, span.score)
        return Scored(place, span.score, {})

    return Found(map(scored, best_distinct(read.reading.answers, question.top_k)), [read])


def from_whole(reader: Reader, question: Question, whole: Sequence[Location]) -> Found:
    """Reads the passages together."""

    def relevant(guess: Scored | None) -> Location | None:
        parts = (each._replace(start=start, end=end) for each in whole for start, end, _ in chunks(each.document))
        best = max(parts, key=lambda each: coverage(question.text, each.text), default=None)
        return best if best and coverage(question.text, best.text) >= _PROBABLY_COVERED else None

    (read,) = read_together(reader, question, [whole])
    return Found(from_whole_text(question.text, read.reading, whole, reader.traits.calibration), [read], relevant)


def from_faq(reader: Reader, question: Question, locations: Sequence[Location]) -> Found | None:
    """The reader's span in the entry's answer if it is sure of one, and otherwise that answer's first sentence."""
    if not (match := matching_entry(question.text, locations)):
        return None
    entry, closeness = match
    found = from_whole(reader, question, [entry])
    answers: Iterator[Scored] = iter(found.answers)
    best, opening = next(answers, None), next(sentences(entry.document, entry.start, entry.end), None)
    if opening and (best is None or best.score < _SURE or is_yes_no(question.text)):
        start, end = opening[0], min(opening[1], opening[0] + MAX_CONTEXT)
        best, answers = Scored(Place(entry, start, end, Answer("", 0.0), 0.0), 0.0, {}), iter(())
    if best is None:
        return None
    return Found(chain([best._replace(score=max(best.score, 0.9 * closeness))], answers), found.reads, lambda _: entry)


def to_read(ranking: Sequence[Ranked]) -> Sequence[Ranked]:
    """The best few."""
    return ranking[: _MOST_READ if "logit" in ranking[0].features else _MOST_READ_WITHOUT_RERANKER]


def from_search(
    reader: Reader, reranker: Reranker | None, question: Question, passages: Sequence[Passage], threads: int
) -> Found:
    """Ranks the passages, and reads the best one by one."""
    ranking = ranked(question.text, passages, reranker, threads)
    best = [(each, each.passage.location(each.number)) for each in to_read(ranking)]
    with_questions = (each for each in ranking[:10] if may_match(question.text, each.passage.text))
    if found := from_faq(reader, question, [each.passage.location(each.number) for each in with_questions]):
        return found

    def relevant(guess: Scored | None) -> Location | None:
        """A passage holds the answer at least as often as a guess in it is right."""
        if ranking[0].relevance >= PROBABLY_RELEVANT:
            return best[0][1]
        return guess.place.location if guess and guess.score >= PROBABLY_RELEVANT else None

    threshold = min(SEARCH_THRESHOLD, reader.traits.threshold) if reader.traits.calibration else None
    if is_yes_no(question.text) and (settling := evidence(question.text, best, reranker, threads)):
        return Found(settling, (), relevant, threshold)
    reads: list[Read] = []

    def read(part: Sequence[tuple[Ranked, Location]]) -> Iterator[Scored]:
        first, own = len(reads), read_together(reader, question, [[location] for _, location in part])
        reads.extend(own)
        readings = [(*each, result.reading) for each, result in zip(part, own, strict=True)]
        answers = from_ranked_passages(question.text, readings, reader.traits.calibration)
        return (each._replace(passage=first + each.passage) for each in answers)

    def answers() -> Iterator[Scored]:
        """After a sure answer, the less relevant passages are read only for runners-up."""
        worth = sum(log_odds(ranking[0].relevance) - log_odds(each.relevance) < _OUT_OF_REACH for each, _ in best)
        leading = read(best[:worth])
        first = list(islice(leading, 1))
        if first and first[0].score >= _SURE:
            yield first.pop()
        yield from heapq.merge(chain(first, leading), read(best[worth:]), key=lambda each: -each.score)

    return Found(descending(distinct(answers())), reads, relevant, threshold)
