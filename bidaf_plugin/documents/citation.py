"""Where in the user's files an answer stands."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from bidaf_plugin.documents.document import Block, Document
from bidaf_plugin.documents.source_spans import source_span

# After a full stop that ends no initial or title.
SENTENCE_BREAK = re.compile(
    r"(?<!\b[A-Z])(?<!\b[DMS][rst])(?<!\bMrs)(?<!\be\.g)(?<!\bi\.e)[.?!][\"'”’)]*\s+(?![a-z\s])|[。？！][”’」）]?"
)
_LINE_BREAK = re.compile(r"\n")
_SENTENCE_REACH = 300
# The keys that say where in its file an answer stands. A format has those that suit it.
PLACE_KEYS = ("sheet", "row", "slide", "cell", "line", "page")


def citation(document: Document, start: int, end: int) -> dict[str, Any]:
    """The `answer` at those characters of the text, with its `file`, `line` or `page`, `heading` and `sentence`."""
    text = document.text
    blocks = document.blocks[document.block_index(start) : document.block_index(end - 1) + 1]
    cited = place(document, start, end)
    if len(blocks) > 1 and blocks[0].marker and start == blocks[0].start:
        cited["answer"] = cited["sentence"] = _listed(text, blocks, end)
        return cited
    low, high = (min(start, blocks[0].start), max(end, blocks[-1].end)) if blocks else (start, end)
    if blocks and blocks[0].kind != "row":
        breaks = _LINE_BREAK if blocks[0].kind == "code" else SENTENCE_BREAK
        low, high = max(low, start - _SENTENCE_REACH), min(high, end + _SENTENCE_REACH)
        edges = [each.end() for each in breaks.finditer(text, low, high)]
        low = max((each for each in edges if each <= start), default=low)
        high = min((each for each in edges if each >= end), default=high)
    else:
        low, high = max(low, start - 2 * _SENTENCE_REACH), min(high, end + 2 * _SENTENCE_REACH)
    return cited | {"answer": text[start:end], "sentence": " ".join(text[low:high].split())}


def place(document: Document, start: int, end: int) -> dict[str, Any]:
    """The `file`, `line` or `page`, and `heading`. If the file is text, `start` and `end` become offsets into it."""
    cited: dict[str, Any] = {"file": document.name, "start": start, "end": end}
    if document.source is not None:
        cited["start"], cited["end"] = source_span(document, start, end)
        cited["line"] = bisect_right(document.line_starts, cited["start"])
    elif document.page_turns:
        cited[document.unit] = document.page(start)
    headings = document.blocks[document.block_index(start)].headings if document.blocks else ()
    if document.unit == "row":
        cited["sheet"] = headings[0]
    return cited | {"heading": headings[-1] if headings else None}


def sentences(document: Document, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans of the sentences, table rows and lines of code between those characters. Headings are left out."""
    for block in document.blocks[document.block_index(start) : document.block_index(end - 1) + 1]:
        low, high = max(start, block.start), min(end, block.end)
        breaks = _LINE_BREAK if block.kind == "code" else SENTENCE_BREAK
        inner = () if block.kind == "row" else (each.end() for each in breaks.finditer(document.text, low, high))
        for first, stop in () if block.kind == "heading" else pairwise([low, *inner, high]):
            if stripped := (text := document.text[first:stop]).strip():
                first += len(text) - len(text.lstrip())
                yield first, first + len(stripped)


def _listed(text: str, blocks: Sequence[Block], end: int) -> str:
    """A list on one line: with its numbers, or with semicolons for its bullets."""
    listed = ""
    for block in blocks:
        is_numbered = any(map(str.isalnum, block.marker))
        if listed:
            listed += "; " if block.marker and not is_numbered and listed[-1] not in ".,;:?!。，；：？！" else " "
        listed += f"{block.marker} " * is_numbered + " ".join(text[block.start : min(block.end, end)].split())
    return listed
