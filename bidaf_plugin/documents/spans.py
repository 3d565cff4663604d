"""Fits the model's answer span to the structure of its document. The model was trained on prose alone."""

import re
from collections import Counter
from collections.abc import Sequence

from bidaf_plugin.documents.characters import normalize
from bidaf_plugin.documents.choices import chosen
from bidaf_plugin.documents.document import Block, Cell, Document
from bidaf_plugin.documents.tables import GROUP
from bidaf_plugin.text.names import whole_names
from bidaf_plugin.text.terms import stems, words

# So that a list fits into its answer's context.
MAX_LIST_CHARACTERS = 1_400
# Rows and items are compared with the question this far on each side of the model's span.
_REACH = 100
_LIST_LEVELS = 5

_ASKS_FOR_ALL = re.compile(
    r"\b(?:steps|stages|procedure|instructions)\b|^(?:please )?(?:list|enumerate|name (?:the|all))\b"
    r"|\ball (?:of )?the\b|步骤|列出|流程"
)
_MAY_ASK_FOR_ALL = re.compile(
    r"^(?:what|which|who) (?:are|were)\b|^(?:what|which) (?!is|was|does|has)(?:[\w-]+ ){0,2}?[\w-]+[^\Wsiu]s\b"
    r"|^what (?:do|does|should|must|will|is)\b.*\b(?:need|needed|require|required|bring|include|included|contain)\b"
    r"|哪些"
)
_ASKS_HOW = re.compile(r"^how (?:to|do|does|can|should|is|are)\b|^what (?:do|should|must) \w+ do\b|如何|怎么|怎样")
_ASKS_FOR_ONE = re.compile(
    r"\b(?:first|second|third|fourth|fifth|last|final|next) (?:step|stage|item|thing|of)\b|\bstep \d|\bwhich of\b"
    r"|^(?:how (?:many|much|long|often)|when|where|why|who(?! are| were))\b|第.步|最后一|多少|几"
)
_ASKS_FOR_A_NAME = re.compile(r"^(?:which|what(?! does| is the| happens)|how (?:to|do|can))\b")

_Span = tuple[int, int]


def fit_span(document: Document, start: int, end: int, question: str) -> _Span | None:
    """The span to give as the answer to `question`, where the model chose `start` to `end`.

    It is the whole list if the question asks for that, or the table cell whose row and column the question names.
    Among a form's options it is the ticked one, or None if there is none.
    Otherwise it is the model's span, cut to the block or cell that holds most of it, and with no name cut in two.
    """
    if not document.blocks:
        return start, end
    touched = range(document.block_index(start), min(document.block_index(end - 1) + 2, len(document.blocks)))
    index = max(touched, key=lambda each: _shared(document.blocks[each], start, end))
    block, question = document.blocks[index], normalize(question).strip().lower()
    if (ticked := chosen(document, index, start, end, question, stems)) != (start, end):
        return ticked
    if block.cells:
        return _described_entry(document, index, question) or _table_cell(document, index, start, end, question)
    start, end = whole_names(document.text, *_cut(block, start, end))
    return _whole_list(document, index, document.text[start:end], question) or (start, end)


def _shared(part: Block | Cell, start: int, end: int) -> int:
    return min(end, part.end) - max(start, part.start)


def _cut(part: Block | Cell, start: int, end: int) -> _Span:
    return (max(start, part.start), min(end, part.end)) if _shared(part, start, end) > 0 else (part.start, part.end)


def _words(document: Document, part: Block | Cell) -> frozenset[str]:
    return stems(document.text[part.start : min(part.end, part.start + MAX_LIST_CHARACTERS)])


def _siblings(blocks: Sequence[Block], index: int, parent: int) -> range:
    """The blocks around `index` in the same list or table."""
    first = stop = index
    while first > max(0, index - _REACH) and parent in blocks[first - 1].parents:
        first -= 1
    while stop < min(len(blocks), index + _REACH) and parent in blocks[stop].parents:
        stop += 1
    return range(first, stop)


