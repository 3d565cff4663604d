"""A collection of documents that is read once and searched often."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from bidaf_plugin.documents.citation import place
from bidaf_plugin.documents.collection import NO_DOCUMENT
from bidaf_plugin.documents.document import Document
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import with_wildcards
from bidaf_plugin.limits import MAX_TOP_K, check_size
from bidaf_plugin.retrieval.database import SIDE_FILES, DamageError, Database, FileDatabase, MemoryDatabase, decoding
from bidaf_plugin.retrieval.entries import document_entry, insert, unpack
from bidaf_plugin.retrieval.indexed_files import IndexedFile, Staleness, differences, indexed_files
from bidaf_plugin.retrieval.ranking import RERANKED, candidates, probability, ranked
from bidaf_plugin.retrieval.sources import Sources, load_sources
from bidaf_plugin.retrieval.updating import Update
from bidaf_plugin.text.tokens import is_blank

logger = logging.getLogger(__name__)

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Hit(NamedTuple):
    """A chunk that was found: `start` to `end` of the text of `document`, which is number `position` in its index.

    `logit` is the log-odds that it is relevant. `stale` says what has become of the file since it was indexed.
    """

    document: Document
    position: int
    start: int
    end: int
    headings: str
    logit: float
    stale: Staleness | None

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]


class Index:
    """Documents for `Answerer.ask`, kept in `file`, or in memory without one. Several threads may use it at once."""

    def __init__(self, file: str | os.PathLike[str] | None = None) -> None:
        name = None if file is None else os.path.expanduser(file)
        self._database: Database = MemoryDatabase() if name is None else FileDatabase(name)
        self._folder = os.getcwd() if name is None else os.path.dirname(os.path.realpath(name))
        self._own_files = [] if name is None else [os.path.realpath(name) + each for each in ("", *SIDE_FILES)]
        self._is_checked = False

    def update(
        self,
        paths: Paths | None = None,
        *,
        exclude: str | Iterable[str] = (),
        include: str | Iterable[str] = (),
        encoding: str | None = None,
        workers: int = 1,
        progress: bool = False,
    ) -> dict[str, int]:
        """Adds these files and folders, or refreshes them. Other sources stay. Without `paths`, all are refreshed.

        The globs to `exclude` and to `include`, and the `encoding` of text that is not UTF-8, are remembered.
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
        if update.unavailable:
            raise InputError(update.failure())
        return update.counts

    def remove(self, paths: Paths) -> dict[str, int]:
        """Drops these sources and their documents, even if they no longer exist. Returns the counts of `update`."""
        self.sources()  # A mistyped index is not created.
        with self._updating() as update:
            update.remove(path_names(paths))
        return update.counts

    def sources(self) -> list[str]:
        """The files and folders that were added, each by a path that opens it from the current folder."""
        with self._database.reading() as connection:
            return [each.name for each in load_sources(connection, self._folder).by_path.values()]

    @contextmanager
    def _updating(self) -> Iterator[Update]:
        with self._database.writing() as draft:
            yield Update(draft, self._folder, self._own_files, logger.warning)
        self._is_checked = False

    def search(self, question: str, top_k: int = 5) -> list[dict[str, Any]]:
        """The best chunks. Each has its `text`, a `score` from 0 to 1, `file`, `heading`, and any `line` or `page`."""
        if not isinstance(question, str) or is_blank(question):
            raise InputError('"question" must be text that is not blank')
        if not 1 <= top_k <= MAX_TOP_K:
            raise InputError(f'"top_k" must be a whole number from 1 to {MAX_TOP_K}')
        check_size(question, ())
        return [
            {"text": hit.text, "score": probability(hit.logit), **place(hit.document, hit.start, hit.end)}
            | ({"stale": hit.stale} if hit.stale else {})
            for hit in find(self, question, int(top_k))
        ]


def path_names(paths: Paths) -> list[str]:
    """One path or several as a list, with any wildcards expanded."""
    return with_wildcards([paths] if isinstance(paths, str | os.PathLike) else paths)


def index_of(documents: Iterable[Document]) -> Index:
    """An index in memory of documents that have been read already, and have distinct names."""
    index = Index()
    with index._database.writing() as draft:
        for document in documents:
            insert(draft.connection, document_entry(document))
    return index


def contents(index: Index) -> tuple[Sources, list[IndexedFile]]:
    """What the index follows, and the files that it has read."""
    with index._database.reading() as connection:
        sources = load_sources(connection, index._folder)
        return sources, indexed_files(connection, sources)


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


def find(index: Index, question: str, count: int, threads: int = 1) -> list[Hit]:
    """The best `count` chunks, and at least one."""
    check(index)
    with index._database.reading() as connection, decoding("a chunk"):
        found, sources = candidates(connection, question, max(count, RERANKED)), load_sources(connection, index._folder)
        files = {each.file: indexed_files(connection, sources, each.file)[0] for each in found}
        stored = "SELECT content FROM documents WHERE file = ?"
        packed = {file: connection.execute(stored, (file,)).fetchone()[0] for file in files}
    if not found:
        raise InputError(NO_DOCUMENT)
    best = ranked(question, found, threads)[:count]
    cited = {each.file: files[each.file] for each in best}
    stale = {file.id: file.staleness() for file in cited.values()}
    documents = {file.id: unpack(sources.name_of(file.path), packed[file.id]) for file in cited.values()}
    if not all(0 <= each.start < each.end <= len(documents[each.file].text) for each in best):
        raise DamageError("a chunk lies outside its document")
    return [
        Hit(documents[each.file], each.file - 1, each.start, each.end, each.headings, each.logit, stale[each.file])
        for each in best
    ]
