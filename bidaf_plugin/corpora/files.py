"""From a data path (a file, folder, glob, `.gz` or URL) to text and JSON."""

import glob
import gzip
import io
import json
import os
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from bidaf_plugin.text.errors import InputError

# DailyMail has 879,000 files in one folder. They are put in order this many at a time, in constant memory.
_SORTED_AT_ONCE = 30_000
# A SQuAD file is one line, and the largest in use have about 100 million characters.
MAX_LINE_CHARACTERS = 500_000_000


def expand(path: str | os.PathLike[str], suffixes: tuple[str, ...]) -> Iterator[str]:
    """The files that `path` names. A folder stands for the files below it with one of `suffixes`, gzipped or not."""
    name = os.path.expanduser(path)
    if os.path.isdir(name):
        files: Iterator[str] = (file for file in walk(name) if _is_data(os.path.basename(file).lower(), suffixes))
        problem = f"the folder holds no {' or '.join(suffixes)} file"
    elif _is_url(name) or os.path.exists(name):
        files, problem = iter([name]), ""
    else:
        files, problem = filter(os.path.isfile, sorted(glob.glob(name, recursive=True))), "no such file"
    if (first := next(files, None)) is None:
        raise InputError(f"{name}: {problem}")
    yield first
    yield from files


def walk(folder: str, on_error: Callable[[OSError], None] | None = None) -> Iterator[str]:
    """Everything below `folder` but hidden files and folders. A link to a folder is listed, and not followed."""
    try:
        entries = os.scandir(folder)
    except OSError as error:
        if on_error is None:
            raise InputError(f"{folder}: cannot be read: {error.strerror}") from None
        on_error(error)
        return
    with entries:
        while some := sorted(islice(entries, _SORTED_AT_ONCE), key=lambda entry: entry.name):
            for entry in some:
                if not entry.name.startswith("."):
                    yield from walk(entry.path, on_error) if entry.is_dir(follow_symlinks=False) else [entry.path]


def decode_text(content: bytes, name: str) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise InputError(f"{name}: not UTF-8 text; save it as UTF-8") from None


def read_text(name: str) -> str:
    return "".join(read_lines(name))


def read_lines(name: str, errors: str = "strict") -> Iterator[str]:
    """Each line with its own line end. The file is UTF-8, or UTF-16 as Windows saves it."""
    number = 0
    try:
        with _open(name) as binary:
            encoding = json.detect_encoding(binary.peek(4)[:4])  # type: ignore[attr-defined]
            text = io.TextIOWrapper(binary, encoding, errors, newline="")
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise InputError(f"{name}, line {number}: the limit is {MAX_LINE_CHARACTERS:,} characters a line")
                yield line
    except UnicodeDecodeError as error:
        number += error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {number}: not UTF-8 text; save the file as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def parse_json(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise InputError(f"{place}: the JSON is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{place}: not valid JSON: {error}") from None


def _is_data(name: str, suffixes: tuple[str, ...]) -> bool:
    return name.removesuffix(".gz").endswith(suffixes) and not name.startswith(("readme.", "license.", "licence."))


def _open(name: str) -> IO[bytes]:
    path = _download(name) if _is_url(name) else Path(name)
    return gzip.open(path) if name.lower().endswith(".gz") else path.open("rb")  # type: ignore[return-value]


def _is_url(name: str) -> bool:
    return "://" in name


def _download(url: str) -> Path:
    from cached_path import cached_path  # Slow to import, and local files do without it.

    try:
        return cached_path(url)
    except Exception as error:  # Each scheme's client has error classes of its own.
        raise InputError(f"{url}: cannot be downloaded: {error}") from None
