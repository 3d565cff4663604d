"""Fits an answer to a form's ticks. The model was not trained to read a check box."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bidaf_plugin.documents.document import Block, Document

_BOX = re.compile(r"[☐☑☒]|\[[ xX]\]")
_WANTS_THE_REST = re.compile(
    r"(?i)\bnot\b|n['’]t\b|\b(?:still|left|remain\w*|outstanding|pending|to ?do"
    r"|un(?:ticked|checked|done|finished))\b|未|没"
)
_REACH = 30
_LONGEST_OPTION = 60


class _Option(NamedTuple):
    start: int
    end: int
    box: str


def chosen(
    document: Document, index: int, start: int, end: int, question: str, stems: Callable[[str], frozenset[str]]
) -> tuple[int, int] | None:
    """The span, or the ticked option if it lies among others that the question does not name. None if none is ticked.

    `index` is the span's block, and `stems` gives a text's content words.
    """
    text, blocks = document.text, document.blocks
    is_label = text[blocks[index].end - 1] in ":：?？" and not _BOX.search(text, blocks[index].start, blocks[index].end)
    index = min(index + is_label, len(blocks) - 1)
    options = own = list(_options(text, blocks[index]))
    if not own:
        return start, end
    if len(own) == 1:  # The other options are in the blocks around it.
        for others in (blocks[max(0, index - _REACH) : index][::-1], blocks[index + 1 : index + _REACH]):
            for block in others:
                if len(more := list(_options(text, block))) != 1:
                    break
                options = sorted([*options, *more])
    touched = [each for each in options if each.start - 4 < end and start < each.end + 4]
    is_named = any(stems(question) & stems(text[each.start : each.end]) for each in touched)
    if len(options) < 2 or (is_named and any(each.start <= start and end <= each.end for each in touched)):
        return start, end
    if not (touched or is_label or text[end : end + 1] in ":：" or _BOX.search(text, start, end)):
        return start, end
    # Beside a tick, a cross means no.
    unticked = ("☐", "[ ]", *"☒" * any(each.box == "☑" for each in options))
    wanted = [each for each in options if (each.box in unticked) == bool(_WANTS_THE_REST.search(question))]
    if not wanted:
        return None
    best = next((each for each in touched if each in wanted), wanted[0])
    is_part = best.end - best.start > _LONGEST_OPTION and best.start <= start and end <= best.end
    return (start, end) if is_part else best[:2]


def _options(text: str, block: Block) -> Iterator[_Option]:
    boxes = [] if block.kind == "code" else list(_BOX.finditer(text, block.start, min(block.end, block.start + 3000)))
    alone = [cell for cell in block.cells if _BOX.fullmatch(text, cell.start, cell.end)] if boxes else []
    if len(alone) > 1 and all(cell.heading for cell in alone):  # The columns are the options.
        yield from (
            _Option(cell.start - 2 - len(cell.heading), cell.start - 2, text[cell.start : cell.end]) for cell in alone
        )
    elif len(alone) == len(boxes) == 1 and (
        name := next((each for each in block.cells if each not in alone and each.column >= 0), None)
    ):
        yield _Option(name.start, name.end, boxes[0][0])
    elif boxes:
        edges = [block.start, *(edge for box in boxes for edge in box.span()), block.end]
        between = list(zip(edges[::2], edges[1::2], strict=True))
        follows_its_text = not text[slice(*between[-1])].strip(" .")
        for box, (first, stop) in zip(boxes, between if follows_its_text else between[1:], strict=False):
            words = re.search(
                r"[^\s:：,;](?:[^:：]*[^\s:：,;.])?[\s:：,;.]*$" if follows_its_text else r"[^\s:：,;](?:.*[^\s,;.])?",
                text[first:stop],
            )
            if words:
                yield _Option(first + words.start(), first + words.start() + len(words[0].rstrip(" :：,;.")), box[0])
