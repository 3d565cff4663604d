"""The files that an index has read, and whether they have changed since."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from bidaf_plugin.documents.collection import document_files
from bidaf_plugin.documents.formats import READER_VERSION
from bidaf_plugin.retrieval.database import decoding
from bidaf_plugin.retrieval.sources import Sources

Staleness = Literal["changed", "missing"]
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


def indexed_files(connection: sqlite3.Connection, sources: Sources, file: int | None = None) -> list[IndexedFile]:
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


def differences(sources: Sources, files: Sequence[IndexedFile]) -> Iterator[str]:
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
