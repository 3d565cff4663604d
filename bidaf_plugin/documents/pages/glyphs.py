"""The words that a PDF's page shows, each with its place. PDFium gives every character, seen or not."""

import ctypes
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from bidaf_plugin.documents.notation import in_font
from bidaf_plugin.documents.pages.layout import Fragment, Rule
from bidaf_plugin.text.tokens import UNSPACED

# PDFium writes \2 for a hyphen at a line's end.
_WORD = re.compile(rf"[{UNSPACED}]|[0-9]+\x02?|[^\s\0-\x1f0-9{UNSPACED}\ufffe]+\x02?|\x02")
# TeX's bitmap fonts name no characters, and have ff, fi, fl, ffi and ffl at these codes.
_TEX_LIGATURE = re.compile(r"[\x1b-\x1f](?=[a-z]{2})|(?<=[a-z]{2})[\x1b-\x1f]")
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|cmb10|sfbx|-medi", re.IGNORECASE)
_MONOSPACED = re.compile(rb"mono|courier|consol|menlo|cm\w{0,2}tt|sftt|nimbusmon", re.IGNORECASE)
_SYMBOL_FONT = re.compile(rb"symbol|wingdings(?: ?2)?", re.IGNORECASE)
_MAX_OBJECTS = 20_000

# Left, bottom, right and top, in the page's own coordinates.
Box = tuple[float, float, float, float]


@dataclass(slots=True)
class Word:
    """`direction` is how many quarters it is turned by, or None if it slants. `space` is the kind of space before it.

    `lightness` runs from 0 for black to 1 for white or transparent. A word that `is_struck` only takes up room.
    """

    fragment: Fragment
    direction: int | None
    space: str
    box: Box
    lightness: float
    is_struck: bool = False


def seen_words(page: Any, text: Any, rules: Sequence[Rule]) -> list[Word]:
    """In the order of drawing. Without watermarks, and what is cropped or has the colour of its background."""
    words, crop = list(_words(text.raw)), page.get_bbox()
    watermarks, picture = _watermarks(words), cache(lambda: _picture(page))
    seen, space = [], ""
    for word in words:
        word.space = word.space or space
        is_gone = (
            id(word) in watermarks
            or not _overlap(word.box, crop)
            or (word.lightness > 0.97 and _is_blank(word.box, *picture()))
        )
        space = word.space if is_gone else ""
        seen += [] if is_gone else [word]
    _mark_struck(seen, rules)
    return seen


def turned(direction: int, left: float, bottom: float, right: float, top: float) -> tuple[float, float, float, float]:
    """Left, top, right and bottom for a reader of text that is turned by `direction` quarters. y grows downwards."""
    return (
        (left, -top, right, -bottom),
        (bottom, left, top, right),
        (-right, bottom, -left, top),
        (-top, -right, -bottom, -left),
    )[direction]


def _words(text: Any) -> Iterator[Word]:
    from pypdfium2 import raw

    codes = (raw.FPDFText_GetUnicode(text, index) for index in range(raw.FPDFText_CountChars(text)))
    characters = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    characters = _TEX_LIGATURE.sub(lambda code: chr(0xFB00 + ord(code[0]) - 0x1B), characters)
    spaces = {each.start(): raw.FPDFText_IsGenerated(text, each.start()) for each in re.finditer(r"\s", characters)}
    drawn = sum(not is_generated for is_generated in spaces.values())
    gap = "unusual gap" if 2 * drawn > characters.count(" ") else "usual gap"
    matrix, first, last = raw.FS_MATRIX(), raw.FS_RECTF(), raw.FS_RECTF()
    x, y, font = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(128)
    colour = [ctypes.c_uint() for _ in "rgba"]

    def owner(index: int) -> int | None:
        return ctypes.cast(raw.FPDFText_GetTextObject(text, index), ctypes.c_void_p).value

    def pieces() -> Iterator[tuple[int, int]]:
        """A word is cut where its look may change: in 10⁵ the digits differ only by their place and size."""
        for word in _WORD.finditer(characters):
            start, end = word.span()
            if end - start == 1 or owner(start) == owner(end - 1):
                yield start, end
                continue
            for _, indices in groupby(range(start, end), owner):
                yield start, (start := start + len(list(indices)))

    for start, end in pieces():
        raw.FPDFText_GetMatrix(text, start, matrix)
        raw.FPDFText_GetLooseCharBox(text, start, first)
        raw.FPDFText_GetLooseCharBox(text, end - 1, last)
        raw.FPDFText_GetCharOrigin(text, start, x, y)
        raw.FPDFText_GetFontInfo(text, start, font, len(font), None)
        quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        size = abs(raw.FPDFText_GetFontSize(text, start)) * math.hypot(matrix.c, matrix.d)
        if not math.isfinite(quarters + size + x.value + y.value + first.left + last.right):
            continue
        box = (
            min(first.left, last.left),
            min(first.bottom, last.bottom),
            max(first.right, last.right),
            max(first.top, last.top),
        )
        left, top, right, bottom = turned(direction := round(quarters) % 4, *box)
        baseline = turned(direction, x.value, y.value, x.value, y.value)[1]
        if size < 3:  # A bitmap font carries its own scale.
            size = max(1.0, bottom - top)
        lightness = 0.0
        if raw.FPDFText_GetFillColor(text, start, *colour):
            lightness = 1 - (1 - min(each.value for each in colour[:3]) / 255) * colour[3].value / 255
        if (
            raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, start))
            == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        ):
            lightness = 1.0
        word = characters[start:end]
        if "\uf020" <= word[0] <= "\uf0ff" and (name := _SYMBOL_FONT.search(font.value)):
            word = in_font(word, name[0].decode().replace("s2", "s 2"))
        fragment = Fragment(
            word, left, right, baseline, size, bool(_BOLD.search(font.value)), bool(_MONOSPACED.search(font.value))
        )
        space = "" if start - 1 not in spaces else gap if spaces[start - 1] else "drawn"
        yield Word(fragment, direction if abs(quarters - round(quarters)) < 0.1 else None, space, box, lightness)


