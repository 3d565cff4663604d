"""A collection of documents that is read once and searched often."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from bidaf_plugin.documents.collection import NO_DOCUMENT
from bidaf_plugin.documents.document import Document
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import with_wildcards
from bidaf_plugin.readers.hugging_face.cross_encoder import BundledReranker
from bidaf_plugin.retrieval.database import SIDE_FILES, DamageError, Database, FileDatabase, MemoryDatabase, decoding
from bidaf_plugin.retrieval.entries import ROWS_PER_FILE, Entry, insert, stored_content, unpack
from bidaf_plugin.retrieval.indexed_files import IndexedFile, differences, files_within, indexed_files, rechunk
from bidaf_plugin.retrieval.passages import Location, Passage, Source
from bidaf_plugin.retrieval.reading import entries_of
from bidaf_plugin.retrieval.roots import Roots, load_roots
from bidaf_plugin.retrieval.searching import best_passages
from bidaf_plugin.retrieval.updating import Update
from bidaf_plugin.retrieval.vectors import fused_rows
from bidaf_plugin.text.bm25 import best_rows
from bidaf_plugin.text.terms import readable

logger = logging.getLogger(__name__)

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Index:
    """Documents for `Answerer.ask`, kept in `file`, or in memory without one. Several threads may use it at once."""

    def __init__(self, file: str | os.PathLike[str] | None = None) -> None:
        name = None if file is None else os.path.expanduser(file)
        self._folder = os.getcwd() if name is None else os.path.dirname(os.path.realpath(name))
        from_documents = partial(rechunk, index_folder=self._folder)
        self._database: Database = MemoryDatabase() if name is None else FileDatabase(name, from_documents)
        self._own_files = [] if name is None else [os.path.realpath(name) + each for each in ("", *SIDE_FILES)]
        self._is_checked = False

    def update(
        self,
        paths: Paths | None = None,
        *,
        exclude: str | Iterable[str] = (),
        include: str | Iterable[str] = (),
        encoding: str | None = None,
        embedder: str | os.PathLike[str] | None = None,
        workers: int = 1,
        progress: bool = False,
    ) -> dict[str, int]:
        """Adds these files and folders, or refreshes them. Other sources stay. Without `paths`, all are refreshed.

        The globs to `exclude` and to `include`, and the `encoding` of text that is not UTF-8, are remembered.
        So is an `embedder`, a Hugging Face model whose vectors are searched beside the words; 'none' drops it.
        Only new and changed files are read, by up to `workers` processes. Skipped files are logged. Returns how many
        files were `read`, `unchanged`, `skipped` and `removed`. If a source cannot be read, its documents stay, and
        InputError is raised once the others are up to date.
        """
        names = None if paths is None else path_names(paths)
        selection = Selection.of(exclude, include, encoding)
        if not names and (names is not None or not self.sources()):
            raise InputError(NO_DOCUMENT)
        with self._updating() as update:
            update.refresh(names, selection, workers, progress)
            update.embed(None if embedder is None else os.fspath(embedder), progress)
        if update.unavailable:
            raise InputError(update.failure())
        return update.counts

    def remove(self, paths: Paths) -> dict[str, int]:
        """Drops these sources and their documents, even if they no longer exist. Returns the counts of `update`."""
        self.sources()  # A mistyped index is not created.
        with self._updating() as update:
            update.remove(path_names(paths))
            update.embed(None, progress=False)
        return update.counts

    def sources(self) -> list[str]:
        """The files and folders that were added, each by a path that opens it from the current folder."""
        with self._database.reading() as connection:
            return [each.name for each in load_roots(connection, self._folder).by_path.values()]

    @contextmanager
    def _updating(self) -> Iterator[Update]:
        with self._database.writing() as draft:
            yield Update(draft, self._folder, self._own_files, logger.warning)
        self._is_checked = False

    def search(
        self, question: str, top_k: int = 5, *, within: str | os.PathLike[str] | None = None
    ) -> list[dict[str, Any]]:
        """The best chunks. Each has its `text`, a `score` from 0 to 1, `file`, `heading`, and any `line` or `page`.

        With `within`, only that folder or file is searched.
        """
        return best_passages(question, as_source(self, within), top_k, BundledReranker())


@dataclass(frozen=True)
class IndexSource:
    """An index, or the part of it `within` a folder or file, as a `Source`."""

    index: Index
    within: str | None = None

    def search(self, question: str, k: int) -> list[Passage]:
        """By BM25, and by the vectors if the index has them. A document is unpacked only if its passage is located."""
        check(index := self.index)
        with index._database.reading() as connection, decoding("a chunk"):
            roots, condition = load_roots(connection, index._folder), "1"
            if self.within is not None:
                ids = [str(file.id) for file in files_within(indexed_files(connection, roots), roots, self.within)]
                condition = f"rowid / {ROWS_PER_FILE} IN ({', '.join(ids)})"
            if not (scores := best_rows(connection, question, k, condition)):
                raise InputError(NO_DOCUMENT)
            if roots.embedder:
                scores = fused_rows(connection, roots.embedder, question, scores, condition)
            files = {n: indexed_files(connection, roots, n)[0] for n in {row // ROWS_PER_FILE for row in scores}}
            # An update may replace the file once the block has ended, so everything is taken from it now.
            packed = {n: stored_content(connection, n) for n in files}
            stored = "SELECT path, headings, body, start, stop FROM chunks WHERE rowid = ?"
            rows = {row: connection.execute(stored, (row,)).fetchone() for row in scores}

            @cache
            def whole(n: int) -> Location:
                document = unpack(roots.name_of(files[n].path), packed[n])
                return Location.of_whole(document, n - 1)._replace(stale=files[n].staleness())

            def locate(n: int, start: int, end: int) -> Location:
                if not 0 <= start < end <= whole(n).end:
                    raise DamageError("a chunk lies outside its document")
                return whole(n)._replace(start=start, end=end)

            return [
                Passage(
                    readable(body),
                    readable(path),
                    tuple(filter(None, readable(headings).split("\n"))),
                    scores[row],
                    partial(locate, row // ROWS_PER_FILE, int(start), int(end)),
                )
                for row, (path, headings, body, start, end) in rows.items()
            ]


def as_source(source: Index | Source, within: str | os.PathLike[str] | None) -> Source:
    """What the pipeline searches."""
    if isinstance(source, Index):
        return IndexSource(source, None if within is None else os.fspath(within))
    if within is not None:
        raise InputError('"within" chooses among the files of an index; a source of your own filters for itself')
    return source


def path_names(paths: Paths) -> list[str]:
    """One path or several as a list, with any wildcards expanded."""
    return with_wildcards([paths] if isinstance(paths, str | os.PathLike) else paths)


def index_of(entries: Iterable[tuple[Entry, str]]) -> Index:
    """An index in memory of files that have been read already, each with its `path_words`. It never goes stale."""
    index = Index()
    with index._database.writing() as draft:
        for entry, path in entries:
            insert(draft.connection, entry._replace(stamp="", digest=""), path)
    return index


def index_of_paths(paths: Sequence[str], selection: Selection, workers: int) -> Index:
    """For files that are asked once. Those that are skipped are logged."""
    with closing(entries_of(paths, logger.warning, selection, workers)) as entries:
        return index_of(entries)


def contents(index: Index) -> tuple[Roots, list[IndexedFile]]:
    """What the index follows, and the files that it has read."""
    with index._database.reading() as connection:
        roots = load_roots(connection, index._folder)
        return roots, indexed_files(connection, roots)


def indexed_document(index: Index, name: str) -> Document:
    """The index's own copy of the document that answers cite by that name."""
    with index._database.reading() as connection:
        roots = load_roots(connection, index._folder)
        for file in indexed_files(connection, roots):
            if file.has_document and roots.name_of(file.path) == name:
                return unpack(name, stored_content(connection, file.id))
    raise InputError(f"{name}: the index has no such document")


def indexed_paths(index: Index) -> list[str]:
    """The names of the index's documents and of its sources."""
    sources, files = contents(index)
    return [sources.name_of(path) for path in (*(file.path for file in files if file.has_document), *sources.by_path)]


def check(index: Index) -> None:
    """Raises InputError if the index cannot be used. The first call also warns if it differs from its sources."""
    if index._is_checked:
        return
    sources, files = contents(index)
    index._is_checked = True
    for doubt in sources.doubts:
        logger.warning(doubt)
    if found := list(differences(sources, files)):
        others = f", and {len(found) - 1:,} more files differ" if found[1:] else ""
        logger.warning("the index is out of date: %s%s; run `bidaf index` again", found[0], others)
