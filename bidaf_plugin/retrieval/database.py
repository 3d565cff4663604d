"""An index's SQLite database: its format, and how it is read and replaced."""

import logging
import os
import re
import sqlite3
import stat
import threading
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from bidaf_plugin.errors import InputError
from bidaf_plugin.files.locking import locked
from bidaf_plugin.files.writing import check_writable, partial_files, replacing

logger = logging.getLogger(__name__)

# Format 2 has the tables of format 1, and describes its sources differently.
FORMAT_VERSION = 2
# SQLite's own files, which an update of format 1 could leave beside the database.
SIDE_FILES = ("-wal", "-shm", "-journal")
_APPLICATION_ID = int.from_bytes(b"BiDA", "big")
_WAIT_SECONDS = 10
_MERGE = "INSERT INTO chunks (chunks) VALUES ('optimize')"
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE sources (description TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, name BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL, digest TEXT NOT NULL, warnings TEXT NOT NULL
);
CREATE TABLE documents (file INTEGER PRIMARY KEY, content BLOB NOT NULL);
CREATE VIRTUAL TABLE chunks USING fts5(
    headings, body, start UNINDEXED, stop UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2'
);
"""


class DamageError(InputError):
    """What an index holds cannot be decoded."""

    def __str__(self) -> str:
        return f"the index is damaged ({self.args[0]}); delete it and build it again"


class Draft(NamedTuple):
    """The next state of an index. Whoever may not read a file that is added to `originals` may not read the index."""

    connection: sqlite3.Connection
    originals: list[str]


class Database(Protocol):
    """Each `with` block sees one state of the index. Any number of threads may have one."""

    def reading(self) -> AbstractContextManager[sqlite3.Connection]: ...

    def writing(self) -> AbstractContextManager[Draft]: ...


class MemoryDatabase:
    """One connection, which transactions take in turn."""

    def __init__(self) -> None:
        self._connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._connection.executescript(_SCHEMA)
        self._lock = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, _transaction(self._connection):
            yield self._connection

    @contextmanager
    def writing(self) -> Iterator[Draft]:
        with self.reading() as connection:
            yield Draft(connection, [])

    def __del__(self) -> None:
        self._connection.close()

    def __getstate__(self) -> None:
        raise TypeError("an Index in memory cannot be pickled; give it a file")


class FileDatabase:
    """An update writes a copy, which then takes the file's place. So a reader needs no lock and no right to write."""

    def __init__(self, name: str) -> None:
        self._name, self._path = name, Path(os.path.realpath(name))

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        if not self._path.exists():
            raise InputError(f"{self._name}: no such index; build it with `bidaf index`")
        if not self._path.is_file():
            raise self._not_an_index()
        if not os.access(self._path, os.R_OK):
            raise InputError(
                f"{self._name}: you may not read it; an index is closed to whoever may not read its documents"
            )
        has_log = any(map(os.path.exists, self._side_files()))
        uri = f"{self._path.as_uri()}?{'mode=rw' if has_log else 'immutable=1'}"
        with self._plain_errors(), closing(sqlite3.connect(uri, _WAIT_SECONDS, uri=True)) as connection:
            if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise self._not_an_index()
            if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise InputError(f"{self._name}: has format {version}, which needs a newer bidaf-plugin")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Draft]:
        if (existing := check_writable(Path(self._name))) and not stat.S_ISREG(existing.st_mode):
            raise self._not_an_index()
        with self._plain_errors(), locked(self._path, _WAIT_SECONDS):
            for _, abandoned in partial_files(self._path):
                abandoned.unlink(missing_ok=True)
            originals: list[str] = []
            with replacing(self._path, originals=originals) as copy:
                with closing(sqlite3.connect(copy, isolation_level=None)) as connection:
                    self._start_from_old(connection)
                    with _transaction(connection):
                        yield Draft(connection, originals)
                self._remove_side_files()
            if existing and existing.st_mode != self._path.stat().st_mode:
                logger.warning("%s is now closed to those who may not read all of its documents", self._name)

    def _start_from_old(self, connection: sqlite3.Connection) -> None:
        settings = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
        connection.executescript(settings)
        if self._path.exists() and self._path.stat().st_size:
            with self.reading() as old:
                old.backup(connection)
            if connection.execute("PRAGMA user_version").fetchone()[0] < 2:
                # Format 1 kept the words of deleted files, in the search table and in free pages.
                connection.executescript(f"{settings} {_MERGE}; VACUUM;")
        else:
            connection.executescript(_SCHEMA)
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _side_files(self) -> list[str]:
        return [f"{self._path}{suffix}" for suffix in SIDE_FILES]

    def _remove_side_files(self) -> None:
        """SQLite would apply the old file's log to the new one. Until that is in place, the old must stay whole."""
        if left := list(filter(os.path.exists, self._side_files())):
            with suppress(InputError), self.reading() as old:
                old.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            for name in left:
                Path(name).unlink(missing_ok=True)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            raise InputError(f"{self._name}: another update is running; try again when it has finished") from None
        except DamageError as error:
            raise InputError(f"{self._name}: {error}") from None
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if "not a database" in str(error):
                raise self._not_an_index() from None
            if re.search("disk is full|I/O|unable to open|readonly|locked", str(error)):
                raise InputError(f"{self._name}: {error}") from None
            raise InputError(f"{self._name}: {DamageError(error)}") from None

    def _not_an_index(self) -> InputError:
        return InputError(f"{self._name}: not an index from `bidaf index`; it was left as it is")


def erase_deleted_words(connection: sqlite3.Connection) -> None:
    """The search table only marks a row's words as deleted, until it is merged."""
    connection.execute(_MERGE)


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """For a block that decodes stored values, which a damaged file may give in any form."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, zlib.error):
        raise DamageError(f"{what} cannot be read") from None


@contextmanager
def _transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN")
    with connection:  # Commits, or rolls back after an error.
        yield
