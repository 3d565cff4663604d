"""Characters and line breaks as a person reads them, whatever the file's format."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from bidaf_plugin.text.tokens import UNSPACED

# Stands where two texts touch on the page and yet are apart. It becomes a space between digits, and else nothing.
SOFT_GAP = "\u2063"
_INVISIBLE = f"\u00ad\u200b\u2060\ufeff{SOFT_GAP}"
# Unicode has no decomposition for these radicals, which stand for whole characters in text from PDFs.
_RADICALS = dict(
    zip(
        "⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲⻳",
        "民虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀龟",
        strict=True,
    )
)
# Invisible characters, radicals, compatibility ideographs, ligatures, and a letter with separate accents.
LOOKALIKE = re.compile(f"[{_INVISIBLE}\u2e80-\u2fd5\uf900-\ufaff\ufb00-\ufb06]|[^\\W\\d_][\u0300-\u036f]{{1,8}}")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_BREAK_IN_CHINESE = re.compile(f"(?<=[{UNSPACED}])[ \t]*\n[ \t]*(?=[{UNSPACED}“‘])")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_DIGIT = "0-9⁰¹²³⁴-⁹₀-₉¼-¾"
_GAP_IN_DIGITS = re.compile(f"(?<=[{_DIGIT}]){SOFT_GAP}+(?=[{_DIGIT}])")
_NOTE_AFTER_YEAR = re.compile(r"(?<=\b(?:1[1-9]|20)\d\d)[⁰¹²³⁴-⁹]+(?:,[⁰¹²³⁴-⁹]+)*")
_PREFIXES = frozenset("cross half ill non self well twenty thirty forty fifty sixty seventy eighty ninety".split())

BULLETS = "•◦▪▫‣⁃●○■□·∙\uf0a7\uf0b7"
# What starts a list item in a format that has no markup for lists.
LIST_MARKER = re.compile(
    rf"[{BULLETS}][ \t]*|(?:[-*+–]|\(?(?:\d{{1,3}}|[a-z])[.)])[ \t]+"
    r"|\d{1,3}、|（\d{1,3}）|\d{1,2}\.(?=[一-鿿])"
)
# The start of a line such as "Date of birth: 2 May".
LABEL = re.compile(r"[A-Z][\w'’/ -]{0,30}:[ \t]+\S|[一-鿿]{1,8}：\S")


def usual_form(lookalike: str) -> str:
    """The characters that a person would type for a match of `LOOKALIKE`."""
    return "" if lookalike in _INVISIBLE else _RADICALS.get(lookalike) or unicodedata.normalize("NFKC", lookalike)


def normalize(text: str) -> str:
    """`text` with the usual form of each lookalike. Unlike NFKC, it keeps ², ½ and Chinese punctuation."""
    if text.isascii():
        return text
    return LOOKALIKE.sub(lambda match: usual_form(match.group()), _GAP_IN_DIGITS.sub(" ", text))


def flowed(text: str) -> str:
    """`text` normalised, on one line. White space becomes one space, and a line break inside Chinese nothing.

    A year has no power, so digits that are raised after one are a note's mark, and go into brackets.
    """
    if not text.isascii():
        text = _BREAK_IN_CHINESE.sub("", normalize(text))
        text = _NOTE_AFTER_YEAR.sub(lambda mark: f" [{unicodedata.normalize('NFKC', mark[0])}]", text)
    return " ".join(text.split())


def is_unspaced(character: str) -> bool:
    """Whether the character is of a script without spaces between words, such as Chinese."""
    return _UNSPACED.match(character) is not None


class Hyphenation:
    """Tells a word that was split at a line's end from a compound, by the words of the same document."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = texts

    @cached_property
    def _words(self) -> set[str]:
        return {word for text in self._texts for word in _WORD.findall(text.lower())}

    def joint(self, before: str, after: str) -> str:
        """What replaces the hyphen and the line break between two runs of letters."""
        if after in ("and", "or"):  # As in "first- and second-hand".
            return "- "
        first, second = before.lower(), after.lower()
        if not (after.islower() or (before + after).isupper()) or f"{first}-{second}" in self._words:
            return "-"
        return "-" if (first in _PREFIXES or len(first) == 1) and first + second not in self._words else ""

    def join(self, line: str, following: str) -> str:
        """`line`, ending so that the `following` line can be appended."""
        if line.endswith("-") and (before := re.search(r"[^\W\d_]+(?=-$)", line[-40:])):
            after = re.match(r"[^\W\d_]+", following)
            return line[:-1] + (self.joint(before.group(), after.group()) if after else "-")
        closed_up = line[-1] in "-–—/" and line[-2:-1].strip()
        return line if closed_up or is_unspaced(line[-1]) or is_unspaced(following[0]) else line + " "
