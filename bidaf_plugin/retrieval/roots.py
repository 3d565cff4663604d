"""The roots of an index, which its user knows as its sources: where they are now, and which files it reads."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bidaf_plugin.documents.selection import Selection, is_within
from bidaf_plugin.retrieval.database import decoding
from bidaf_plugin.retrieval.entries import path_words


class Root(NamedTuple):
    """A file or folder that was added. `given` is its path as it was typed, and `path` is absolute.

    `sample` has the relative names of a few of its files, by which a moved folder is recognised.
    `mounts` are the folders in it that were mount points, also by their relative names.
    """

    given: str
    path: str
    sample: Sequence[str] = ()
    mounts: Sequence[str] = ()

    @property
    def name(self) -> str:
        """A path that opens it from the current folder: the typed one, if that does."""
        return self.given if absolute(self.given) == self.path else self.path


@dataclass
class Roots:
    """`by_path` has each source under its `path`. The innermost source that holds a file is its owner.

    `moved` maps a source's path at the last update to its path now, where the two differ. In format 1 a file's stored
    name may be relative to `base`. `doubts` are the warnings about a source that could be in either of two places.
    `embedder` names the model that gives each chunk a vector, if any does.
    """

    by_path: dict[str, Root] = field(default_factory=dict)
    selection: Selection = field(default_factory=Selection)
    moved: dict[str, str] = field(default_factory=dict)
    base: str = ""
    doubts: list[str] = field(default_factory=list)
    embedder: str | None = None

    def owner(self, path: str) -> Root | None:
        return next((self.by_path[each] for each in with_parents(path) if each in self.by_path), None)

    def located(self, stored_name: str) -> str:
        """The absolute path now of a file that was stored under that name."""
        path = os.path.normpath(os.path.join(self.base, stored_name)) if self.base else stored_name
        old = next((each for each in with_parents(path) if each in self.moved), None) if self.moved else None
        return path if old is None else self.moved[old] + path[len(old) :]

    def words_of(self, path: str) -> str:
        """The file's `path_words`."""
        return path_words(path, owner.path if (owner := self.owner(path)) else path)

    def name_of(self, path: str) -> str:
        """What a file is called in answers and messages."""
        if (source := self.owner(path)) is None:
            return path
        inner = path[len(source.path) :].lstrip(os.sep)
        return os.path.join(source.name, inner) if inner else source.name


def absolute(name: str) -> str:
    """One spelling for each path. A link that is named itself stays a link, since it may be pointed elsewhere later."""
    folder, last = os.path.split(name.rstrip(os.sep) or name)
    return (
        os.path.realpath(name) if last in ("", os.curdir, os.pardir) else os.path.join(os.path.realpath(folder), last)
    )


def with_parents(path: str) -> Iterator[str]:
    """The path, and then each folder above it."""
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def save_roots(connection: sqlite3.Connection, sources: Roots, index_folder: str) -> None:
    """Each path is also stored relative to the index, so that the two can be moved or copied together."""
    listed = [each._asdict() | {"relative": _relative(each.path, index_folder)} for each in sources.by_path.values()]
    description = {
        "folder": index_folder,
        "sources": listed,
        "embedder": sources.embedder,
        **sources.selection._asdict(),
    }
    connection.execute("DELETE FROM sources")
    # Compressed for the sake of its checksum.
    connection.execute("INSERT INTO sources VALUES (?)", (zlib.compress(json.dumps(description).encode()),))


def load_roots(connection: sqlite3.Connection, index_folder: str) -> Roots:
    """With each source where it is now, if the index has moved."""
    if (row := connection.execute("SELECT description FROM sources").fetchone()) is None:
        return Roots()
    with decoding("the list of its sources"):
        is_format_1 = isinstance(row[0], str)
        stored = _from_format_1(json.loads(row[0])) if is_format_1 else json.loads(zlib.decompress(row[0]))
        selection = Selection((*stored["exclude"],), (*stored["include"],), stored.get("encoding"))
        sources = Roots({}, selection, base=stored.get("base", ""), embedder=stored.get("embedder"))
        for each in stored["sources"]:
            source = Root(each["given"], each["path"], each["sample"], each["mounts"])
            if stored["folder"] != index_folder:
                beside = os.path.normpath(os.path.join(index_folder, each["relative"]))
                sources.moved[source.path] = path = absolute(_place(source, beside, index_folder, sources.doubts))
                source = source._replace(path=path)
            sources.by_path[source.path] = source
    return sources


def _place(source: Root, beside: str, index_folder: str, doubts: list[str]) -> str:
    """`beside` is where the source is if it moved with the index."""
    if beside == source.path or not os.path.exists(source.path):
        return beside if os.path.exists(beside) or is_within(beside, index_folder) else source.path
    if not os.path.exists(beside):
        return source.path
    if not source.sample or any(os.path.exists(os.path.join(beside, name)) for name in source.sample):
        return beside
    doubts.append(f"the index has moved, and still follows {source.path}, because {beside} has none of its files")
    return source.path


def _relative(path: str, folder: str) -> str:
    with suppress(ValueError):  # Windows has no relative path to another drive.
        return os.path.relpath(path, folder)
    return path


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It has the paths as they were typed, and the folder in which they were: relative to the index, and absolute."""
    from_index, base = stored["folders"][0], stored["folders"][-1]
    paths = {os.path.normpath(os.path.join(base, given)): given for given in stored["paths"]}
    # Only if the update ran in or below the index's folder does that tell where the index was.
    steps = [] if from_index == os.curdir else from_index.split(os.sep)
    old_folder = None if os.pardir in steps else os.path.normpath(os.path.join(base, *[os.pardir] * len(steps)))
    listed = [
        Root(given, path)._asdict()
        | {"relative": _relative(path, old_folder) if old_folder else os.path.join(from_index, _relative(path, base))}
        for path, given in paths.items()
    ]
    return {"folder": None, "sources": listed, "exclude": (), "include": (), "base": base}
