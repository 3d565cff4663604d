"""Splits a document into the chunks that a search finds."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from bidaf_plugin.documents.document import Block, Document

# In word pieces. With its headings and the question, a chunk then fits what the reranker reads.
CHUNK_PIECES = 180
# A paragraph up to this long is never split.
WHOLE_PIECES = 240
# Close to BERT's count on prose, code and logs alike, and many times as quick.
_PIECE = re.compile(r"[A-Za-z]{1,9}|\d{1,2}|\S")
# Where to split a longer one, from the best kind of place to the worst.
_BREAKS = tuple(map(re.compile, (r"(?s).*(?:[.?!]\s+|[。？！])", r"(?s).*\n", r"(?s).*[\s，；、]")))
_MOST_CHARACTERS = 10 * WHOLE_PIECES


class Chunk(NamedTuple):
    """`text[start:end]` of its document, under that path of `headings`."""

    start: int
    end: int
    headings: tuple[str, ...]


def chunks(document: Document) -> Iterator[Chunk]:
    """Runs of whole blocks from one section. A heading or an FAQ's question stays with the text that follows it."""
    current, size, has_body, questions = None, 0, False, document.faq_questions
    for index, block in enumerate(document.blocks):
        is_title = block.kind == "heading" or questions.get(index) == block.end
        for start, end, piece_size in _parts(document.text, block):
            opens_section = block.kind == "heading" or (index in questions and start == block.start)
            is_full = size + piece_size > CHUNK_PIECES if has_body else size > CHUNK_PIECES
            if current and (is_full or (has_body and opens_section)):
                yield current
                current, size, has_body = None, 0, False
            # A clause is asked for by its number, which stands before the block.
            if start == block.start and any(map(str.isalnum, block.marker)):
                start = document.start_with_marker(block)
            current = Chunk(current.start if current else start, end, block.headings)
            size, has_body = size + piece_size, has_body or not is_title
    if current:
        yield current


def _parts(text: str, block: Block) -> Iterator[tuple[int, int, int]]:
    """The start, the end and the size of the block, or of each of its parts if it is long."""
    start = block.start
    while True:
        stop = min(block.end, start + _MOST_CHARACTERS)
        size = len(_PIECE.findall(text, start, stop))
        if size <= WHOLE_PIECES and stop == block.end:
            yield start, stop, size
            return
        reach = next((each.start() for each in islice(_PIECE.finditer(text, start, stop), CHUNK_PIECES, None)), stop)
        found = (each.match(text, start + (reach - start) // 3, reach) for each in _BREAKS)
        end = next((each.end() for each in found if each), reach)
        yield start, end, CHUNK_PIECES
        start = end
