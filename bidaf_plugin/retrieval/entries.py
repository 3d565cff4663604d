"""What an index stores of one document: the document itself, and its chunks for full-text search."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from bidaf_plugin.documents.document import Block, Cell, Document
from bidaf_plugin.retrieval.chunks import chunks
from bidaf_plugin.retrieval.database import decoding
from bidaf_plugin.text.bm25 import Row, insert_rows
from bidaf_plugin.text.terms import acronyms, indexed

# A chunk's row id is its file's id times this, plus its position. So a file's chunks are one range of rows.
ROWS_PER_FILE = 1 << 24


class Entry(NamedTuple):
    """`stamp` and `digest` tell whether the file or its reader has changed. A skipped file has no `content`."""

    name: str
    stamp: str = ""
    digest: str = ""
    warnings: tuple[str, ...] = ()
    content: bytes | None = None
    rows: tuple[Row, ...] = ()


def document_entry(document: Document) -> Entry:
    """Its rows get their `path` when they are inserted."""
    parts = document.text, document.blocks, document.source, document.shifts, document.page_turns, document.unit
    content = json.dumps(parts, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")
    return Entry(document.name, content=zlib.compress(content, 1), rows=_rows(document))


def path_words(path: str, root: str) -> str:
    """What search knows of a file's place: its name, and its folders from `root` on. They often name its topic or year.

    `root` is the folder that was added, or the file itself, and then the folder that holds it counts.
    """
    path, root = os.path.abspath(path), os.path.abspath(root)
    top = os.path.dirname(os.path.dirname(root) if root == path else root)
    name = os.path.splitext(path[len(top) :].removesuffix(".gz"))[0]
    return indexed(" ".join(name.replace(os.sep, " ").replace("_", " ").split()).encode(errors="replace").decode())


def _rows(document: Document) -> tuple[Row, ...]:
    return tuple(Row.of(document.text[start:end], headings, start) for start, end, headings in chunks(document))


@lru_cache(maxsize=8)
def unpack(name: str, content: bytes) -> Document:
    """The document of an entry's `content`."""
    with decoding(f"its copy of {name}"):
        text, blocks, source, shifts, page_turns, *unit = json.loads(zlib.decompress(content))
        blocks = tuple(
            Block(kind, start, end, (*headings,), line, page, (*parents,), marker, (*map(Cell._make, cells),))
            for kind, start, end, headings, line, page, parents, marker, cells in blocks
        )
    return Document(name, text, blocks, source, (*map(tuple, shifts),), (*map(tuple, page_turns),), *unit)


def insert(connection: sqlite3.Connection, entry: Entry, path: str) -> None:
    """Adds a file of a name that the index does not have. `path` is its `path_words`."""
    row = os.fsencode(entry.name), entry.stamp, entry.digest, json.dumps(entry.warnings)
    file = connection.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
    if entry.content:
        connection.execute("INSERT INTO documents VALUES (?, ?)", (file, entry.content))
        _insert_chunks(connection, file, entry.rows, path)


def delete(connection: sqlite3.Connection, file: int) -> None:
    """Removes the file with that id."""
    connection.execute("DELETE FROM files WHERE id = ?", (file,))
    connection.execute("DELETE FROM documents WHERE file = ?", (file,))
    _delete_chunks(connection, file)


def stored_content(connection: sqlite3.Connection, file: int) -> bytes:
    """For `unpack`."""
    with decoding("a document"):
        return connection.execute("SELECT content FROM documents WHERE file = ?", (file,)).fetchone()[0]


def renew_chunks(connection: sqlite3.Connection, paths: Mapping[int, str]) -> bool:
    """Chunks each stored document again whose `path_words` have changed, or that has no chunks. Tells if any had."""
    stored = (connection.execute("SELECT path FROM chunks WHERE rowid = ?", (n * ROWS_PER_FILE,)) for n in paths)
    outdated = [file for file, row in zip(paths, stored, strict=True) if row.fetchone() != (paths[file],)]
    for file in outdated:
        _delete_chunks(connection, file)
        _insert_chunks(connection, file, _rows(unpack(paths[file], stored_content(connection, file))), paths[file])
    return bool(outdated)


def _insert_chunks(connection: sqlite3.Connection, file: int, rows: Iterable[Row], path: str) -> None:
    names = "".join(f" {each}" for each in acronyms(path))
    insert_rows(
        connection, (row._replace(path=path, acronyms=row.acronyms + names) for row in rows), file * ROWS_PER_FILE
    )


def _delete_chunks(connection: sqlite3.Connection, file: int) -> None:
    rows = file * ROWS_PER_FILE, (file + 1) * ROWS_PER_FILE
    for table in ("chunks", "vectors"):
        connection.execute(f"DELETE FROM {table} WHERE rowid >= ? AND rowid < ?", rows)
