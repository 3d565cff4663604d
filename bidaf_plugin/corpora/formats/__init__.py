"""One module a file format. A file is known by what it holds, not by its name."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from pkgutil import iter_modules
from typing import TypeVar

from bidaf_plugin.corpora.example import Example, TaskKind
from bidaf_plugin.corpora.source import BadRecord, Format, Source
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import expand, read_lines

_Item = TypeVar("_Item")
_MODEL_FOR = {
    TaskKind.SPAN: "the bundled bidaf",
    TaskKind.CLOZE: "models/cloze.tar.gz",
    TaskKind.LABEL: "models/babi.tar.gz",
    TaskKind.CHOICE: "models/choice.tar.gz",
}

# Every `Format` that a module in this folder defines, so a new format is one new file.
_MODULES = [import_module(module.name) for module in iter_modules(__path__, f"{__name__}.")]
FORMATS = sorted(
    (value for module in _MODULES for value in vars(module).values() if isinstance(value, Format)),
    key=lambda file_format: file_format.loose,
)


def read_examples(path: str | os.PathLike[str], task: TaskKind | None = None) -> Iterator[Example]:
    """The questions of every file that `path` names. A record that cannot be read is an error."""
    for source in map(Source, data_files(path, task)):
        for example in read_source(source, identify(source, task)):
            if isinstance(example, BadRecord):
                raise InputError(example.message)
            yield example


def read_each(
    path: str | os.PathLike[str], read: Callable[[Source], Iterator[_Item]], skip: Callable[[str], bool] | None = None
) -> Iterator[_Item | BadRecord]:
    """`read` of every file that `path` names. A file that fails is a BadRecord, unless nothing at all can be read."""
    failures: list[str] = []

    def folder_failed(error: OSError) -> None:
        failures.append(f"{error.filename}: cannot be read: {error.strerror}")

    last_read = None
    try:
        for name in data_files(path, on_error=folder_failed):
            try:
                for item in () if skip and skip(name) else read(Source(name)):
                    yield from map(BadRecord, failures)
                    failures.clear()
                    last_read = name
                    yield item
            except InputError as error:
                failures.append(
                    f"{error}; nothing after this was read from the file" if last_read == name else str(error)
                )
    except InputError:  # No file was found, for which a folder that failed is the better reason.
        if not failures:
            raise
    if last_read is None:
        others = f"; {len(failures) - 1:,} more cannot be read either" if failures[1:] else ""
        raise InputError(failures[0] + others if failures else f"{path}: holds no questions")
    yield from map(BadRecord, failures)


def companions(name: str) -> Iterator[str]:
    """The other files that are read with this one."""
    for each in FORMATS:
        with suppress(InputError):
            if each.companion and (found := each.companion(name)) and each.matches(Source(name)):
                yield found


def data_files(
    path: str | os.PathLike[str], task: TaskKind | None = None, on_error: Callable[[OSError], None] | None = None
) -> Iterator[str]:
    """The files that `path` names. In a folder, those with the suffix of a format for `task`."""
    suffixes = Counter(suffix for each in FORMATS if task in (None, each.task) for suffix in each.suffixes)
    return expand(path, tuple(suffix for suffix, _ in suffixes.most_common()), on_error)


def read_source(source: Source, file_format: Format) -> Iterator[Example | BadRecord]:
    """The records of one file, which must have at least one."""
    examples = file_format.read(source)
    if (first := next(examples, None)) is None:
        raise InputError(f"{source.name}: holds no questions")
    yield first
    yield from examples


def identify(source: Source, task: TaskKind | None = None) -> Format:
    """The file's format, or an InputError that says what was found instead."""
    found = next((each for each in FORMATS if each.matches(source)), None)
    if found is not None and task in (None, found.task):
        return found
    what = f"{found.task.value} questions ({found.name})" if found else _describe(source)
    names = ", ".join(each.name for each in FORMATS if task in (None, each.task))
    expected = f"{f'{task.value} ' if task else ''}questions ({names})"
    advice = f"; a model for them is {_MODEL_FOR[found.task]}" if found else ""
    raise InputError(f"{source.name}: found {what}; expected {expected}{advice}")


def _describe(source: Source) -> str:
    if not source.head and not source.keys:
        return "an empty file"
    if source.head and source.head[0].startswith(("PK\x03\x04", "\ufffd\ufffd\x11")):
        return "a workbook or a zip file (save a sheet as CSV UTF-8, or unpack the file)"
    if not source.keys and any("\ufffd" in line for line in source.head):
        deque(read_lines(source.name), maxlen=0)  # Raises the error that names the line.
    if source.keys:
        kind = "Parquet with the columns" if source.is_parquet else "JSON with the keys"
        return f"{kind} {', '.join(repr(key[:30]) for key in sorted(source.keys)[:8])}"
    return f"text that starts {source.head[0][:60]!r}, and no header row with a question and a passage column"
