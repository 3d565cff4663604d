"""From a span of a document's text to the same words in its file.

The Markdown and HTML parsers give only a block's line. The span is found from there on by its letters and digits, once
it is cited, which keeps reading fast.
"""

import html
import re
import unicodedata
from array import array
from functools import lru_cache

from bidaf_plugin.documents.characters import normalize
from bidaf_plugin.documents.document import Block, Document
from bidaf_plugin.documents.formats.plain_text import shifted

_TEXT = r"(?P<entity>&#?\w{1,32};)|(?P<text>[^\W_]{1,200}|[\u2e80-\u2fd5])"
_MARKUP = (
    r"<!--.{0,20000}?-->|<(?P<tag>script|style|title|nav|del|s)\b[^<>]*>.{0,20000}?</(?P=tag)>"
    r"|</?[a-zA-Z][\w-]*(?:\s[^<>]*)?/?>"
    r"|!\[[^\[\]]*|\]\((?:[^()]|\([^()]*\))*\)|\]\[[^\[\]]*\]|\[\^\w+\]|~~[^~\n]+~~"
)
# Code shows what would otherwise be markup, so the second pattern skips nothing.
_SCANS = re.compile(rf"(?P<code>`[^`\n]+`)|{_MARKUP}|{_TEXT}", re.DOTALL), re.compile(_TEXT)
_NOT_LETTERS = re.compile(r"[\W_]+")
_CONTEXT = 40


def source_span(document: Document, start: int, end: int) -> tuple[int, int]:
    """The offsets into `document.source` of `document.text[start:end]`, with any markup that stands inside it."""
    if document.shifts:
        return shifted(document.shifts, start), shifted(document.shifts, end - 1) + 1
    first, last = document.block_index(start), document.block_index(end - 1)
    if first == last:
        return _in_block(document, first, start, end)
    opening = _in_block(document, first, start, document.blocks[first].end)
    return opening[0], max(opening[1], _in_block(document, last, document.blocks[last].start, end)[1])


def _in_block(document: Document, index: int, start: int, end: int) -> tuple[int, int]:
    source, text, block = document.source or "", document.text, document.blocks[index]
    low, high = _stretch(document, index)
    before = letters_of(_own_text(text, block, max(block.start, start - 10 * _CONTEXT), start))[-_CONTEXT:]
    after = letters_of(_own_text(text, block, end, min(block.end, end + 10 * _CONTEXT)))[:_CONTEXT]
    answer = _own_text(text, block, start, end)
    if wanted := letters_of(answer):
        for left, right in ((before, after), (before, ""), ("", after), ("", "")):
            for scan in _SCANS:
                letters, starts, ends = _scanned(source[low:high], scan)
                if (found := letters.find(left + wanted + right)) >= 0:
                    first = found + len(left)
                    return _with_punctuation(source, low + starts[first], low + ends[first + len(wanted) - 1], answer)
    if (found := source.find(answer, low, high)) >= 0:
        return found, found + len(answer)
    return low, high


def _stretch(document: Document, index: int) -> tuple[int, int]:
    """The part of the source that holds a block. A block's line can be early, so this reaches past the next one."""
    starts, lines = document.line_starts, [document.blocks[index].line or 1]
    for position in range(index + 1, len(document.blocks)):
        if (line := document.blocks[position].line or 1) > lines[-1]:
            lines.append(line)
            if len(lines) == 3:
                break
    is_bounded = len(lines) == 3 and lines[-1] < len(starts)
    return starts[min(lines[0], len(starts)) - 1], starts[lines[-1]] if is_bounded else len(document.source or "")


def _own_text(text: str, block: Block, start: int, end: int) -> str:
    """Without the column headings that were written into a row."""
    if not block.cells:
        return text[start:end]
    return " ".join(filter(None, (text[max(start, cell.start) : min(end, cell.end)] for cell in block.cells)))


def letters_of(text: str) -> str:
    """Its letters and digits, without accents."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", normalize("".join(text.split()))))


@lru_cache(maxsize=len(_SCANS))
def _scanned(source: str, scan: re.Pattern[str]) -> tuple[str, "array[int]", "array[int]"]:
    """The visible letters and digits, and where each starts and ends."""
    letters, starts, ends = [], array("i"), array("i")
    for match in scan.finditer(source):
        (start, end), text = match.span(), match.group()
        if match.lastgroup == "text" and text.isascii():
            letters.append(text)
            starts.extend(range(start, end))
            ends.extend(range(start + 1, end + 1))
        elif match.lastgroup in ("text", "code", "entity"):
            is_entity = match.lastgroup == "entity"
            for position, unit in enumerate([html.unescape(text)] if is_entity else text, start):
                letters.append(letters_of(unit))
                starts.extend([position] * len(letters[-1]))
                ends.extend([end if is_entity else position + 1] * len(letters[-1]))
    return "".join(letters), starts, ends


def _with_punctuation(source: str, start: int, end: int, answer: str) -> tuple[int, int]:
    """Extends a span from its first and last letter to the answer's own edges, such as the $ of $5."""
    inner = [position for position, character in enumerate(answer) if letters_of(character)]
    leading, trailing = answer[: inner[0]], answer[inner[-1] + 1 :]
    start -= len(leading) * source.endswith(leading, 0, start)
    return start, end + len(trailing) * source.startswith(trailing, end)
