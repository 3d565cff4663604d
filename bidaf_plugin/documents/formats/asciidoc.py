"""AsciiDoc as HTML. Its converters for Python are under the GPL, or lack nested lists and merged cells."""

import re
import string
from collections.abc import Iterator
from html import escape
from itertools import count, takewhile
from typing import Any

from bidaf_plugin.documents.builder import DocumentBuilder
from bidaf_plugin.documents.document import LINE_END, Document, DocumentFormat, File
from bidaf_plugin.documents.markup.reader import in_lists, read_html
from bidaf_plugin.documents.notation import numeral

_ATTRIBUTE = re.compile(r":(!?)([\w-]+)(!?):(?:\s+(.*))?$")
_CONDITION = re.compile(r"(ifn?def|ifeval|endif)::([^\[]*)\[(.*)\]$")
_VERBATIM = re.compile(r"-{4,}$|\.{4,}$|/{4,}$|\+{4,}$|```")
_BREAK = re.compile(r"(?:[=*_]{4,}|--|\+|'''|<<<|\w+::\S*\[.*\])?$")
_ITEM = re.compile(r"\s*(\*{1,5}|-|\.{1,5}|\d{1,4}\.|[a-zA-Z]\.)\s+(?:\[([ x*])\] )?(.*)")
_CELL = re.compile(
    r"(?:(?:^|(?<=\s))(?:(\d{1,3})?(?:\.(\d{1,3}))?\+)?(?:[<^>]?(?:\.[<^>])?)([adehlms])?)?(?<!\\)\|", re.MULTILINE
)
_NUMBERING = ("1", "a", "i", "A", "I")
_BUILT_IN = {"nbsp": " ", "sp": " ", "empty": "", "plus": "+", "deg": "°", "tilde": "~", "caret": "^", "vbar": "|"}
_INLINE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\[\.?line-through\][#*]+[^#*]*[#*]+|\[\[[^\[\]]*\]\]|image:[^\s\[]+\[[^\]]*\]| \+$", ""),
        (r"(?:stem|latexmath|asciimath):\[([^\]]*)\]", r" \1"),
        (r"footnote:[\w-]*\[([^\]]*)\]", r" (\1)"),
        (
            r"(?:link:|xref:|mailto:|https?://|kbd:|btn:|pass:)[^\s\[]*\[([^\]]+?)\^?\]|&lt;&lt;[^,&]*,\s*([^&]*)&gt;&gt;",
            r"\1\2",
        ),
        (r"(?:link:|xref:|(?=https?://))([^\s\[]+)\[\]|&lt;&lt;([\w-]+)&gt;&gt;", r"\1\2"),
        (r"(?<![\w*])(\*\*?)(\S(?:[^*\n]*?\S)?)\1(?![\w*])", r"<b>\2</b>"),
        (r"(?<![\w#])(?:\[\.?[\w-]+\])?(__?|##?|\+{1,3})([^\s_#+](?:[^\n]{0,300}?\S)??)\1(?!\w)", r"\2"),
        (r"\^([\w.+−-]+)\^", r"<sup>\1</sup>"),
        (r"(?<!\d)~([\w.+−-]+)~", r"<sub>\1</sub>"),
        (r"&amp;(#?\w+);", r"&\1;"),
    )
]

_Lines = Iterator[tuple[int, str]]


