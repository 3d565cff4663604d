"""An index's SQLite database: its format, and how it is read and replaced."""

import logging
import os
import re
import sqlite3
import stat
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from bidaf_plugin.errors import InputError
from bidaf_plugin.files.locking import locked
from bidaf_plugin.files.writing import check_writable, partial_files, replacing
from bidaf_plugin.text.bm25 import CHUNKS_TABLE

logger = logging.getLogger(__name__)

# Earlier formats have the same documents, other chunks and no vectors. Format 1 describes its sources differently.
FORMAT_VERSION = 3
# SQLite's own files, which an update of format 1 could leave beside the database.
SIDE_FILES = ("-wal", "-shm", "-journal")
_APPLICATION_ID = int.from_bytes(b"BiDA", "big")
_WAIT_SECONDS = 10
_DRAFT_SETTINGS = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
_SEARCH_TABLES = f"{CHUNKS_TABLE}; CREATE TABLE vectors (chunk INTEGER PRIMARY KEY, vector BLOB NOT NULL);"
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE sources (description TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, name BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL, digest TEXT NOT NULL, warnings TEXT NOT NULL
);
CREATE TABLE documents (file INTEGER PRIMARY KEY, content BLOB NOT NULL);
{_SEARCH_TABLES}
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
    """One connection, which transactions take in turn. It is empty, unless there is a function to `fill` it."""

    def __init__(self, fill: Callable[[sqlite3.Connection], object] = lambda new: new.executescript(_SCHEMA)) -> None:
        self._connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        fill(self._connection)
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


# For the whole process, since a server's worker gets a new Index with each request.
_MIGRATED: dict[tuple[Path, int, int], MemoryDatabase] = {}
_MIGRATING = threading.Lock()


class FileDatabase:
    """An update writes a copy, which then takes the file's place. So a reader needs no lock and no right to write.

    `rechunk` fills the search table from the stored documents. An earlier format is searched in a migrated copy,
    until an update stores that.
    """

    def __init__(self, name: str, rechunk: Callable[[sqlite3.Connection], object]) -> None:
        self._name, self._path, self._rechunk = name, Path(os.path.realpath(name)), rechunk

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._opened() as connection:
            if connection.execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION:
                yield connection
                return
            status = self._path.stat()
            with _MIGRATING:
                if (key := (self._path, status.st_ino, status.st_ctime_ns)) not in _MIGRATED:
                    logger.warning(
                        "%s has an earlier format; `bidaf index --output` on it makes it quicker", self._name
                    )
                    _MIGRATED.clear()
                    _MIGRATED[key] = MemoryDatabase(lambda new: self._copy(connection, new))
                copy = _MIGRATED[key]
            with copy.reading() as migrated:
                yield migrated

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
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
        connection.executescript(_DRAFT_SETTINGS)
        if self._path.exists() and self._path.stat().st_size:
            with self._opened() as old:
                self._copy(old, connection)
        else:
            connection.executescript(_SCHEMA)
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _copy(self, old: sqlite3.Connection, new: sqlite3.Connection) -> None:
        old.backup(new)
        if new.execute("PRAGMA user_version").fetchone()[0] < FORMAT_VERSION:
            # The vacuum also erases the words of deleted files, which format 1 kept in free pages.
            new.executescript(f"{_DRAFT_SETTINGS} DROP TABLE chunks; {_SEARCH_TABLES} VACUUM;")
            with _transaction(new):
                self._rechunk(new)

    def _side_files(self) -> list[str]:
        return [f"{self._path}{suffix}" for suffix in SIDE_FILES]

    def _remove_side_files(self) -> None:
        """SQLite would apply the old file's log to the new one. Until that is in place, the old must stay whole."""
        if left := list(filter(os.path.exists, self._side_files())):
            with suppress(InputError), self._opened() as old:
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
    connection.execute("INSERT INTO chunks (chunks) VALUES ('optimize')")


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
