"""Erases from a document's copy of its file what a reader does not see, so that an index does not keep it."""

import re
from dataclasses import replace

from bidaf_plugin.documents.document import Document
from bidaf_plugin.documents.source_spans import letters_of

_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<tag>script|style)\b[^<>]*>(?:(?!</?(?P=tag)).)*</(?P=tag)>|<[a-zA-Z][\w-]*\s[^<>]*>"
    r"|\]\([^()\n]*\)|\n\[[^\]\n^]+\]: [^\n]*",
    re.DOTALL,
)
_WORD = re.compile(r"&#?\w{1,32};|[^\W_]+")
_TAG_OR_WORD = re.compile(rf"(</?[a-z\d]{{1,10}}>|{_WORD.pattern})")
_NOT_A_LINE_END = re.compile(r"[^\r\n]+")
# Looking for a part of a word takes a pass over the text. Past this many characters, the rest are erased unchecked.
_MOST_SEARCHED = 200_000_000


def without_unseen_text(document: Document) -> Document:
    """Its `source` loses comments, scripts, attributes, link targets and every word that its text lacks.

    Offsets and lines stay, so citations do not change.
    """
    if document.source is None or document.shifts:  # Plain text shows everything.
        return document
    text = document.text
    shown = {"".join(each.group().split()) for each in _MARKUP.finditer(text)}  # As code.

    def unless_shown(match: re.Match[str]) -> str:
        markup = match.group()
        if markup.startswith("<!--") and not markup.endswith("-->"):
            return markup  # It may be code. If not, its words go below.
        return (
            markup
            if shown and "".join(markup.split()) in shown
            else _NOT_A_LINE_END.sub(lambda run: " " * len(run[0]), markup)
        )

    source = _MARKUP.sub(unless_shown, document.source)
    unseen = {word for word in _words(source) - _words(text) if word[0] != "&"}
    # Markup, an entity or a line break in Chinese can split a word, and a ligature or a raised digit change it.
    letters = letters_of(text) if unseen else ""
    doubtful = sorted(unseen, key=lambda word: (word.isascii(), len(word), word))[: _MOST_SEARCHED // len(text or " ")]
    unseen -= {word for word in doubtful if letters_of(word) in letters}
    if unseen:
        parts = _TAG_OR_WORD.split(source)
        source = "".join([" " * len(part) if part in unseen else part for part in parts])
    return replace(document, source=source)


def _words(text: str) -> set[str]:
    return {*_WORD.findall(" ".join({*text.split()}))}  # Most words come again and again.