class _Converter:
    def __init__(self, file: File) -> None:
        self._file, self._attributes = file, dict(_BUILT_IN)
        self._counters: dict[str, Iterator[str]] = {}

    def blocks(self, source: str) -> Iterator[tuple[int, str]]:
        """Each block's depth in a list, and its markup. A paragraph's or an item's tag stays open for further lines."""
        lines, settings, is_open, is_attached = self._included(source), "", False, False
        for number, line in lines:
            at, depth = f" data-line={number}", len(self._counters)
            if _VERBATIM.match(line):
                text = "\n".join(each for _, each in _until(line.rstrip(string.ascii_lowercase), lines))
                self._counters = self._counters if is_attached else {}
                yield len(self._counters), {"/": "", "+": text}.get(line[0], f"<pre{at}>{escape(text)}</pre>")
            elif line.startswith("//"):
                continue
            elif re.fullmatch(r"[|,]={3,}", line):
                self._counters = {}
                yield 0, self._table(_until(line, lines), settings, line[0])
            elif re.fullmatch(r"\[.*\]", line):
                settings, is_open = line, False
                continue
            elif _BREAK.match(line):
                is_open, is_attached = False, line == "+"
                continue
            elif settings == "[comment]":
                _until("", lines)
            elif not is_open and (heading := re.match(r"(={1,6}|#{1,6}) +(.*)", line)):
                self._counters, tag = {}, f"h{len(heading[1])}"
                yield 0, f"<{tag}{at}>{self._inline(heading[2])}</{tag}>"
            elif (item := _ITEM.match(line)) and (depth or not is_open):
                marker, box = self._marker(item[1], settings), {None: "", " ": "☐ "}.get(item[2], "☑ ")
                yield len(self._counters), f'<li{at} data-marker="{marker}">{box}{self._inline(item[3])}\n'
                is_open = True
            elif is_open and not re.search(r"\w::(?: |$)", line):
                yield depth, f"{self._inline(line)}\n"
            else:
                self._counters = self._counters if is_attached else {}
                text = self._inline(re.sub(r"(?<=\S):{2,4}(?= |$)", ":", re.sub(r"^\.(?=[^.\s])", "", line)))
                yield len(self._counters), f"<p{at}>{text}\n"
                is_open = not line.startswith(".")
            is_open &= not (_VERBATIM.match(line) or line.endswith("==="))
            settings, is_attached = settings * line.startswith(".") * (not is_open), False

    def _included(self, source: str) -> _Lines:
        """The lines that conditions leave in, without those that set an attribute."""
        conditions: list[bool] = []
        for number, line in enumerate(map(str.rstrip, LINE_END.split(source)), 1):
            if condition := _CONDITION.match(line):
                are_set = [each in self._attributes for each in re.split("[,+]", condition[2])]
                holds = condition[1] == "ifeval" or (all if "+" in condition[2] else any)(are_set) == (
                    condition[1] == "ifdef"
                )
                if not (condition[3] and condition[2]):
                    conditions = conditions[:-1] if condition[1] == "endif" else [*conditions, holds]
                    continue
                line = condition[3] * holds
            if not all(conditions):
                continue
            if attribute := _ATTRIBUTE.match(line):
                self._attributes[attribute[2]] = self._substituted(attribute[4] or "")[:1000]
                if attribute[1] or attribute[3]:
                    del self._attributes[attribute[2]]
            elif line.startswith("include::"):
                self._file.warn(f"{self._file.name}, line {number}: an included file is read only on its own")
            else:
                yield number, line

    def _marker(self, mark: str, settings: str) -> str:
        """A mark that is new opens a deeper list, and a known one goes back to its list."""
        kind = "1." if mark[0].isdigit() else "a." if mark[0].islower() else "A." if mark[0].isupper() else mark
        start = re.search(r"start=(\d{1,9})", settings)
        named = re.search("(?:lower|upper)(?:alpha|roman)|arabic", settings)
        style = named[0] if named else kind[0] if kind[0].isalnum() else _NUMBERING[len(kind) - 1]
        first = int(start[1]) if start else int(mark[:-1]) if kind == "1." else 1
        self._counters.setdefault(kind, (f"{numeral(number, style)}." for number in count(first)))
        self._counters = dict(list(self._counters.items())[: list(self._counters).index(kind) + 1])
        return next(self._counters[kind]) if kind.endswith(".") else "•"

    def _table(self, lines: list[tuple[int, str]], settings: str, separator: str) -> str:
        cells: list[tuple[int, int, int, str]] = []
        for number, line in (each for each in lines if not each[1].startswith("//")):
            before, *parts = _CELL.split(line if separator == "|" else f"|{line.replace(',', '|')}" * bool(line))
            if cells:
                cells[-1] = (*cells[-1][:3], f"{cells[-1][3]} {before}")
            cells += (
                (number, int(wide or 1), int(high or 1), text)
                for wide, high, _, text in zip(*[iter(parts)] * 4, strict=True)
            )
        columns = sum(wide for number, wide, _, _ in cells if number == cells[0][0])
        if declared := re.search(r'cols="([^"]*)"|cols=([^,\]]*)', settings):
            specifications = re.split("[,;]", declared[1] or declared[2] or "")
            counts = [
                re.match(r"\s*(\d{1,3})(?:\*|$)" if len(specifications) == 1 else r"\s*(\d{1,3})\*", each)
                for each in specifications
            ]
            columns = sum(int(each[1]) if each else 1 for each in counts)
        has_header = "header" in settings or (lines[1:] and lines[0][1] and not lines[1][1])
        markup: list[str] = []
        tag, free, taken = "th" if has_header and "noheader" not in settings else "td", 0, [0]
        for number, wide, high, text in cells:
            if free <= 0:
                taken = [*taken[1:], 0]
                tag, free = "td" if markup else tag, columns - taken[0]
                markup.append(f"<tr data-line={number}>")
            taken = [each + wide * (0 < row < high) for row, each in enumerate(taken + [0] * (high - len(taken)))]
            free -= wide
            markup.append(
                f"<{tag} colspan={wide} rowspan={high}>{self._inline(text.replace(chr(92) + '|', '|').strip())}</{tag}>"
            )
        return f"<table>{''.join(markup)}</table>"

    def _substituted(self, text: str) -> str:
        return re.sub(r"\{([\w-]+)\}", lambda found: self._attributes.get(found[1], found[0]), text)

    def _inline(self, text: str) -> str:
        parts = re.split(r"`\+?([^`]+?)\+?`", escape(self._substituted(text), quote=False))
        text = "\ufdd0".join(parts[::2])
        for pattern, replacement in _INLINE:
            text = pattern.sub(replacement, text)
        code = iter(parts[1::2])
        return re.sub("\ufdd0", lambda _: next(code, ""), text)


def _until(end: str, lines: _Lines) -> list[tuple[int, str]]:
    return list(takewhile(lambda each: each[1] != end, lines))


def _read(file: File) -> Document:
    source, builder = file.text(), DocumentBuilder(file.name)
    read_html(in_lists(_Converter(file).blocks(source)), builder, _line)
    return builder.build(source)


def _line(element: Any) -> int:
    return int(element.xpath("string(ancestor-or-self::*[@data-line][1]/@data-line)") or 1)


ASCIIDOC = DocumentFormat("AsciiDoc", (".adoc", ".asciidoc"), _read)
