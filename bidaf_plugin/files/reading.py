"""From a data path (a file, folder, glob, `.gz` or URL) to text and JSON."""

import glob
import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import IO, Any

from bidaf_plugin.errors import InputError
from bidaf_plugin.files.downloading import download
from bidaf_plugin.limits import MAX_FILE_BYTES, MAX_JSON_DEPTH, MAX_LINE_CHARACTERS, check_limit

# DailyMail has 879,000 files in one folder. They are put in order this many at a time, in constant memory.
_SORTED_AT_ONCE = 30_000
_BLOCK_BYTES = 1 << 20


def expand(
    path: str | os.PathLike[str], suffixes: tuple[str, ...], on_error: Callable[[OSError], None] | None = None
) -> Iterator[str]:
    """The files that `path` names. A folder stands for the files below it with one of `suffixes`, gzipped or not.

    Links to folders are followed, and a folder that is reached twice is read once.
    """
    name = os.path.expanduser(path)
    if os.path.isdir(name):
        below = _walk(name, on_error, entered=set())
        files: Iterator[str] = (file for file in below if _is_data(os.path.basename(file).lower(), suffixes))
        problem = f"the folder holds no {' or '.join(suffixes)} file"
    elif _is_url(name) or os.path.exists(name):
        files, problem = iter([name]), ""
    else:
        # A broken link is listed too, so that reading it says what is wrong.
        files, problem = filterfalse(os.path.isdir, _matches(name)), "no such file"
    if (first := next(files, None)) is None:
        raise InputError(f"{name}: {problem}")
    yield first
    yield from files


def with_wildcards(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Expands `~` and wildcards, which Windows' shells leave to the program. A path that exists stays as it is."""
    names = map(os.path.expanduser, paths)
    return [each for name in names for each in ([] if os.path.lexists(name) else _matches(name)) or [name]]


def _matches(pattern: str) -> list[str]:
    return sorted(glob.glob(pattern, recursive=True))


def walk(folder: str, on_error: Callable[[OSError], None], is_left_out: Callable[[str], bool]) -> Iterator[str]:
    """Everything below `folder` but hidden files and folders. A link to a folder is listed, and not followed."""
    return _walk(folder, on_error, None, is_left_out)


def _walk(
    folder: str,
    on_error: Callable[[OSError], None] | None,
    entered: set[str] | None,
    is_left_out: Callable[[str], bool] = lambda _: False,
) -> Iterator[str]:
    """Links are followed if there is a set for the folders `entered` so far."""
    if entered is not None:
        if (real := os.path.realpath(folder)) in entered:
            return
        entered.add(real)
    try:
        os.stat(os.path.join(folder, os.curdir))  # A folder may show its names and yet withhold its files.
        entries = os.scandir(folder)
    except OSError as error:
        error.filename = folder
        if on_error is None:
            raise InputError(f"{folder}: cannot be read: {error.strerror}") from None
        on_error(error)
        return
    with entries:
        while some := sorted(islice(entries, _SORTED_AT_ONCE), key=lambda entry: entry.name):
            for entry in some:
                if not entry.name.startswith(".") and not is_left_out(entry.path):
                    is_folder = entered is not None and os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
                    yield from _walk(entry.path, on_error, entered, is_left_out) if is_folder else [entry.path]


def decode_text(content: bytes | bytearray, name: str) -> str:
    """UTF-8, or UTF-16 as Windows saves it."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise _not_text(name, error) from None


def read_text(name: str) -> str:
    """The whole file, decoded."""
    return decode_text(_content(name, MAX_FILE_BYTES), name)


def read_bytes(name: str, max_bytes: int) -> bytes:
    """The whole file. Raises InputError if it has more than `max_bytes`."""
    return bytes(_content(name, max_bytes))


def _content(name: str, max_bytes: int) -> bytearray:
    content = bytearray()
    with open_binary(name) as binary:
        while block := binary.read(_BLOCK_BYTES):  # A gzipped file's size is not known beforehand.
            content += block
            check_limit(f"{name}: has", len(content), "bytes or more", max_bytes)
    return content


def read_lines(name: str, errors: str = "strict") -> Iterator[str]:
    """Each line with its own line end."""
    number = 0
    with open_binary(name) as binary:
        encoding = json.detect_encoding(binary.peek(4)[:4])  # type: ignore[attr-defined]
        text = io.TextIOWrapper(binary, encoding, errors, newline="")
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(f"{name}, line {number}: the limit is {MAX_LINE_CHARACTERS:,} characters a line")
                yield line
        except UnicodeDecodeError as error:
            raise _not_text(name, error, number) from None


def parse_json(text: str, place: str) -> Any:
    """Raises InputError, which names `place`, for JSON that is invalid or nested too deeply."""
    try:
        value = json.loads(text)
        if not _is_too_deep(value):
            return value
    except RecursionError:
        pass
    except ValueError as error:
        raise InputError(f"{place}: not valid JSON: {error}") from None
    raise InputError(f"{place}: the JSON is nested too deeply; the limit is {MAX_JSON_DEPTH} levels")


def _is_too_deep(value: Any) -> bool:
    level = [[value]]
    for _ in range(MAX_JSON_DEPTH + 1):
        children = chain.from_iterable(each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [child for child in children if type(child) in (dict, list)]):
            return False
    return True


def _not_text(name: str, error: UnicodeDecodeError, lines_before: int = 0) -> InputError:
    line = lines_before + len(re.findall(rb"\r\n?|\n", error.object[: error.start])) + 1
    return InputError(f"{name}, line {line}: not UTF-8 text; save the file as UTF-8")


def _is_data(name: str, suffixes: tuple[str, ...]) -> bool:
    return name.removesuffix(".gz").endswith(suffixes) and not name.startswith(("readme.", "license.", "licence."))


@contextmanager
def open_binary(name: str) -> Iterator[IO[bytes]]:
    """The file's bytes, downloaded and gunzipped if need be. A failure to read them is an InputError."""
    path = download(name) if _is_url(name) else Path(name)
    try:
        with gzip.open(path) if name.lower().endswith(".gz") else path.open("rb") as binary:
            yield binary  # type: ignore[misc]
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _is_url(name: str) -> bool:
    return "://" in name
