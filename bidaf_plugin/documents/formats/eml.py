"""E-mail: its subject, who wrote to whom and when, its body, and its attachments."""

import email
import email.policy
import re
from collections.abc import Iterator
from typing import Any

from bidaf_plugin.documents.builder import DocumentBuilder
from bidaf_plugin.documents.characters import flowed
from bidaf_plugin.documents.document import Document, DocumentFormat, File
from bidaf_plugin.documents.formats.html import HTML, declared_text
from bidaf_plugin.documents.formats.plain_text import PLAIN_TEXT
from bidaf_plugin.errors import InputError

_SHOWN = ("From", "To", "Cc", "Date")
_MAX_ATTACHMENTS = 100


def _read(file: File) -> Document:
    content = file.content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\0" in content[:4]:  # Saved from an editor as UTF-16.
        content = file.text().encode()
    # Python's parser fails on an old Mac's line ends, and on the padding that a mail server may add to a line.
    content = re.sub(
        rb"(?mi)(^|=|^Content-Transfer-Encoding: *\S+)[ \t]+(?=\r?$)",
        rb"\1",
        content if b"\n" in content else content.replace(b"\r", b"\n"),
    )
    builder, message = DocumentBuilder(file.name), email.message_from_bytes(content, policy=email.policy.default)
    if not any(message[each] for each in ("Subject", "Content-Type", *_SHOWN)):
        raise ValueError("it does not start with headers")
    _add_message(message, file, builder, 1)
    return builder.build()


def _add_message(message: Any, file: File, builder: DocumentBuilder, level: int) -> None:
    from bidaf_plugin.documents.formats import format_by_name, parse  # They list this format too.

    builder.add_heading(flowed(str(message["Subject"] or "")), level)
    for name in (each for each in _SHOWN if message[each]):
        builder.add(flowed(f"{name}: {message[name]}"))
    for number, part in enumerate(_shown_parts(message)):
        kind, name = part.get_content_type(), part.get_filename()
        inner = file._replace(
            name=f"{file.name}, {name}" if name else file.name, content=part.get_payload(decode=True) or b""
        )
        if part.defects:
            file.warn(f"{inner.name}: a part is damaged or cut short ({type(part.defects[0]).__name__})")
        if kind == "message/rfc822":
            _add_message(part.get_content(), file, builder, level + 1)
        elif not name and kind in ("text/plain", "text/html"):
            text = declared_text(inner, part.get_content_charset())
            builder.append(
                (HTML if kind == "text/html" else PLAIN_TEXT).read(File(file.name, text.encode(), file.warn))
            )
        elif name and format_by_name(name) and number <= _MAX_ATTACHMENTS:
            try:
                attached = parse(inner)
            except InputError as error:
                file.warn(f"skipped {error}")
                continue
            builder.add_heading(flowed(name), level + 1)
            builder.append(attached)
        elif part.get_content_disposition() == "attachment":
            file.warn(f"{file.name}: its attachment {name or kind} is not read")


def _shown_parts(part: Any) -> Iterator[Any]:
    """Of alternatives, the one that a mail program shows."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    parts = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":
        parts = [each for each in parts if each.is_multipart() or each.get_content_subtype() in ("plain", "html")][-1:]
    for each in parts:
        yield from _shown_parts(each)


EML = DocumentFormat("e-mail", (".eml",), _read)
