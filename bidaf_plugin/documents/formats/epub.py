"""EPUB books: their chapters in reading order, as HTML."""

from functools import cache, partial

from bidaf_plugin.documents.builder import DocumentBuilder
from bidaf_plugin.documents.document import Document, DocumentFormat, File
from bidaf_plugin.documents.formats.html import declared_text
from bidaf_plugin.documents.markup.reader import read_html
from bidaf_plugin.documents.package import Package, holds
from bidaf_plugin.errors import InputError
from bidaf_plugin.limits import MAX_FILE_BYTES

_ENCRYPTION = "META-INF/encryption.xml"


def _read(file: File) -> Document:
    package, builder = Package(file), DocumentBuilder(file.name)
    listing = package.parse("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    book, style_sheet = package.parse(listing), cache(package.read)
    links = {each.get("id"): each.get("href", "") for each in book.iter("{*}item")}
    ciphers = package.parse(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in package.names else ()
    encrypted = {package.resolve("", each.get("URI", "")) for each in ciphers}

    def linked(chapter: str, link: str) -> bytes | None:
        return style_sheet(part) if (part := package.resolve(chapter, link)) else None

    for link in (links.get(each.get("idref"), "") for each in book.iter("{*}itemref")):
        if (chapter := package.resolve(listing, link)) is None:
            file.warn(f"{file.name}: its chapter {link} is missing")
        elif chapter in encrypted:
            raise InputError(f"{file.name}: the book is protected by DRM")
        else:
            markup = declared_text(file._replace(name=f"{file.name}, {chapter}", content=package.read(chapter)))
            read_html(markup, builder, linked=partial(linked, chapter))
    return builder.build()


EPUB = DocumentFormat(
    "EPUB",
    (".epub",),
    _read,
    lambda content: b"application/epub" in content[:100] and holds(content, b"META-INF/"),
    MAX_FILE_BYTES,
)
