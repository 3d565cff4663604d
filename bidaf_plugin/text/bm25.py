"""BM25, by SQLite's full-text search. An index, a long passage and a network's windows are all searched with it."""

import sqlite3
import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bidaf_plugin.text.terms import acronyms, indexed, query

CHUNKS_TABLE = """CREATE VIRTUAL TABLE chunks USING fts5(
    path, headings, body, acronyms, start UNINDEXED, stop UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2'
)"""


class Row(NamedTuple):
    """A row of the table `chunks`. `headings` has one on each line. `start` and `stop` place it in its document."""

    path: str
    headings: str
    body: str
    acronyms: str
    start: int
    stop: int

    @classmethod
    def of(cls, body: str, headings: Sequence[str] = (), start: int = 0) -> "Row":
        above = "\n".join(headings)
        names = " ".join(acronyms(f"{above} {body}"))
        return cls("", indexed(above), indexed(body), names, start, start + len(body))


def insert_rows(connection: sqlite3.Connection, rows: Iterable[Row], first: int = 0) -> None:
    """Their ids count from `first`."""
    statement = f"INSERT INTO chunks (rowid, {', '.join(Row._fields)}) VALUES (?{', ?' * len(Row._fields)})"
    connection.executemany(statement, ((number, *row) for number, row in enumerate(rows, first)))


def best_rows(connection: sqlite3.Connection, question: str, count: int, condition: str = "1") -> dict[int, float]:
    """The best rows' scores by id, best first. If too few share a word with the question, the first rows follow."""
    scores = {}
    if terms := query(question):
        matching = f"SELECT rowid, -bm25(chunks) AS score FROM chunks(?) WHERE {condition}"
        scores = dict(connection.execute(f"{matching} ORDER BY score DESC, rowid LIMIT {count}", (terms,)))
    if len(scores) < count:
        for (row,) in connection.execute(f"SELECT rowid FROM chunks WHERE {condition} ORDER BY rowid LIMIT {count}"):
            if len(scores) < count:
                scores.setdefault(row, 0.0)
    return scores


class Bm25:
    """Rows in memory. Several threads may search them at once."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._connection = sqlite3.connect(":memory:", check_same_thread=False)
        self._lock = threading.Lock()
        with self._connection:
            self._connection.execute(CHUNKS_TABLE)
            insert_rows(self._connection, rows)

    def best(self, question: str, count: int) -> dict[int, float]:
        with self._lock:
            return best_rows(self._connection, question, count)

    def __del__(self) -> None:
        self._connection.close()
