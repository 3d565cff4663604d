"""Reads the documents in a user's files and folders."""

import os
from collections.abc import Collection, Iterable, Iterator

from bidaf_plugin.documents.document import Document, Warn
from bidaf_plugin.documents.formats import format_by_content, format_by_name, not_a_document, other_kind
from bidaf_plugin.documents.plain_text import PLAIN_TEXT
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import read_bytes, walk
from bidaf_plugin.limits import MAX_PASSAGE_CHARACTERS, check_limit
from bidaf_plugin.text.tokens import is_blank

NO_DOCUMENT = "there is no document to read"


def read_documents(paths: Iterable[str], warn: Warn) -> Iterator[Document]:
    """Each file once. A file that cannot be read is named to `warn`, and the rest go on."""
    characters = 0
    for name, document in readable_documents(distinct_files(paths, warn), warn):
        characters += len(document.text)
        check_limit(f"up to {name} the documents have", characters, "characters", MAX_PASSAGE_CHARACTERS)
        yield document


def readable_documents(names: Iterable[str], warn: Warn) -> Iterator[tuple[str, Document]]:
    """Each file's name and document. `warn` is told of those that are skipped."""
    for name in names:
        try:
            yield name, read_document(name, warn)
        except InputError as error:
            warn(f"skipped {error}")


def distinct_files(paths: Iterable[str], warn: Warn, ignored: Collection[str] = ()) -> Iterator[str]:
    """The files of all the paths, each under its first name. `ignored` are real paths."""
    seen = set(ignored)
    for path in paths:
        for name in document_files(path, warn, ignored):
            if (real := os.path.realpath(name)) not in seen:
                seen.add(real)
                yield name


def document_files(path: str, warn: Warn, ignored: Collection[str] = ()) -> Iterator[str]:
    """`path` itself, or the documents below it if it is a folder. There is no warning for `ignored` real paths."""
    if not os.path.isdir(path):
        yield path
        return
    for name in walk(path, lambda error: warn(f"skipped {error.filename}: {error.strerror}")):
        if format_by_name(name) and os.path.isfile(name):
            yield name
        elif os.path.isdir(name):
            warn(f"skipped {name}: a link to a folder is read only if you name it")
        elif os.path.realpath(name) not in ignored:
            warn(f"skipped {not_a_document(name, other_kind(name))}")


def read_document(name: str, warn: Warn) -> Document:
    """One file. Raises InputError if it cannot be read or has no text."""
    if not os.path.exists(name):
        raise InputError(f"{name}: no such file")
    return parse_document(name, read_bytes(name, (format_by_name(name) or PLAIN_TEXT).max_bytes), warn)


def parse_document(name: str, content: bytes, warn: Warn) -> Document:
    """As `read_document`, for a file's content."""
    document = format_by_content(content, name).read(name, content, warn)
    if is_blank(document.text):
        raise InputError(f"{name}: holds no text")
    return document
