"""The document formats, and which of them reads a file."""

import os
import re

from bidaf_plugin.documents.document import Document, DocumentFormat, File
from bidaf_plugin.documents.formats.asciidoc import ASCIIDOC
from bidaf_plugin.documents.formats.csv import CSV
from bidaf_plugin.documents.formats.docx import DOCX
from bidaf_plugin.documents.formats.eml import EML
from bidaf_plugin.documents.formats.epub import EPUB
from bidaf_plugin.documents.formats.html import HTML
from bidaf_plugin.documents.formats.markdown import MARKDOWN
from bidaf_plugin.documents.formats.notebook import NOTEBOOK
from bidaf_plugin.documents.formats.pdf import PDF
from bidaf_plugin.documents.formats.plain_text import PLAIN_TEXT
from bidaf_plugin.documents.formats.pptx import PPTX
from bidaf_plugin.documents.formats.xlsx import XLSX
from bidaf_plugin.errors import InputError

# It goes up whenever a file can give another text than before, so that indexes read their files again.
READER_VERSION = 2
# These are known by their first bytes, whatever their name.
_SIGNED = (PDF, DOCX, XLSX, PPTX, EPUB)
FORMATS = (PLAIN_TEXT, MARKDOWN, HTML, ASCIIDOC, CSV, EML, NOTEBOOK, *_SIGNED)
_USUAL_NAME = re.compile(r"(?:readme|changelog)(?:[._-].*)?|changes|news|license|licence|copying|authors|faq|install")

# Kinds of file that are not read: what each is called, its suffixes, and how it starts.
_OTHER_KINDS = (
    ("a binary Excel workbook", (".xlsb",), rb"PK\x03\x04.*xl/workbook"),
    ("an OpenDocument file", (".odt", ".ods", ".odp"), rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis"),
    ("a zip archive", (".zip",), rb"PK\x03\x04|PK\x05\x06"),
    ("an old or password-protected Word, Excel or PowerPoint file", (".doc", ".xls", ".ppt"), rb"\xd0\xcf\x11\xe0"),
    ("an RTF document", (".rtf",), rb"\{\\rtf"),
    ("a PostScript file", (".ps", ".eps"), rb"%!PS"),
    ("a PNG image", (".png",), rb"\x89PNG"),
    ("a JPEG image", (".jpg", ".jpeg"), rb"\xff\xd8\xff"),
    ("a GIF image", (".gif",), rb"GIF8[79]a.{0,20}\0"),
    ("an image", (".tif", ".tiff", ".webp", ".bmp"), rb"II\*\0|MM\0\*|RIFF.{4}WEBP"),
    ("an audio or video file", (".mp3", ".mp4", ".wav"), rb"ID3[\x02-\x04]|\0.{3}ftyp|RIFF.{4}(?:WAVE|AVI )|OggS\0"),
    ("a compressed archive", (".tgz", ".7z", ".rar"), rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY"),
    # Text has no zero bytes, except in UTF-16 and UTF-32, where they come at regular places.
    ("a binary file", (), rb"(?!\xff\xfe|\xfe\xff|\0\0\xfe\xff|\0*(?:[\t-~](?:\0{3}|\0)){2})[^\0]{0,1000}\0"),
)


def format_by_name(name: str) -> DocumentFormat | None:
    """The format whose suffix the name has, with or without `.gz` after it."""
    return next((each for each in FORMATS if name.lower().removesuffix(".gz").endswith(each.suffixes)), None)


def is_document(name: str) -> bool:
    """Whether a file of that name is read when its folder is. Source code, settings and logs can hold secrets."""
    is_usual = _USUAL_NAME.fullmatch(os.path.basename(name).lower().removesuffix(".gz")) and not other_kind(name)
    return bool(format_by_name(name) or is_usual)


def parse(file: File) -> Document:
    """Raises InputError if it cannot be read."""
    kind = format_by_content(file.content, file.name)
    try:
        return kind.read(file)
    except InputError:
        raise
    except Exception as error:  # A library may raise anything for a damaged file, which must not stop the others.
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
        article = "an" if kind.name[0] in "AEHXe" else "a"
        raise InputError(f"{file.name}: not {article} {kind.name} file that can be read ({cause})") from None


def format_by_content(content: bytes, name: str | None = None) -> DocumentFormat:
    """The format of a file: by its signature, else by its `name` if that is known, else by how its text looks.

    For a file of another kind, the result's `read` raises an InputError that names the kind.
    """
    named = format_by_name(name or "")
    if signed := next((each for each in _SIGNED if each.recognises(content)), None):
        return signed
    for kind, _, start in _OTHER_KINDS:
        # A damaged file gets its own format's message.
        is_vague = kind in ("a zip archive", "a binary file") and named in _SIGNED
        if not is_vague and re.match(start, content, re.DOTALL):
            return _refusal(kind)
    if named:
        return named
    if kind_by_name := other_kind(name or ""):
        return _refusal(kind_by_name)
    # Source code and settings can look like Markdown, but they have a suffix.
    guesses = (
        (HTML, PLAIN_TEXT)
        if os.path.splitext(name or "")[1] and not is_document(name or "")
        else (MARKDOWN, HTML, PLAIN_TEXT)
    )
    return next(each for each in guesses if each.recognises(content))


def other_kind(name: str) -> str | None:
    """What a file of that name is, such as 'an RTF document', if it is of a known kind that is not read."""
    return next((kind for kind, suffixes, _ in _OTHER_KINDS if name.lower().endswith(suffixes)), None)


def not_a_document(name: str, kind: str | None) -> str:
    """The message for a file that is not read."""
    if kind:
        return f"{name}: {kind}, which is not a format that can be read"
    return f"{name}: not a document by its name; to read it as text, name it or use --include"


def _refusal(kind: str) -> DocumentFormat:
    def refuse(file: File) -> Document:
        raise InputError(not_a_document(file.name, kind))

    return DocumentFormat(kind, (), refuse)
