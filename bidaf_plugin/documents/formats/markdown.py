"""Markdown: CommonMark with GitHub's extensions, rendered to HTML and read as that."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from itertools import pairwise
from typing import Any

from bidaf_plugin.documents.builder import DocumentBuilder
from bidaf_plugin.documents.characters import flowed
from bidaf_plugin.documents.document import LINE_END, Document, DocumentFormat, File
from bidaf_plugin.documents.markup.reader import read_html
from bidaf_plugin.errors import InputError
from bidaf_plugin.limits import check_limit

# Lines, cells and signs of markup. The parser takes up to 1 kB for each.
MAX_MARKS = 1_000_000
MAX_MISSING_CELLS = 500_000

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?=[\w-]+ *[:=])((?:.*\n){1,200}?)\1 *$", re.MULTILINE)
_TITLE = re.compile(r"^title *[:=] *[\"']?([^\s>|].*)", re.MULTILINE)
# The tags, attributes and admonition fences of static site generators, which the published page does not show.
_SITE_MARKUP = re.compile(
    r"\{%[^{}]{0,300}%\}|\{\{[<%][^{}]{0,300}[>%]\}\}|\{: ?[.#\w][^{}]{0,300}\}|\{#[\w-]+\}|^(?::::+|!!! ) ?\w*",
    re.MULTILINE,
)
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*)((?:\s[^<>]*)?)>")
_NEEDS_NO_END = frozenset("br hr wbr p li dd dt tr td th thead tbody tfoot col html head body".split())
# These would pair up as strike-through or emphasis, and join two numbers: 3~5, 2*3, 2**8.
_NOT_MARKUP = re.compile(
    r"[~*](?:(?<=\d.)[~*]*(?=\d)|(?<=~)(?<![~\\].)(?!~)|(?<=[A-Za-z]\*)(?=\d)|(?<=\d\*)(?=[A-Za-z]))"
)
_PROTECTED = str.maketrans("~*", "\ufdd0\ufdd1")
_DEEP_NESTING = re.compile(r"^[ \t]*(?:>[ \t]*|(?:[-*+]|\d+[.)])[ \t]+){1000}", re.MULTILINE)
_WIDE_TABLE_RULE = re.compile(r"(?:\|[ \t:]*-[-: \t]*){8}")
# A heading, a link, bold type, a table's rule, a code fence and a comment.
_SIGNS = (rb"^#{1,6} \S", rb"\]\([^()\s]+\)", rb"\*\*\w[^*\n]*\*\*", rb"^[|: -]{0,9}-\s?:?\|", rb"^```", rb"<!--")


class _Lines:
    """The line in the Markdown of each element of its HTML, asked for in the order of the text."""

    def __init__(self, markdown: str, html: str) -> None:
        self._markdown, self._html = markdown, html
        self._latest = 1

    def __call__(self, element: Any) -> int:
        if position := element.get("data-sourcepos"):
            self._latest = max(1, int(position.partition(":")[0][:9]) if position[0].isdecimal() else 1)
        elif 0 < (element.sourceline or 0) <= len(self._html_lines):
            # HTML that the file itself holds has no position, but its lines are copied unchanged.
            numbers = self._numbers.get(self._html_lines[element.sourceline - 1].strip(), [])
            if (index := bisect_left(numbers, self._latest)) < len(numbers):
                self._latest = numbers[index]
        return self._latest

    @cached_property
    def _html_lines(self) -> list[str]:
        return self._html.split("\n")

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, line in enumerate(self._markdown.split("\n"), 1):
            if "<" in line:
                numbers[line.strip()].append(number)
        return numbers


def _check_cost(markdown: str, name: str) -> None:
    """The parser takes quadratic time on deep nesting, and memory for each cell that it adds to a short row."""
    if _DEEP_NESTING.search(markdown):
        raise InputError(f"{name}: its elements are nested too deeply")
    marks = sum(map(markdown.count, "\n|*[<")) + sum(map(markdown.count, "`_")) // 2
    check_limit(f"{name}: has", marks, "lines, cells and signs of markup", MAX_MARKS)
    missing = end = 0
    for rule in _WIDE_TABLE_RULE.finditer(markdown):
        if rule.start() >= end:
            end = markdown.find("\n\n", rule.end()) % (len(markdown) + 1)
            lines = markdown[rule.start() : end].split("\n")
            widths = [line.count("|") for line in lines]
            missing += max(widths) * len(widths) - sum(widths)
    check_limit(f"{name}: the rows of its tables lack", missing, "cells", MAX_MISSING_CELLS)


def _render(markdown: str) -> str:
    import comrak  # Text files do without it.

    extensions, options = comrak.ExtensionOptions(), comrak.RenderOptions()
    extensions.table = extensions.strikethrough = extensions.tasklist = extensions.footnotes = extensions.alerts = True
    if hasattr(extensions, "cjk_friendly_emphasis"):  # comrak 0.0.12, the newest with wheels for Windows, lacks it.
        extensions.cjk_friendly_emphasis = True
    options.sourcepos = options.unsafe_ = True  # "Unsafe" keeps the file's own HTML, which is only read here.
    protected = _NOT_MARKUP.sub(lambda found: found[0].translate(_PROTECTED), markdown)
    html = comrak.render_markdown(protected, extensions, render_options=options)
    html = html.replace("\ufdd0", "~").replace("\ufdd1", "*")
    return _with_placeholders(html) if "<" in markdown else html


def _with_placeholders(html: str) -> str:
    """A bare tag that is never closed, such as <name> or <select>, is a placeholder, and so is text."""
    unclosed: dict[str, list[re.Match[str]]] = defaultdict(list)
    for tag in _TAG.finditer(html):
        if tag[1]:
            del unclosed[tag[2].lower()][-1:]
        elif tag[2].lower() not in _NEEDS_NO_END and not tag[3].endswith("/"):
            unclosed[tag[2].lower()].append(tag)
    starts = sorted(tag.start() for tags in unclosed.values() for tag in tags if "=" not in tag[3])
    return "&lt;".join(html[start + 1 : end] for start, end in pairwise([-1, *starts, len(html)]))


def _without_site_markup(text: str) -> str:
    return _SITE_MARKUP.sub("", text) if "{" in text or ":::" in text or "!!!" in text else text


def _read(file: File) -> Document:
    source, builder = file.text(), DocumentBuilder(file.name)
    read_markdown(source, builder)
    return builder.build(source)


def read_markdown(source: str, builder: DocumentBuilder, has_lines: bool = True) -> None:
    """Adds its blocks to the builder. `has_lines` if it is the whole file."""
    markdown = LINE_END.sub("\n", source) if "\r" in source else source
    if front_matter := _FRONT_MATTER.match(markdown):
        if title := _TITLE.search(front_matter.group()):
            line = 1 + markdown.count("\n", 0, title.start())
            builder.add_heading(flowed(title.group(1)).rstrip("\"'"), 1, line)
        markdown = "\n" * front_matter.group().count("\n") + markdown[front_matter.end() :]
    _check_cost(markdown, builder.name)
    html = _render(markdown.encode(errors="replace").decode())
    read_html(html, builder, _Lines(markdown, html) if has_lines else lambda _: None, clean=_without_site_markup)


def _recognises(content: bytes) -> bool:
    """One sign alone also occurs in plain text."""
    start = content[:20_000].lower()
    is_page = b"<html" in start[:1000] or b"<!doctype" in start[:1000]
    return not is_page and sum(bool(re.search(sign, start, re.MULTILINE)) for sign in _SIGNS) > 1


MARKDOWN = DocumentFormat("Markdown", (".md", ".markdown", ".mdx"), _read, _recognises)
