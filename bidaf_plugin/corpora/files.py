"""From a data path (a file, folder, glob, `.gz` or URL) to text and JSON."""

import glob
import gzip
import json
import os
import zlib
from pathlib import Path
from typing import Any

from bidaf_plugin.text.errors import InputError


def expand(path: str | os.PathLike[str], suffixes: tuple[str, ...]) -> list[str]:
    """The files that `path` names. A folder stands for the files below it with one of `suffixes`, gzipped or not."""
    name = os.path.expanduser(path)
    if os.path.isdir(name):
        below = glob.glob(os.path.join(glob.escape(name), "**"), recursive=True)
        files = [file for file in below if file.lower().removesuffix(".gz").endswith(suffixes)]
        problem = f"the folder holds no {' or '.join(suffixes)} file"
    elif _is_url(name) or os.path.exists(name):
        return [name]
    else:
        files = glob.glob(name, recursive=True)
        problem = "no such file"
    files = sorted(filter(os.path.isfile, files))
    if not files:
        raise InputError(f"{name}: {problem}")
    return files


def read_text(name: str) -> str:
    try:
        content = (_download(name) if _is_url(name) else Path(name)).read_bytes()
        return (gzip.decompress(content) if name.lower().endswith(".gz") else content).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: not UTF-8 text; save the file as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def parse_json(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise InputError(f"{place}: the JSON is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{place}: not valid JSON: {error}") from None


def _is_url(name: str) -> bool:
    return "://" in name


def _download(url: str) -> Path:
    from cached_path import cached_path  # Slow to import, and local files do without it.

    try:
        return cached_path(url)
    except Exception as error:  # Each scheme's client has error classes of its own.
        raise InputError(f"{url}: cannot be downloaded: {error}") from None
