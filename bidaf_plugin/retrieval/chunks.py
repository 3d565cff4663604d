"""Splits a document into the chunks that an index finds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bidaf_plugin.documents.document import Block, Document

# About 150 English words, which with their headings fit the reranker's 256 word pieces.
CHUNK_BYTES = 900
# A paragraph up to this long is never split.
_WHOLE_BYTES = 1_300
# Where to split a longer one, from the best kind of place to the worst.
_BREAKS = tuple(map(re.compile, (r"(?s).*(?:[.?!]\s+|[。？！])", r"(?s).*\n", r"(?s).*[\s，；、]")))


class Chunk(NamedTuple):
    """`text[start:end]` of its document, under that path of `headings`."""

    start: int
    end: int
    headings: tuple[str, ...]


def chunks(document: Document) -> Iterator[Chunk]:
    """Runs of whole blocks from one section. Headings stay with the text that follows them.

    Sizes are in UTF-8 bytes, since a Chinese character says about as much as three letters.
    """
    current, size, has_body = None, 0, False
    for block in document.blocks:
        is_heading = block.kind == "heading"
        for start, end, piece_size in _pieces(document.text, block):
            is_full = size + piece_size > CHUNK_BYTES if has_body else size > CHUNK_BYTES
            if current and (is_full or (has_body and is_heading)):
                yield current
                current, size, has_body = None, 0, False
            # A clause is asked for by its number, which stands before the block.
            is_numbered = start == block.start and any(map(str.isalnum, block.marker))
            start = max(0, document.text.rfind(block.marker, max(0, start - 100), start)) if is_numbered else start
            current = Chunk(current.start if current else start, end, block.headings)
            size, has_body = size + piece_size, has_body or not is_heading
    if current:
        yield current


def _pieces(text: str, block: Block) -> Iterator[tuple[int, int, int]]:
    """The start, the end and the size of the block, or of each of its parts if it is long."""
    start = block.start
    while (size := len(ahead := _utf8(text[start : min(block.end, start + _WHOLE_BYTES + 1)]))) > _WHOLE_BYTES:
        reach = len(ahead[:CHUNK_BYTES].decode(errors="ignore"))
        found = (each.match(text, start + reach // 3, start + reach) for each in _BREAKS)
        end = next((each.end() for each in found if each), start + reach)
        yield start, end, CHUNK_BYTES
        start = end
    yield start, block.end, size


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")
