"""One module a file format. A file is known by what it holds, not by its name."""

import os
from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules

from bidaf_plugin.corpora.example import Example, Task
from bidaf_plugin.corpora.files import expand
from bidaf_plugin.corpora.source import BadRecord, Format, Source
from bidaf_plugin.text.errors import InputError

# Every `Format` that a module in this folder defines, so a new format is one new file.
_MODULES = [import_module(module.name) for module in iter_modules(__path__, f"{__name__}.")]
FORMATS = sorted(
    (value for module in _MODULES for value in vars(module).values() if isinstance(value, Format)),
    key=lambda file_format: file_format.loose,
)


def read_examples(path: str | os.PathLike[str], task: Task | None = None) -> Iterator[Example]:
    """The questions of every file that `path` names. A record that cannot be read is an error."""
    for source in sources(path, task):
        for example in read_source(source, identify(source, task)):
            if isinstance(example, BadRecord):
                raise InputError(example.message)
            yield example


def sources(path: str | os.PathLike[str], task: Task | None = None) -> Iterator[Source]:
    suffixes = (suffix for each in FORMATS if task in (None, each.task) for suffix in each.suffixes)
    return map(Source, expand(path, tuple(dict.fromkeys(suffixes))))


def read_source(source: Source, file_format: Format) -> Iterator[Example | BadRecord]:
    examples = file_format.read(source)
    if (first := next(examples, None)) is None:
        raise InputError(f"{source.name}: holds no questions")
    yield first
    yield from examples


def identify(source: Source, task: Task | None = None) -> Format:
    found = next((each for each in FORMATS if each.matches(source)), None)
    if found is not None and task in (None, found.task):
        return found
    what = f"{found.task.value} questions ({found.name})" if found else _describe(source)
    names = ", ".join(each.name for each in FORMATS if task in (None, each.task))
    raise InputError(f"{source.name}: found {what}; expected {f'{task.value} ' if task else ''}questions ({names})")


def _describe(source: Source) -> str:
    if not source.head:
        return "an empty file"
    if source.head[0].startswith(("PK\x03\x04", "\ufffd\ufffd\x11")):
        return "a workbook or a zip file (save a sheet as CSV UTF-8, or unpack the file)"
    if "\ufffd" in source.head[0]:
        return "bytes that are not UTF-8 text (save the file as UTF-8)"
    if source.keys:
        return f"JSON with the keys {', '.join(repr(key[:30]) for key in sorted(source.keys)[:8])}"
    return f"text that starts {source.head[0][:60]!r}, and no header row with a question and a passage column"
