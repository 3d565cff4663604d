"""An answer or a passage as text for a terminal."""

import re
import sys
from typing import Any

from bidaf_plugin.app.output import printable
from bidaf_plugin.documents.citation import PLACE_KEYS
from bidaf_plugin.retrieval.indexed_files import STALENESS


def shown_answer(answer: dict[str, Any]) -> str:
    """The answer, its context with the answer marked, and its place."""
    text = printable(" ".join(answer["answer"].split()))
    on, off = ("\033[1m", "\033[0m") if sys.stdout.isatty() else ("", "")
    lines = [f"{'Evidence: ' if answer.get('evidence') else ''}{on}{text}{off}"]
    if (context := answer["context"]) and " ".join(context.split()) != " ".join(answer["answer"].split()):
        start, end = answer["context_offset"]
        before, inside, after = map(_printable_lines, (context[:start], context[start:end], context[end:]))
        lines.append(_indented(f"{before}{on or '[['}{inside}{off or ']]'}{after}"))
    return "\n".join([*lines, f"  {shown_place(answer)}"])


def shown_passage(text: str, cited: dict[str, Any]) -> str:
    """The text, and below it its place."""
    return f"{_indented(_printable_lines(text))}\n  {shown_place(cited)}"


def shown_place(cited: dict[str, Any]) -> str:
    """The file, the line or page, the score and the heading, as far as `cited` has them."""
    parts = [cited["file"]] if "file" in cited else []
    parts += [f"{unit} {cited[unit]}" for unit in PLACE_KEYS if unit in cited]
    parts += [f"score {cited['score']:.2f}"] if cited.get("answer") != "" else []
    parts += [f'under "{cited["heading"]}"'] if cited.get("heading") not in (None, cited.get("sheet")) else []
    stale = f" (the file {STALENESS[cited['stale']]})" if "stale" in cited else ""
    return printable(", ".join(parts) + stale)


def _printable_lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs(4)) for line in re.split(r"\r\n?|\n", text))


def _indented(text: str) -> str:
    """With a bar, so that no line of a document can pass for a citation."""
    return "\n".join(f"  | {line}" for line in text.split("\n") if line.strip())
