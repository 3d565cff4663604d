"""HTML, as a browser shows it without running its scripts."""

import re
from contextlib import suppress

from bidaf_plugin.documents.builder import DocumentBuilder
from bidaf_plugin.documents.document import Document, DocumentFormat, File
from bidaf_plugin.documents.markup.reader import read_html
from bidaf_plugin.errors import InputError

_START = re.compile(
    rb"(?:\s|<\?xml[^>]*>|<!--(?:[^-]|-(?!->))*-->)*<(?:!doctype\s+html|html|head|body|meta|title|h1|div|p|table)[\s>]",
    re.IGNORECASE,
)
_CHARSET = re.compile(rb"(?:<meta[^>]*charset|<\?xml[^>]*encoding)\s*=\s*[\"']?\s*([\w:.-]+)", re.IGNORECASE)


def declared_text(file: File, label: str | None = None) -> str:
    """The file in the encoding that `label` or its own markup names, by the WHATWG's labels.

    Valid UTF-8 comes first, since a file that was saved again often keeps its old declaration.
    """
    import webencodings  # Text files do without it.

    found = _CHARSET.search(file.content[:4096])
    declared = webencodings.lookup(label or (found[1].decode() if found else ""))
    if declared is None or declared.name.startswith("utf-"):
        return file.text()
    if declared.name != "iso-2022-jp":  # It looks like ASCII.
        with suppress(InputError):
            return file._replace(encoding=None).text()
    # The standard reads GBK as its superset.
    return str(webencodings.decode(file.content, "gb18030" if declared.name == "gbk" else declared)[0])


def _read(file: File) -> Document:
    source, builder = declared_text(file), DocumentBuilder(file.name)
    read_html(source, builder, lambda element: element.sourceline or 1, file.linked)
    return builder.build(source)


def _recognises(content: bytes) -> bool:
    return _START.match(content[:4096].removeprefix(b"\xef\xbb\xbf")) is not None


HTML = DocumentFormat("HTML", (".html", ".htm", ".xhtml"), _read, _recognises)
