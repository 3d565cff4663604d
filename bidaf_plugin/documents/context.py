"""What a person needs to read around an answer."""

import re

from bidaf_plugin.documents.citation import SENTENCE_BREAK
from bidaf_plugin.documents.document import Document
from bidaf_plugin.errors import InputError

MAX_CONTEXT = 1_500

_Span = tuple[int, int]


def context_span(document: Document, start: int, end: int, chunk: _Span | None = None) -> _Span:
    """The paragraph of those characters, with the steps, rows or code that belong to it, within MAX_CONTEXT.

    Under a heading, in an FAQ, or if the answer was found in a `chunk`, the rest of the section belongs to it too.
    """
    text, blocks, questions = document.text, document.blocks, document.faq_questions
    if not blocks or end - start >= MAX_CONTEXT:
        return start, end
    if chunk and max(end, chunk[1]) - min(start, chunk[0]) <= MAX_CONTEXT:
        start, end = min(start, chunk[0]), max(end, chunk[1])
    first, last = document.block_index(start), document.block_index(end - 1)
    first += blocks[first].end <= start and first < last  # The span starts at the next block's number.
    low, high = min(start, document.start_with_marker(blocks[first])), max(end, blocks[last].end)
    if high - low > MAX_CONTEXT:
        return _sentences_around(text, start, end, low, high)
    is_section = bool(chunk or blocks[first].headings or questions)

    def continues(index: int) -> bool:
        """Whether the block belongs with the one before it."""
        block, before = blocks[index], blocks[index - 1]
        if block.kind == "heading" or index in questions:
            return before.kind != "heading" and questions.get(index - 1) == before.end
        return is_section or block.kind != "paragraph" or bool(block.parents) or text[before.end - 1] in ":："

    # What follows an answer says more than what precedes it, so that gets two thirds of the room at first.
    for most_before in ((MAX_CONTEXT - high + low) // 3, MAX_CONTEXT):
        floor = max(low - most_before, high - MAX_CONTEXT)
        while first and continues(first) and (earlier := document.start_with_marker(blocks[first - 1])) >= floor:
            first, low = first - 1, earlier
        while last + 1 < len(blocks) and continues(last + 1) and blocks[last + 1].end - low <= MAX_CONTEXT:
            last, high = last + 1, blocks[last + 1].end
    if last + 1 < len(blocks) and continues(last + 1):
        # The next block is too long to fit whole.
        ends = [each.end() for each in SENTENCE_BREAK.finditer(text, blocks[last + 1].start, low + MAX_CONTEXT)]
        high = max(ends, default=high)
    return _stripped(text, start, end, low, high)


def _sentences_around(text: str, start: int, end: int, low: int, high: int) -> _Span:
    first = max(low, min(start - (MAX_CONTEXT - end + start) // 3, high - MAX_CONTEXT))
    stop = min(high, first + MAX_CONTEXT)
    edges = [each.end() for each in SENTENCE_BREAK.finditer(text, first, stop)]
    if first > low:
        first = min((each for each in edges if each <= start), default=first)
    if stop < high:
        stop = max((each for each in edges if each >= end), default=stop)
    return _stripped(text, start, end, first, stop)


def _stripped(text: str, start: int, end: int, low: int, high: int) -> _Span:
    return start - len(text[low:start].lstrip()), end + len(text[end:high].rstrip())


def surroundings(text: str, excerpt: str) -> tuple[str, str]:
    """The text before and after an excerpt from it. A list in the excerpt may have been put on one line."""
    if (start := text.find(excerpt)) >= 0:
        return text[:start], text[start + len(excerpt) :]
    words = re.findall(r"\w+", excerpt)
    if words and (found := re.search(r"\W+".join(map(re.escape, words)), text)):
        return text[: found.start()], text[found.end() :]
    raise InputError("the document does not have that text; it may have been indexed again")
