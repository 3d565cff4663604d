"""PDF. PDFium gives each word's place on the page, and `pages` puts the words in reading order."""

import re
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice, pairwise
from typing import Any

from bidaf_plugin.documents.characters import flowed, is_unspaced
from bidaf_plugin.documents.document import Document, DocumentFormat, File
from bidaf_plugin.documents.notation import fraction
from bidaf_plugin.documents.pages.fields import filled_in
from bidaf_plugin.documents.pages.flow import flow
from bidaf_plugin.documents.pages.glyphs import Word, rules_of, seen_words, turned
from bidaf_plugin.documents.pages.layout import Fragment, Page
from bidaf_plugin.errors import InputError
from bidaf_plugin.limits import MAX_PASSAGE_CHARACTERS, MAX_UNPACKED_BYTES, check_limit

MAX_PAGES = 50_000
_MAX_RULES = 2_000

# PDFium may be called by only one thread at a time, even for different files.
_PDFIUM = threading.Lock()
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
# In font sizes. A wider gap between two words may separate columns or cells.
# It depends on the space between them: one in the file, a gap in a file without spaces, or a gap in a file with them.
_WORD_GAPS = {"": 0.8, "drawn": 0.8, "usual gap": 0.8, "unusual gap": 0.45}


def _read(file: File) -> Document:
    import pypdfium2  # Text files do without it.

    pages: list[Page] = []
    name, characters = file.name, 0
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(file.content)) as pdf:
            check_limit(f"{name}: has", len(pdf), "pages", MAX_PAGES)
            if pdf.get_formtype() == pypdfium2.raw.FORMTYPE_ACRO_FORM:
                pdf.init_forms()
            for index in range(len(pdf)):
                with closing(pdf[index]) as page, closing(page.get_textpage()) as text:
                    characters += text.count_chars()
                    check_limit(f"{name}: has over", characters, "characters", MAX_PASSAGE_CHARACTERS)
                    pages.append(_page(index + 1, page, text, pdf.formenv))
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError(f"{name}: the PDF needs a password") from None
        raise InputError(f"{name}: not a PDF that can be read; it may be damaged or incomplete") from None
    empty = [str(page.number) for page in pages if not page.fragments]
    if len(empty) == len(pages):
        raise InputError(f"{name}: the PDF has no text; if it is scanned, run it through OCR first")
    if empty:
        file.warn(f"{name}: no text on page {', '.join(empty)}; a scanned page needs OCR")
    return flow(name, pages)


def _page(number: int, page: Any, text: Any, form: Any) -> Page:
    by_direction: dict[int | None, list[Word]] = {}
    rules = sorted(islice(rules_of(page), _MAX_RULES))
    for word in seen_words(page, text, rules):
        by_direction.setdefault(word.direction, []).append(word)
    # The page is turned so that most of its text is upright.
    main = max(range(4), key=lambda each: sum(len(word.fragment.text) for word in by_direction.get(each, ())))
    upright = _fragments(by_direction.pop(main, []))
    sideways = [fragment for words in by_direction.values() for fragment in _fragments(words)]
    upright += list(filled_in(page, form, main, upright))
    for order, fragment in enumerate(upright + sideways):
        whole = fragment.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        fragment.text, fragment.order = flowed(re.sub("\x02|\xad$", "-", whole).replace("\n", " ")), order
    _, top, _, bottom = turned(main, *page.get_bbox())
    return Page(
        number,
        top,
        bottom,
        [each for each in upright if each.text],
        [each.text for each in sideways],
        rules * (main == 0),
    )


def _fragments(words: list[Word]) -> list[Fragment]:
    """Joins the words of one size and baseline, then a fraction's parts, and then what is raised or lowered."""
    runs = _joined(
        _from_left_to_right(words),
        lambda last, word: abs(word.baseline - last.baseline) < 0.1 * word.size and 0.9 < word.size / last.size < 1.1,
    )
    for index in reversed(range(len(runs) - 1)):
        above, below = (each.fragment for each in runs[index : index + 2])
        beside = [each.fragment for each in (*runs[max(0, index - 1) : index], *runs[index + 2 : index + 3])]
        if line := _line_of_fraction(above, below, beside):
            left, right = min(above.left, below.left), max(above.right, below.right)
            runs[index].fragment = Fragment(fraction(above.text, below.text), left, right, line.baseline, line.size)
            runs[index + 1].fragment, runs[index + 1].is_struck = replace(runs[index].fragment), True
    on_a_line = _joined(runs, lambda last, word: abs(word.baseline - last.baseline) <= 0.6 * max(word.size, last.size))
    return [each.fragment for each in on_a_line if not each.is_struck]


def _from_left_to_right(words: list[Word]) -> list[Word]:
    """Some programs draw a line font by font."""
    ordered = []
    for _, group in groupby(words, lambda word: round(word.fragment.baseline)):
        line = list(group)
        goes_back = any(one.fragment.left - other.fragment.left > one.fragment.size for one, other in pairwise(line))
        if goes_back and not any(_RIGHT_TO_LEFT.search(word.fragment.text) for word in line):
            line = [replace(word, space="usual gap") for word in sorted(line, key=lambda word: word.fragment.left)]
        ordered += line
    return ordered


def _joined(words: list[Word], belongs: Callable[[Fragment, Fragment], bool]) -> list[Word]:
    joined: list[Word] = []
    for word in words:
        new, last = word.fragment, joined[-1].fragment if joined and not joined[-1].is_struck else None
        gap = last.gap(new) / max(new.size, last.size) if last else 0
        if not last or gap > _WORD_GAPS[word.space] or not belongs(last, new):
            joined.append(word)
        elif word.is_struck:
            last.right = max(last.right, new.right)
            last.text += " " * bool(word.space)
        else:
            is_apart = gap > (0.08 if word.space else 0.25) and not (is_unspaced(new.text[0]) and not word.space)
            last.attach(new, " " * (is_apart or word.space == "drawn"))
    return joined


def _line_of_fraction(above: Fragment, below: Fragment, beside: list[Fragment]) -> Fragment | None:
    """The text in which the two stand, if one is centred over the other and that text's baseline lies between them."""
    size, is_short = above.size, max(len(above.text), len(below.text)) < 12
    if not is_short or abs(above.left + above.right - below.left - below.right) > 0.3 * size:
        return None
    for line in beside:
        is_between = above.baseline + 0.2 * size < line.baseline < below.baseline - 0.2 * size
        # A letter that they touch has both a power and an index.
        is_base = line.text[-1].isalpha() and -0.3 * size < above.left - line.right < 0.1 * size
        if is_base:
            return None
        if is_between and below.baseline - above.baseline < 1.9 * size and line.gap(above) < 1.5 * line.size:
            return line
    return None


PDF = DocumentFormat("PDF", (".pdf",), _read, lambda content: content.startswith(b"%PDF"), MAX_UNPACKED_BYTES)
