"""Writes files, pages and terminal lines, so that users' text stays text."""

import re
from pathlib import Path
from typing import Any

from bidaf_plugin.files.writing import replacing


def write_text(path: Path, text: str) -> None:
    """Writes UTF-8, whole or not at all."""
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="replace")


def write_page(path: Path, template: str, **values: Any) -> None:
    """Renders one of the reports' templates, with all values escaped."""
    import jinja2  # Slow to import, and answering does without it.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bidaf_plugin.app.reports"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    write_text(path, environment.get_template(template).render(**values))


def printable(text: str) -> str:
    """For a terminal, which would obey control characters and cannot take a lone surrogate."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", text)
