"""Reads the documents in a user's files and folders."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import unquote

from bidaf_plugin.documents.document import Document, File, Warn
from bidaf_plugin.documents.formats import format_by_name, is_document, not_a_document, other_kind, parse
from bidaf_plugin.documents.formats.plain_text import PLAIN_TEXT
from bidaf_plugin.documents.selection import USUAL, Selection, is_within
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import read_bytes, walk
from bidaf_plugin.limits import MAX_PASSAGE_CHARACTERS, check_limit
from bidaf_plugin.text.tokens import is_blank

NO_DOCUMENT = "there is no document to read"
_MAX_STYLE_SHEET_BYTES = 3_000_000


def read_documents(paths: Iterable[str], warn: Warn, selection: Selection = USUAL) -> Iterator[Document]:
    """Each file once. A file that cannot be read is named to `warn`, and the rest go on."""
    characters, names = 0, (name for name, _ in distinct_files(paths, warn, selection))
    for name, document in readable_documents(names, warn, selection.encoding):
        check_total(name, characters := characters + len(document.text))
        yield document


def readable_documents(names: Iterable[str], warn: Warn, encoding: str | None = None) -> Iterator[tuple[str, Document]]:
    """Each file's name and document. `warn` is told of those that are skipped."""
    for name in names:
        try:
            yield name, read_document(name, warn, encoding)
        except InputError as error:
            warn(f"skipped {error}")


def check_total(name: str, characters: int) -> None:
    """For documents that are all kept in memory, up to the one of that name."""
    check_limit(f"up to {name} the documents have", characters, "characters", MAX_PASSAGE_CHARACTERS)


def distinct_files(paths: Iterable[str], warn: Warn, selection: Selection = USUAL) -> Iterator[tuple[str, str]]:
    """The files of all the paths, each under its first name, with the path that it was found in."""
    seen = set()
    for path in paths:
        for name in document_files(path, warn, selection):
            if (real := os.path.realpath(name)) not in seen:
                seen.add(real)
                yield name, path


def document_files(
    path: str,
    skip: Warn,
    selection: Selection = USUAL,
    is_ignored: Callable[[str], bool] = lambda _: False,
    on_error: Callable[[OSError], None] | None = None,
) -> Iterator[str]:
    """`path` itself, or the documents below it if it is a folder.

    `skip` gets a message for every other file, unless it is hidden, excluded or `is_ignored`. It also gets one for a
    folder that cannot be read, unless there is `on_error`.
    """

    def is_left_out(name: str) -> bool:
        return selection.excludes(name, path) or is_ignored(name)

    if is_left_out(path):
        return
    if not os.path.isdir(path):
        yield path
        return
    top = os.path.realpath(path)
    for name in walk(
        path, on_error or (lambda error: skip(f"skipped {error.filename}: {error.strerror}")), is_left_out
    ):
        real = os.path.realpath(name) if os.path.islink(name) else None
        if os.path.isdir(name):
            skip(f"skipped {name}: a link to a folder is read only if you name it")
        elif real and not is_within(real, top):
            skip(f"skipped {name}: a link that leads out of the folder is read only if you name it")
        elif real and (selection.excludes(real, top) or f"{os.sep}." in real[len(top) :]):
            skip(f"skipped {name}: a link to a hidden or excluded file is read only if you name it")
        elif (is_document(name) or selection.includes(name, path)) and os.path.isfile(name):
            yield name
        else:
            skip(f"skipped {not_a_document(name, other_kind(name))}")


def read_document(name: str, warn: Warn, encoding: str | None = None) -> Document:
    """One file. Raises InputError if it cannot be read or has no text."""
    if not os.path.exists(name):
        raise InputError(f"{name}: no such file")
    content = read_bytes(name, (format_by_name(name) or PLAIN_TEXT).max_bytes)
    return _with_text(File(name, content, warn, encoding, partial(_style_sheet, os.path.dirname(name))))


def parse_document(name: str, content: bytes, warn: Warn, encoding: str | None = None) -> Document:
    """As `read_document`, for a file's content. Nothing is read from the disk."""
    return _with_text(File(name, content, warn, encoding))


def _style_sheet(folder: str, link: str) -> bytes | None:
    """One that a page links by a relative path, as a saved page does."""
    path = unquote(re.split("[?#]", link)[0])
    if re.match(r"[/\\]|\w+:", path) or not path.lower().endswith(".css"):
        return None
    with suppress(InputError):
        return read_bytes(name, _MAX_STYLE_SHEET_BYTES) if os.path.isfile(name := os.path.join(folder, path)) else None
    return None


def _with_text(file: File) -> Document:
    document = parse(file)
    if is_blank(document.text):
        raise InputError(f"{file.name}: holds no text")
    return document
