"""Reads files into an index's entries, in several processes. No single file stops the others."""

import multiprocessing
import os
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from itertools import islice

from bidaf_plugin.documents.collection import check_total, distinct_files, read_document
from bidaf_plugin.documents.document import Warn
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.documents.unseen import without_unseen_text
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.termination import end_with_parent
from bidaf_plugin.retrieval.entries import Entry, document_entry, path_words
from bidaf_plugin.retrieval.indexed_files import digest, reader_mark, stamp

# Below this, starting processes takes longer than reading the files.
_PARALLEL_BYTES = 1_000_000
_READ_AHEAD = 32


def read_entries(names: Sequence[str], encoding: str | None, workers: int) -> Generator[Entry, None, None]:
    """An entry for each name, in order."""
    are_files = all(map(os.path.isfile, names))  # Another process cannot read this one's pipes.
    if min(workers, len(names)) < 2 or not are_files or sum(map(os.path.getsize, names)) < _PARALLEL_BYTES:
        yield from (read_entry(name, encoding) for name in names)
        return
    left = deque(names)
    while left:
        try:
            yield from _in_processes(left, encoding, workers)
        except BrokenProcessPool:  # Any of the files in work may have caused it, so the next one is read alone.
            name = left.popleft()
            try:
                yield from _in_processes(deque([name]), encoding, 1)
            except BrokenProcessPool:
                cause = "the process that read it crashed or ran out of memory"
                yield Entry(name, stamp(name), warnings=(f"skipped {name}: {cause}",))


def entries_of(
    paths: Sequence[str], warn: Warn, selection: Selection, workers: int
) -> Generator[tuple[Entry, str], None, None]:
    """For files that are asked once: each one's entry and `path_words`. `warn` is told of those that are skipped."""
    characters, names = 0, dict(distinct_files(paths, warn, selection))
    with closing(read_entries(list(names), selection.encoding, workers)) as entries:
        for entry in entries:
            for message in entry.warnings:
                warn(message)
            if entry.rows:
                check_total(entry.name, characters := characters + entry.rows[-1].stop)
                yield entry, path_words(entry.name, names[entry.name])


def read_entry(name: str, encoding: str | None) -> Entry:
    """A file that cannot be read gives an entry without content."""
    # These come first, so that a change during the reading is found next time.
    before, content_digest = stamp(name), digest(name)
    mark = content_digest and f"{content_digest} {reader_mark(encoding)}"
    warnings: list[str] = []
    try:
        entry = document_entry(without_unseen_text(read_document(name, warnings.append, encoding)))
    except InputError as error:
        return Entry(name, before, mark, (f"skipped {error}",))
    return entry._replace(stamp=before, digest=mark, warnings=tuple(warnings))


def _in_processes(left: deque[str], encoding: str | None, workers: int) -> Generator[Entry, None, None]:
    """Takes each name off `left` once its entry has come."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), end_with_parent)
    waiting: deque[Future[Entry]] = deque()
    try:
        pool.submit(int).result()
    except BrokenProcessPool:
        guard = 'a script that sets `workers` needs an `if __name__ == "__main__":` guard'
        raise InputError(f"the processes that read the documents did not start; {guard}") from None
    try:
        while left:
            for name in list(islice(left, len(waiting), max(_READ_AHEAD, 2 * workers))):
                waiting.append(pool.submit(read_entry, name, encoding))
            entry = waiting.popleft().result()
            left.popleft()
            yield entry
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
