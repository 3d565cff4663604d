"""Jupyter notebooks: each cell's Markdown or code, and the outputs that are text."""

import re
from typing import Any

from bidaf_plugin.documents.builder import DocumentBuilder
from bidaf_plugin.documents.characters import normalize
from bidaf_plugin.documents.document import Document, DocumentFormat, File
from bidaf_plugin.documents.formats.markdown import read_markdown
from bidaf_plugin.documents.markup.reader import read_html
from bidaf_plugin.files.reading import parse_json

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def _read(file: File) -> Document:
    builder = DocumentBuilder(file.name, unit="cell")
    for builder.page, cell in enumerate(parse_json(file.text(), file.name)["cells"], 1):
        _add({"text/markdown" if cell["cell_type"] == "markdown" else "text/plain": cell["source"]}, builder)
        for output in cell.get("outputs", ()):
            error = f"{output['ename']}: {output['evalue']}" if output["output_type"] == "error" else ""
            _add(output.get("data") or {"text/plain": output.get("text", error)}, builder)
    return builder.build()


def _add(forms: dict[str, Any], builder: DocumentBuilder) -> None:
    """The richest form that is text. A picture's plain form is only its size."""
    if "text/html" in forms:
        read_html("".join(forms["text/html"]), builder)
    elif "text/markdown" in forms:
        read_markdown("".join(forms["text/markdown"]), builder, has_lines=False)
    elif not any(kind.startswith("image/") for kind in forms):
        builder.add(normalize(_COLOUR.sub("", "".join(forms.get("text/plain", "")))).strip(), "code")


NOTEBOOK = DocumentFormat("notebook", (".ipynb",), _read)
