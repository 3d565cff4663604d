"""The last step of a question's path: its answers as JSON, with their contexts and citations."""

import math
from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from bidaf_plugin.documents.citation import citation, place
from bidaf_plugin.documents.context import MAX_CONTEXT, context_span
from bidaf_plugin.errors import InputError
from bidaf_plugin.retrieval.passages import Location, given_passages
from bidaf_plugin.tasks.answers import Answer
from bidaf_plugin.tasks.question import Question

Entry = dict[str, Any]


class _Span(TypedDict):
    answer: str
    score: float
    start: int | None
    end: int | None
    context: str | None
    context_offset: list[int] | None


class Candidate(_Span, total=False):
    """One entry of `answers`."""

    passage_index: int | None


class Result(Candidate):
    """The best answer, with the ranked list of `answers`."""

    id: Any
    answers: list[Candidate]
    best_span_str: str
    best_span: list[int] | None


class Warned(dict[str, Any]):
    """An answer's JSON with a `warning` that was logged, for a caller who sees no log."""

    def __init__(self, result: dict[str, Any], warning: str = "") -> None:
        super().__init__(result)
        self.warning = warning


def answer_entry(answer: Answer, location: Location | None, lists_passages: bool) -> Entry:
    """One entry of `answers`. The answer's `characters` count from the start of the location's document."""
    entry = {"answer": answer.text, "score": answer.score, "start": None, "end": None, **answer.details}
    entry |= {"passage_index": location.number if location else answer.passage_index} if lists_passages else {}
    if location is None or answer.characters is None:
        return entry | {"context": None, "context_offset": None}
    document, (start, end) = location.document, answer.characters
    entry |= _staleness(location) | (citation(document, start, end) if document.name else {"start": start, "end": end})
    low, high = context_span(document, start, end, _chunk(location))
    # A list's answer is on one line and starts with its number. It stands so in its context too.
    if (shown := entry["answer"]) != answer.text:
        start = max(low, document.start_with_marker(document.blocks[document.block_index(start)]))
        if high - low + len(shown) - (end - start) > MAX_CONTEXT:
            low, high = start, end
    context = document.text[low:start] + shown + document.text[end:high]
    return entry | {"context": context, "context_offset": [start - low, start - low + len(shown)]}


def abstention_entry(score: float, relevant: Location | None, lists_passages: bool) -> Entry:
    """No answer. A passage that is probably `relevant` is its context."""
    entry = answer_entry(Answer("", score), relevant, lists_passages)
    if relevant is None:
        return entry
    document = relevant.document
    low, high = context_span(document, relevant.start, relevant.start + 1, (relevant.start, relevant.end))
    cited = place(document, relevant.start, relevant.end) | _staleness(relevant) if document.name else {}
    return entry | cited | {"start": None, "end": None, "context": document.text[low:high]}


def result_json(question: Question, entries: Sequence[Entry], best_span: tuple[int, int] | None) -> dict[str, Any]:
    """The best entry's keys, and all the entries as `answers`."""
    return {
        "id": _json_id(question.id),
        **entries[0],
        "answers": list(entries),
        "best_span_str": entries[0]["answer"],
        "best_span": list(best_span) if best_span else None,
    }


def answer_json(question: Question, answers: Sequence[Answer]) -> dict[str, Any]:
    """For answers in the question's own passages, just as a model decoded them."""
    documents = given_passages(question.passages).documents
    entries = []
    for answer in answers:
        number = answer.passage_index
        location = None if number is None else Location.of_whole(documents[number], number)
        entries.append(answer_entry(answer, location, question.from_list))
    return result_json(question, entries, answers[0].tokens)


def error_json(record: Any, error: InputError) -> dict[str, Any]:
    """What stands in the place of an answer to a question that was refused."""
    return {"id": _json_id(record.get("id")) if isinstance(record, dict) else None, "error": str(error)}


def _chunk(location: Location) -> tuple[int, int] | None:
    return (location.start, location.end) if location.end - location.start < len(location.document.text) else None


def _staleness(location: Location) -> Entry:
    return {"stale": location.stale} if location.stale else {}


def _json_id(given: Any) -> Any:
    """A data frame's missing id is NaN, which JSON does not have."""
    value = given.item() if isinstance(given, np.number) else given
    return None if isinstance(value, float) and not math.isfinite(value) else value
