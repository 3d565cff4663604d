"""Keeps a command from writing over one of its own inputs."""

import logging
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from bidaf_plugin.corpora.formats import companions, data_files
from bidaf_plugin.documents.collection import document_files
from bidaf_plugin.documents.selection import USUAL, Selection
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.writing import check_writable
from bidaf_plugin.readers.hugging_face.locating import is_checkpoint
from bidaf_plugin.retrieval.index import Index, indexed_paths

logger = logging.getLogger(__name__)


def refuse_to_overwrite(
    output: Path | None, *inputs: str | Path | None, is_earlier_output: Callable[[str], bool] | None = None
) -> None:
    """Call it before any work. It refuses an `output` that cannot be written, or that is an input under any name.

    Standard output is checked too. An input is a file, a glob, or a folder, which stands for its data files.
    A file that a folder or glob only happens to hold may be written if it is empty or `is_earlier_output`.
    """
    written = _written(output)
    for given in map(str, filter(None, inputs) if written else ()):
        named = os.path.expanduser(given.removeprefix("file://"))
        for name in _files(given, named):
            if (clash := written.get(_identity(name))) is None:
                continue
            if name in (given, named) or (
                os.path.getsize(name) and not (is_earlier_output and is_earlier_output(name))
            ):
                other_name = "" if name == clash else f" ({name})"
                raise InputError(f"{clash} is one of the inputs{other_name}; choose another name for the output")


def refuse_to_overwrite_documents(output: Path | None, paths: Iterable[str], selection: Selection = USUAL) -> None:
    """As `refuse_to_overwrite`, for files and folders of documents. An empty file has nothing to lose."""
    written = _written(output)
    for path in paths if written else ():
        for name in document_files(path, lambda _: None, selection):
            if _identity(name) in written and os.path.getsize(name):
                refuse_to_overwrite(output, name)


def refuse_to_overwrite_indexed(output: Path | None, index: Index) -> None:
    """As `refuse_to_overwrite_documents`, for what an index holds or would read in its next update."""
    if _written(output):
        refuse_to_overwrite_documents(output, indexed_paths(index))


def skipping_output(output: Path | None) -> Callable[[str], bool]:
    """Tells a reader which files are the command's own output, and tells the user when it meets one."""
    written = _written(output)

    def skip(name: str) -> bool:
        if is_output := bool(written) and _identity(name) in written:
            logger.warning("%s is the output, so it is not read", name)
        return is_output

    return skip


def model_file(path: Path) -> Path:
    """The file that is read for a model, which may be named by its run folder."""
    return path / "model.tar.gz" if os.path.isdir(path) else path


def model_inputs(path: Path) -> list[Path]:
    """As `model_file`, and for a Hugging Face folder the files of its weights, config and tokenizer."""
    if not is_checkpoint(path):
        return [model_file(path)]
    return [each for each in path.iterdir() if each.suffix in (".json", ".txt", ".model", ".safetensors", ".bin")]


def _written(output: Path | None) -> dict[tuple[int, int] | None, str]:
    """The names of the outputs that are existing files, by identity. A terminal or /dev/null has nothing to lose."""
    found = {}
    with suppress(OSError, ValueError):  # Standard output may be no file at all.
        found["standard output"] = os.fstat(sys.stdout.fileno())
    if output and (status := check_writable(output)):
        found[str(output)] = status
    return {(each.st_dev, each.st_ino): name for name, each in found.items() if stat.S_ISREG(each.st_mode)}


def _identity(name: str) -> tuple[int, int] | None:
    try:
        status = os.stat(name)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _files(given: str, expanded: str) -> Iterator[str]:
    yield given  # Not every reader expands `~`.
    with suppress(InputError):  # Whoever reads the input reports what is missing or unreadable.
        for name in data_files(expanded, on_error=lambda _: None):
            yield name
            yield from companions(name)
