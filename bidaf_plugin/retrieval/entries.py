"""What an index stores of one document: the document itself, and its chunks for full-text search."""

import json
import os
import sqlite3
import zlib
from functools import lru_cache
from typing import NamedTuple

from bidaf_plugin.documents.document import Block, Cell, Document
from bidaf_plugin.retrieval.chunks import chunks
from bidaf_plugin.retrieval.database import decoding
from bidaf_plugin.retrieval.terms import indexed

# A chunk's row id is its file's id times this, plus its position. So a file's chunks are one range of rows.
ROWS_PER_FILE = 1 << 24


class Entry(NamedTuple):
    """`stamp` and `digest` tell whether the file or its reader has changed. A skipped file has no `content`."""

    name: str
    stamp: str = ""
    digest: str = ""
    warnings: tuple[str, ...] = ()
    content: bytes | None = None
    chunk_rows: tuple[tuple[str, str, int, int], ...] = ()


def document_entry(document: Document) -> Entry:
    """The file's name counts as the outermost heading, since it often names the topic."""
    text, title = document.text, os.path.basename(document.name).removesuffix(".gz")
    title = os.path.splitext(title)[0].replace("_", " ")
    rows = tuple(
        (indexed("\n".join((title, *headings))), indexed(text[start:end]), start, end)
        for start, end, headings in chunks(document)
    )
    parts = text, document.blocks, document.source, document.shifts, document.page_turns, document.unit
    content = json.dumps(parts, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")
    return Entry(document.name, content=zlib.compress(content, 1), chunk_rows=rows)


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


def insert(connection: sqlite3.Connection, entry: Entry) -> None:
    """Adds a file of a name that the index does not have."""
    row = os.fsencode(entry.name), entry.stamp, entry.digest, json.dumps(entry.warnings)
    file = connection.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
    if entry.content:
        connection.execute("INSERT INTO documents VALUES (?, ?)", (file, entry.content))
        rows = ((number, *row) for number, row in enumerate(entry.chunk_rows, file * ROWS_PER_FILE))
        connection.executemany("INSERT INTO chunks (rowid, headings, body, start, stop) VALUES (?, ?, ?, ?, ?)", rows)


def delete(connection: sqlite3.Connection, file: int) -> None:
    """Removes the file with that id."""
    connection.execute("DELETE FROM files WHERE id = ?", (file,))
    connection.execute("DELETE FROM documents WHERE file = ?", (file,))
    rows = file * ROWS_PER_FILE, (file + 1) * ROWS_PER_FILE
    connection.execute("DELETE FROM chunks WHERE rowid >= ? AND rowid < ?", rows)
