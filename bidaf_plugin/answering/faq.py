"""Finds the entry of an FAQ that asks the user's own question. Whoever wrote it has settled the answer."""

from collections.abc import Iterable

from bidaf_plugin.retrieval.passages import Location
from bidaf_plugin.text.terms import stems, words

# Of the two questions' words together. "When" and "where" count too.
_LEAST_SHARED = 0.8
_FILLERS = frozenset("a an the q question 问 题 的 吗 呢".split())


def may_match(question: str, text: str) -> bool:
    """A quick test, which spares the unpacking of most documents."""
    return ("?" in text or "？" in text) and stems(question) <= stems(text)


def matching_entry(question: str, locations: Iterable[Location]) -> tuple[Location, float] | None:
    """The answer of the entry whose question is closest, and how close that is, from 0 to 1."""
    best, closest, asked = None, _LEAST_SHARED, set(words(question)) - _FILLERS
    for location in locations:
        document = location.document
        for index, end in document.faq_questions.items():
            if location.start < end <= location.end:
                block = document.blocks[index]
                text = document.text[block.cells[0].start if block.cells else block.start : end]
                own = set(words(text)) - _FILLERS
                shared = 2 * len(asked & own) / max(1, len(asked) + len(own))
                is_closer = shared > closest or (best is None and shared == closest)
                if is_closer and stems(question) <= stems(text) and (answer := _answer_of(location, index, end)):
                    best, closest = answer, shared
    return (best, closest) if best else None


def _answer_of(location: Location, index: int, question_end: int) -> Location | None:
    """From the question's end to the next question or heading, within the location."""
    document = location.document
    spans: list[tuple[int, int]] = []
    for number, block in enumerate(document.blocks[index : index + 100], index):
        if number > index and (number in document.faq_questions or (block.kind == "heading" and spans)):
            break
        start = next((cell.start for cell in block.cells if cell.start >= question_end), max(block.start, question_end))
        if block.kind != "heading" and words(document.text[start : block.end]) and start < location.end:
            spans.append((start, min(block.end, location.end)))
    if not spans:
        return None
    text = document.text[spans[0][0] : spans[-1][1]]
    return location._replace(start=spans[-1][1] - len(text.lstrip()), end=spans[-1][1])
