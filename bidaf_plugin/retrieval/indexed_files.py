"""The files that an index has read, and whether they have changed since."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from bidaf_plugin.documents.collection import document_files
from bidaf_plugin.documents.formats import READER_VERSION
from bidaf_plugin.errors import InputError
from bidaf_plugin.retrieval.database import decoding
from bidaf_plugin.retrieval.entries import renew_chunks
from bidaf_plugin.retrieval.passages import Staleness
from bidaf_plugin.retrieval.roots import Roots, absolute, load_roots, with_parents

_SPELLINGS = (absolute, os.path.realpath)
STALENESS = {"changed": "has changed", "missing": "is missing"}


class IndexedFile(NamedTuple):
    """A row of the table `files`. `path` is where the file is now, and `reader` says how it was read."""

    id: int
    path: str
    stamp: str
    digest: str
    reader: str
    warnings: list[str]
    has_document: bool

    def staleness(self) -> Staleness | None:
        """None if the file still has the content that was indexed."""
        if not self.stamp or (now := stamp(self.path)) == self.stamp:
            return None
        return "missing" if not now else "changed" if digest(self.path) != self.digest else None


def reader_mark(encoding: str | None) -> str:
    """It changes whenever the same bytes could give another text."""
    return f"{READER_VERSION} {encoding or ''}".strip()


def indexed_files(connection: sqlite3.Connection, sources: Roots, file: int | None = None) -> list[IndexedFile]:
    """All of them, or the one with that id."""
    condition, values = ("", ()) if file is None else ("WHERE id = ?", (file,))
    columns = "id, name, stamp, digest, warnings, id IN (SELECT file FROM documents)"
    found = []
    with decoding("the list of its files"):
        for id_, name, its_stamp, mark, warnings, has_document in connection.execute(
            f"SELECT {columns} FROM files {condition}", values
        ):
            its_digest, _, reader = mark.partition(" ")
            path, messages = sources.located(os.fsdecode(name)), list(map(str, json.loads(warnings)))
            found.append(IndexedFile(id_, path, its_stamp, its_digest, reader, messages, bool(has_document)))
    return found


def rechunk(connection: sqlite3.Connection, index_folder: str) -> bool:
    """`renew_chunks` for every document."""
    roots = load_roots(connection, index_folder)
    files = (file for file in indexed_files(connection, roots) if file.has_document)
    return renew_chunks(connection, {file.id: roots.words_of(file.path) for file in files})


def files_within(files: Sequence[IndexedFile], roots: Roots, within: str) -> list[IndexedFile]:
    """The documents in that folder or file. It is a path from the current folder, from a source, or from its parent."""
    bases = (os.curdir, *roots.by_path, *map(os.path.dirname, roots.by_path))
    for base_group in (bases[:1], bases[1:]):
        paths = {way(os.path.join(base, os.path.expanduser(within))) for base in base_group for way in _SPELLINGS}
        if found := [
            file for file in files if file.has_document and paths.intersection(with_parents(os.path.abspath(file.path)))
        ]:
            return found
    names = ", ".join(each.name for each in list(roots.by_path.values())[:5])
    raise InputError(f"the index has no document within {within}" + (f"; its sources are {names}" if names else ""))


def differences(sources: Roots, files: Sequence[IndexedFile]) -> Iterator[str]:
    """A phrase for each file that is new, changed or missing, or was read by an earlier release."""
    known = {file.path for file in files}
    for file in files:
        if staleness := file.staleness():
            yield f"{sources.name_of(file.path)} {STALENESS[staleness]}"
        elif file.digest and file.reader.partition(" ")[0] != str(READER_VERSION):
            yield f"{sources.name_of(file.path)} was read by an earlier release"
    for folder in filter(os.path.isdir, sources.by_path):
        for path in document_files(folder, lambda _: None, sources.selection):
            if path not in known and not os.path.islink(path):
                yield f"{sources.name_of(path)} is new"


def stamp(name: str) -> str:
    """It changes whenever the content does, even if a program restores the time of modification. Empty for no file."""
    try:
        status = os.stat(name)
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def digest(name: str) -> str:
    """The content's SHA-256. Empty if it cannot be read, or could be read only once."""
    if not os.path.isfile(name):
        return ""
    content = hashlib.sha256()
    try:
        with open(name, "rb") as file:
            for block in iter(partial(file.read, 1 << 20), b""):
                content.update(block)
    except OSError:
        return ""
    return content.hexdigest()
