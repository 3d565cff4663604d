"""Brings an index up to date with its sources, and reads only the files that have changed."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing

from bidaf_plugin.documents.collection import NO_DOCUMENT, document_files
from bidaf_plugin.documents.document import Warn
from bidaf_plugin.documents.selection import Selection, is_within
from bidaf_plugin.errors import InputError
from bidaf_plugin.retrieval.database import Draft, erase_deleted_words
from bidaf_plugin.retrieval.entries import delete, insert
from bidaf_plugin.retrieval.indexed_files import IndexedFile, digest, indexed_files, reader_mark, rechunk, stamp
from bidaf_plugin.retrieval.reading import read_entries
from bidaf_plugin.retrieval.roots import Root, Roots, absolute, load_roots, save_roots, with_parents
from bidaf_plugin.retrieval.vectors import add_vectors, remembered_name

_SAMPLE = 20


class Update:
    """One change of an index. `own_files` are the real paths of the index itself.

    `counts` has the files that were `read`, `unchanged`, `skipped` and `removed`. `unavailable` says of each path that
    could not be read why not. Its documents stay.
    """

    def __init__(self, draft: Draft, index_folder: str, own_files: Collection[str], warn: Warn) -> None:
        self._draft, self._index_folder, self._own_files, self._warn = draft, index_folder, own_files, warn
        self._sources: Roots = load_roots(draft.connection, index_folder)
        self._files = {file.id: file for file in indexed_files(draft.connection, self._sources)}
        self._has_deleted = False
        self.counts = dict.fromkeys(("read", "unchanged", "skipped", "removed"), 0)
        self.unavailable: dict[str, str] = {}

    def refresh(self, names: Sequence[str] | None, selection: Selection, workers: int, progress: bool) -> None:
        """Adds or refreshes the sources of those names, or without any refreshes them all."""
        sources, was_empty = self._sources, not self._files
        before, sources.selection = sources.selection, sources.selection.updated(selection)
        named = {self._add(name) for name in names} if names is not None else set(sources.by_path)
        reader = reader_mark(sources.selection.encoding)
        is_outdated = any(file.digest and file.reader != reader for file in self._files.values())
        due = {
            path
            for path in sources.by_path
            if is_outdated or sources.selection != before or named.intersection(with_parents(path))
        }
        owned = self._owned()
        found = [path for source in sorted(due) for path in self._listed(sources.by_path[source], owned[source])]
        old = [file for source in due for file in owned[source] if not self._is_kept(file)]
        unchanged = _unchanged(found, [file for file in old if file.reader == reader])
        kept_ids = {file.id for file in unchanged.values()}
        self._delete([file for file in old if file.id not in kept_ids], replaced=set(found))

        for path, file in unchanged.items():
            if file.has_document:
                self._draft.originals.append(path)
            self._files[file.id] = file._replace(path=path)
            self._count(file.warnings, "unchanged" if file.has_document else "skipped")
        self._rename()
        self._read([path for path in found if path not in unchanged], workers, progress)
        if was_empty and not self.counts["read"]:
            raise InputError(NO_DOCUMENT)
        self._finish(due)
        # A source that was only due because of a new setting or release does not fail the others' update.
        for path in [path for path in self.unavailable if not named.intersection(with_parents(path))]:
            self._warn(f"{sources.name_of(path)} {self.unavailable.pop(path)}, so its documents stay as they are")

    def remove(self, names: Sequence[str]) -> None:
        """Drops the sources of those names, with their documents."""
        sources, owned = self._sources, self._owned()
        for path, name in {self._find(name): name for name in names}.items():
            if path not in sources.by_path:
                outer = sources.owner(path)
                advice = f"it lies in {outer.name}, so use --exclude" if outer else "--list shows them"
                raise InputError(f"{name} is not one of the index's sources; {advice}")
            self._delete(owned[path])
            del sources.by_path[path]
            if outer := sources.owner(path):
                self._warn(f"{name} lies in {outer.name}, whose next refresh reads it again unless you --exclude it")
        self._rename()
        self._finish(())

    def failure(self) -> str:
        """The message for what was `unavailable`."""
        named = [f"{self._sources.name_of(path)} {why}" for path, why in self.unavailable.items()]
        more = f", and {len(named) - 3:,} more" if named[3:] else ""
        flag = "--remove PATH" if self.unavailable.keys() <= self._sources.by_path.keys() else "--exclude GLOB"
        kept = "The index keeps those documents, and is otherwise up to date"
        return f"{'; '.join(named[:3])}{more}. {kept}. To drop them on purpose, use `bidaf index {flag}`"

    def _find(self, name: str) -> str:
        """The path of the source that the name leads to, or else the path that it would have."""
        path = absolute(name)
        if path in self._sources.by_path or not os.path.isdir(path):
            return path
        real = os.path.realpath(path)
        return next((each for each in self._sources.by_path if os.path.realpath(each) == real), path)

    def _add(self, name: str) -> str:
        by_path = self._sources.by_path
        if (path := self._find(name)) not in by_path:
            if not os.path.exists(path):
                raise InputError(f"{name}: no such file or folder")
            if os.path.isdir(path):
                self._take_over_renamed(path)
        by_path[path] = by_path.get(path, Root(name, path))._replace(given=name)
        return path

    def _take_over_renamed(self, folder: str) -> None:
        """A missing folder was renamed if all of its files are in the new one, unchanged."""
        missing = [path for path in self._sources.by_path if not os.path.exists(path)]
        for old, files in self._owned().items() if missing else ():
            moved = [file._replace(path=folder + file.path[len(old) :]) for file in files]
            if old in missing and moved and all(file.digest and digest(file.path) == file.digest for file in moved):
                self._files |= {file.id: file for file in moved}
                del self._sources.by_path[old]
                return

    def _owned(self) -> dict[str, list[IndexedFile]]:
        owned = defaultdict(list)
        for file in self._files.values():
            if source := self._sources.owner(file.path):
                owned[source.path].append(file)
        return owned

    def _listed(self, source: Root, old: Sequence[IndexedFile]) -> list[str]:
        """The paths of the source's documents. It notes what held documents and cannot be read now."""
        selection = self._sources.selection
        real: dict[str, str] = {}
        held = {file.path for file in old if file.has_document and not selection.excludes(file.path, source.path)}
        if not os.path.exists(source.path):
            if held:
                self.unavailable[source.path] = "is missing"
            return []

        def path_of(name: str) -> str:
            return os.path.join(source.path, name[len(top) :].lstrip(os.sep)) if name != top else source.path

        def unreadable(error: OSError) -> None:
            if any(is_within(each, path_of(error.filename)) for each in held):
                self.unavailable[path_of(error.filename)] = f"cannot be read ({error.strerror})"
            else:
                skip(f"skipped {error.filename}: {error.strerror}")

        def skip(message: str) -> None:
            self._count([message], "skipped")

        def is_elsewhere(name: str) -> bool:
            """Whether it is the index itself, or belongs to another source."""
            return (name != top and path_of(name) in self._sources.by_path) or os.path.realpath(name) in self._own_files

        top = source.name
        for name in document_files(top, skip, selection, is_elsewhere, unreadable):
            path = path_of(name)
            if path in held and os.path.isfile(path) and not os.access(path, os.R_OK):
                self.unavailable[path] = "cannot be read (Permission denied)"
            else:
                real.setdefault(os.path.realpath(path), path)
        inner = (os.path.join(source.path, name) for name in source.mounts)
        for folder in (source.path, *(each for each in inner if not os.path.ismount(each))):
            has_lost_all = not any(is_within(each, folder) for each in (*real.values(), *self.unavailable))
            if has_lost_all and any(is_within(each, folder) and not os.path.lexists(each) for each in held):
                self.unavailable[folder] = "holds no document, as if it were not mounted"
        return list(real.values())

    def _is_kept(self, file: IndexedFile) -> bool:
        """Whether the file stays as it is, because it cannot be reached."""
        if not (self.unavailable and self.unavailable.keys() & set(with_parents(file.path))):
            return False
        source = self._sources.owner(file.path)
        return source is not None and not self._sources.selection.excludes(file.path, source.path)

    def _delete(self, files: Iterable[IndexedFile], replaced: Collection[str] = ()) -> None:
        for file in files:
            delete(self._draft.connection, file.id)
            del self._files[file.id]
            self.counts["removed"] += file.has_document and file.path not in replaced
            self._has_deleted = True

    def _rename(self) -> None:
        """Stores each file under its path now. One may take the name that another gives up, and names are unique."""
        connection: sqlite3.Connection = self._draft.connection
        stored = {row[0]: row[1:] for row in connection.execute("SELECT id, name, stamp FROM files")}
        rows = [(os.fsencode(file.path), file.stamp, file.id) for file in self._files.values()]
        rows = [row for row in rows if stored[row[2]] != row[:2]]
        connection.executemany("UPDATE files SET name = id WHERE id = ?", [row[2:] for row in rows])
        connection.executemany("UPDATE files SET name = ?, stamp = ? WHERE id = ?", rows)

    def _read(self, paths: Sequence[str], workers: int, progress: bool) -> None:
        from tqdm import tqdm

        names = list(map(self._sources.name_of, paths))
        with closing(read_entries(names, self._sources.selection.encoding, workers)) as entries:
            shown = tqdm(entries, "indexing", len(paths), unit=" files", delay=1, disable=not progress)
            for entry, path in zip(shown, paths, strict=True):
                insert(self._draft.connection, entry._replace(name=path), self._sources.words_of(path))
                self._count(entry.warnings, "read" if entry.content else "skipped")
                if entry.content:
                    self._draft.originals.append(path)

    def _count(self, warnings: Iterable[str], outcome: str) -> None:
        for message in warnings:
            self._warn(message)
        self.counts[outcome] += 1

    def _finish(self, refreshed: Collection[str]) -> None:
        connection, sources = self._draft.connection, self._sources
        self._files = {file.id: file for file in indexed_files(connection, Roots())}
        for path, files in self._owned().items():
            if path in refreshed and os.path.isdir(path):
                names = sorted(os.path.relpath(file.path, path) for file in files)
                folders = {each for file in files for each in with_parents(os.path.dirname(file.path))}
                mounts = [
                    os.path.relpath(each, path)
                    for each in sorted(folders)
                    if each != path and is_within(each, path) and (os.path.ismount(each) or self._was_mount(each, path))
                ]
                sample = names[:: -(-len(names) // _SAMPLE)]
                sources.by_path[path] = sources.by_path[path]._replace(sample=sample, mounts=mounts)
        save_roots(connection, sources, self._index_folder)
        if rechunk(connection, self._index_folder) or self._has_deleted:
            erase_deleted_words(connection)

    def embed(self, embedder: str | None, progress: bool) -> None:
        """Gives each new chunk its vector. `embedder` replaces the one that the index remembers."""
        connection, sources = self._draft.connection, self._sources
        if embedder is not None and (name := remembered_name(embedder)) != sources.embedder:
            sources.embedder = name
            connection.execute("DELETE FROM vectors")
            save_roots(connection, sources, self._index_folder)
        if sources.embedder:
            add_vectors(connection, sources.embedder, progress)

    def _was_mount(self, folder: str, source: str) -> bool:
        return folder in self.unavailable and os.path.relpath(folder, source) in self._sources.by_path[source].mounts


def _unchanged(paths: Sequence[str], old: Sequence[IndexedFile]) -> dict[str, IndexedFile]:
    """The old row of each file that needs no reading, with its new stamp. The file may have moved."""
    unused, kept = {file.path: file for file in old if file.digest}, {}
    for path in paths:
        if path in unused and unused[path].stamp == stamp(path):
            kept[path] = unused.pop(path)
    # The last part of a name decides the format and is indexed, so it has to be the same too.
    by_content: dict[str, dict[str, list[IndexedFile]]] = {}
    for file in unused.values():
        by_content.setdefault(os.path.basename(file.path), {}).setdefault(file.digest, []).append(file)
    for path in paths:
        if path not in kept and (namesakes := by_content.get(os.path.basename(path))):
            now = stamp(path)
            if same := namesakes.get(digest(path)):
                kept[path] = same.pop()._replace(stamp=now)
    return kept