def _overlap(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _watermarks(words: Sequence[Word]) -> set[int]:
    """The ids of the words of one look that are large or tiled, and that slant or lie faintly across other text."""
    by_look = defaultdict(list)
    for word in words:
        if word.direction is None or word.lightness > 0.5:
            by_look[word.direction, round(word.fragment.size), round(word.lightness, 2)].append(word)
    found: set[int] = set()
    for (direction, size, lightness), same in by_look.items():
        is_tiled = len(same) >= 3 * len(texts := Counter(each.fragment.text for each in same))
        if direction is None:
            is_watermark = size > 20 or is_tiled or lightness > 0.5
        else:
            dark = (
                [each.box for each in words if each.lightness <= 0.5]
                if len(texts) < 40 and (is_tiled or size > 30)
                else []
            )
            is_watermark = any(_overlap(_middle(each.box), box) for each in same[:100] for box in dark)
        found.update(map(id, same) if is_watermark else ())
    return found


def _middle(box: Box) -> Box:
    """Boxes of neighbouring words and lines touch, but their middle parts do not."""
    across, down = (box[2] - box[0]) / 4, (box[3] - box[1]) / 3
    return box[0] + across, box[1] + down, box[2] - across, box[3] - down


def _picture(page: Any) -> tuple[Any, Any]:
    bitmap = page.render(scale=min(1.0, 2000 / max(page.get_size())), grayscale=True, may_draw_forms=False)
    return bitmap.to_numpy().copy(), bitmap.get_posconv(page)


def _is_blank(box: Box, pixels: Any, converter: Any) -> bool:
    """Invisible text over a scan, and white text on a dark ground, both stand where something is seen."""
    xs, ys = (sorted(each) for each in zip(converter.to_bitmap(*box[:2]), converter.to_bitmap(*box[2:]), strict=True))
    area = pixels[max(0, ys[0]) : ys[1] + 1, max(0, xs[0]) : xs[1] + 1]
    return bool(area.size and area.max() - area.min() < 8)


def rules_of(page: Any) -> Iterator[Rule]:
    """The page's thin level lines, the edges of its outlined boxes, and the lines of its strike-out marks."""
    from pypdfium2 import raw

    bounds, corners = [ctypes.c_float() for _ in range(4)], raw.FS_QUADPOINTSF()
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    for index in range(min(raw.FPDFPage_CountObjects(page), _MAX_OBJECTS)):
        each = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFPageObj_GetType(each) == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(each, *bounds):
            left, bottom, right, top = (each.value for each in bounds)
            if top - bottom < 2.5 < right - left:
                yield Rule(-(bottom + top) / 2, left, right)
            elif raw.FPDFPath_CountSegments(each) in (4, 5) and raw.FPDFPath_GetDrawMode(each, fill, stroke) and stroke:
                yield from (Rule(-edge, left, right) for edge in (bottom, top) if right - left > 2.5)
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        mark = raw.FPDFPage_GetAnnot(page, index)
        count = raw.FPDFAnnot_CountAttachmentPoints(mark) * (raw.FPDFAnnot_GetSubtype(mark) == raw.FPDF_ANNOT_STRIKEOUT)
        lines = [
            (corners.x1, (corners.y1 + corners.y3) / 2, corners.x2)
            for part in range(count)
            if raw.FPDFAnnot_GetAttachmentPoints(mark, part, corners)
        ]
        raw.FPDFPage_CloseAnnot(mark)
        yield from (Rule(-height, left, right) for left, height, right in lines)


def _mark_struck(words: Sequence[Word], rules: Sequence[Rule]) -> None:
    """A line through words strikes them out if it also ends with them. A chart's grid goes on."""
    by_height: dict[int, list[Word]] = defaultdict(list)
    for word in words if rules else ():
        by_height[round(-word.fragment.baseline / 20)] += [word] * (word.direction == 0)
    for y, left, right in rules:
        height = -y
        crossed = [
            word
            for band in (round(height / 20), round(height / 20) - 1)
            for word in by_height[band]
            if 0.17 < (height + word.fragment.baseline) / word.fragment.size < 0.5
            and left - 0.2 * word.fragment.size < word.box[0] < word.box[2] < right + 0.2 * word.fragment.size
        ]
        if crossed:
            ends = min(each.box[0] for each in crossed) - left, right - max(each.box[2] for each in crossed)
            for word in crossed if max(ends) < 0.7 * crossed[0].fragment.size else ():
                word.is_struck = True