def _described_entry(document: Document, index: int, question: str) -> _Span | None:
    """A reference table has a name and then its description. A question that repeats a description wants the name."""
    row, asked = document.blocks[index], stems(question)
    if not _ASKS_FOR_A_NAME.search(question):
        return None
    rows = [document.blocks[each] for each in _siblings(document.blocks, index, row.parents[-1])]
    described = [asked & frozenset().union(*(_words(document, cell) for cell in each.cells[1:])) for each in rows]
    rows_with = Counter(word for each in described for word in each)
    fits = [sum(1 / rows_with[word] for word in sorted(each)) for each in described]
    best = max(range(len(rows)), key=lambda each: (fits[each], rows[each] == row))
    name = next(cell for cell in rows[best].cells if cell.column != GROUP)
    gives_the_name = set(words(document.text[name.start : name.end])) <= set(words(question))
    unmentioned = (cell for cell in rows[best].cells[1:] if not asked & _words(document, cell))
    asks_for_a_column = any((asked - described[best]) & stems(cell.heading) for cell in unmentioned)
    if len(described[best]) < max(2, len(asked) / 2) or gives_the_name or asks_for_a_column:
        return None
    return name.start, name.end


def _table_cell(document: Document, index: int, start: int, end: int, question: str) -> _Span:
    row, asked = document.blocks[index], stems(question)
    # A span in a column's heading stands for the value after it.
    pointed = max(row.cells, key=lambda cell: (max(0, _shared(cell, start, end)), cell.end > start))
    rows = [document.blocks[each] for each in _siblings(document.blocks, index, row.parents[-1])]

    def naming(each: Block) -> frozenset[str]:
        """The question's words in those cells of a row that the question mostly repeats."""
        cells = (_words(document, cell) for cell in each.cells)
        return frozenset().union(*(own & asked for own in cells if 2 * len(own & asked) >= len(own)))

    rows_with = Counter(word for each in rows for word in naming(each))

    def fit(each: Block) -> float:
        return sum(1 / rows_with[word] for word in sorted(naming(each)))

    # The model's row gives way only to one that the question names more fully.
    its_naming = naming(row)
    named = max([row, *(each for each in rows if naming(each) > its_naming)], key=fit)
    if not any(rows_with[word] < max(2, len(rows)) for word in naming(named)):
        return _cut(pointed, start, end)
    # What the question says already is not its answer.
    values = [cell for cell in named.cells if not (_words(document, cell) and _words(document, cell) <= asked)]
    if not values:
        return _cut(pointed, start, end)

    def column_fit(cell: Cell) -> tuple[int, float, bool]:
        heading = stems(cell.heading)
        matched = len(heading & (asked - naming(named)))
        return matched, matched / max(1, len(heading)), cell.column == pointed.column

    cell = max(values, key=column_fit)
    if not any(column_fit(cell)) and len(values) > 1:
        return _cut(pointed, start, end)
    # In a cell of several sentences the model's span is the better answer.
    return _cut(cell, start, end) if cell == pointed and cell.end - cell.start > 80 else (cell.start, cell.end)


def _whole_list(document: Document, index: int, answer: str, question: str) -> _Span | None:
    is_explicit, is_plural = _ASKS_FOR_ALL.search(question), _MAY_ASK_FOR_ALL.search(question)
    if not (is_explicit or is_plural or _ASKS_HOW.search(question)) or _ASKS_FOR_ONE.search(question):
        return None
    blocks, asked = document.blocks, stems(question)
    block = blocks[index]
    # The model may point at an item, or at the words that introduce the list.
    candidates = [(index, parent) for parent in block.parents[-_LIST_LEVELS:]]
    if index + 1 < len(blocks) and len(blocks[index + 1].parents) > len(block.parents):
        introduces = block.kind == "heading" or document.text[block.end - 1] in ":："
        if (is_explicit and introduces) or stems(answer) <= asked:
            candidates.append((index + 1, blocks[index + 1].parents[-1]))
    best, best_fit = None, -1 if is_explicit else 0
    for inside, parent in candidates:
        members = _siblings(blocks, inside, parent)
        first, last = blocks[members[0]], blocks[members[-1]]
        if not first.marker or len(members) < 2 or last.end - first.start > MAX_LIST_CHARACTERS:
            continue
        topic = stems(" ".join(first.headings[-1:]))
        if members[0]:
            topic |= _words(document, blocks[members[0] - 1])
        if not is_explicit:
            is_numbered = first.marker.strip("(（")[:1].isalnum()
            rest = asked - stems(" ".join(first.headings)) - topic
            names_an_item = any(rest & _words(document, blocks[each]) for each in members)
            if names_an_item or not (is_plural or is_numbered):
                continue
        if len(asked & topic) > best_fit:
            best, best_fit = (first.start, last.end), len(asked & topic)
    return best
