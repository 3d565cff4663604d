"""Writes a file whole or not at all."""

import glob
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from bidaf_plugin.errors import InputError
from bidaf_plugin.files.permissions import mode_for_copy
from bidaf_plugin.files.termination import on_termination

PARTIAL_PREFIX = ".partial-"
_DESCRIPTOR = re.compile(r"(?:/dev|(?P<process>/proc/\d+)(?:/task/\d+)?)/fd/(?P<number>\d{1,9})")
_MAX_LINKS = 40


def check_writable(path: Path) -> os.stat_result | None:
    """The status of what writing to `path` would change, or None if it is new. Refuses what must not be written."""
    try:
        descriptor = _descriptor(path)
        if isinstance(descriptor, int):
            os.write(descriptor, b"")  # Fails unless it is open for writing.
            return os.fstat(descriptor)
        # `missing/../a` does not exist, and yet it leads to `a`.
        target = path if os.path.exists(path) else os.path.realpath(path)
        status = os.stat(target)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    if stat.S_ISDIR(status.st_mode):
        raise InputError(f"{path} is a folder; name a file")
    # Renaming asks only the folder's permission, and root has every permission.
    if not status.st_mode & 0o222 or not os.access(target, os.W_OK):
        raise InputError(f"{path} is read-only; make it writable, or choose another name")
    return status


@contextmanager
def replacing(path: Path, originals: Sequence[str] | None = None) -> Iterator[Path]:
    """A path to write to, which takes the place and the mode of `path` only if the writing ends well.

    `originals` are files whose text it holds. The list may grow meanwhile, so the file is private until the end.
    Then it is closed to whoever may not read them all.
    """
    old = check_writable(path)
    if (descriptor := _descriptor(path)) is not None:
        folder = tempfile.TemporaryDirectory()
        with on_termination(folder.cleanup), folder:
            yield (whole := Path(folder.name, path.name))
            with whole.open("rb") as source, _continuing(descriptor, "b") as file:
                shutil.copyfileobj(source, file)
        return
    if old and not stat.S_ISREG(old.st_mode):  # Such as /dev/null, which must not be replaced.
        yield path
        return
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path)
    partial = path.with_name(f"{PARTIAL_PREFIX}{os.getpid()}-{path.name}")
    with on_termination(partial.unlink):
        try:
            _create(partial, old)
            mode = (old or partial.stat()).st_mode
            if originals is not None:
                _create(partial, old, is_private=True)
            yield partial
            with partial.open("rb+") as file:  # Otherwise a power cut could keep the new name and lose the content.
                os.fsync(file.fileno())
            _set_mode(partial, mode_for_copy(partial, mode, originals) if originals else mode)
            partial.replace(path)
        except OSError as error:
            if error.errno and error.filename in (None, str(partial)):
                error.filename = str(path)
            raise
        finally:
            with suppress(OSError):  # It is gone, or was never made.
                partial.unlink()


@contextmanager
def streaming(path: Path) -> Iterator[IO[str]]:
    """As `replacing`, opened for text. A stream such as /dev/stdout gets the text as it comes."""
    if (descriptor := _descriptor(path)) is not None:
        check_writable(path)
        with _continuing(descriptor, "t", "utf-8") as file:
            yield file
    else:
        with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
            yield file


def partial_files(path: Path) -> Iterator[tuple[int, Path]]:
    """The unfinished copies of `path`, each with the id of the process that began it."""
    for each in path.parent.glob(f"{PARTIAL_PREFIX}*-{glob.escape(path.name)}"):
        if (process := each.name.removeprefix(PARTIAL_PREFIX).removesuffix(f"-{path.name}")).isdecimal():
            yield int(process), each


def _remove_abandoned(path: Path) -> None:
    """What a killed process left behind. On Windows, signal 0 would not be a mere question."""
    for process, partial in partial_files(path) if os.name == "posix" else ():
        with suppress(OSError, OverflowError):
            try:
                os.kill(process, 0)
            except ProcessLookupError:
                partial.unlink()


def _create(partial: Path, old: os.stat_result | None, is_private: bool = False) -> None:
    """From its first moment, `partial` shows others no more than the old file does."""
    partial.unlink(missing_ok=True)  # A killed process may have had our id.
    partial.touch(0o600 if old or is_private else 0o666, exist_ok=False)
    if old is None:
        return
    if hasattr(os, "chown"):
        with suppress(OSError):  # Members may set the group, and only root the owner.
            os.chown(partial, -1, old.st_gid)
            os.chown(partial, old.st_uid, -1)
    if not is_private:
        _set_mode(partial, old.st_mode | 0o600)


def _set_mode(path: Path, mode: int) -> None:
    with suppress(OSError):  # Some file systems have no modes.
        path.chmod(stat.S_IMODE(mode))


def _descriptor(path: Path) -> int | Path | None:
    """The open file that a path such as /dev/stdout leads to: its number, or its path if another process has it."""
    for _ in range(_MAX_LINKS):
        path = Path(os.path.realpath(path.parent), path.name)
        if found := _DESCRIPTOR.fullmatch(str(path)):
            return int(found["number"]) if found["process"] in (None, os.path.realpath("/proc/self")) else path
        if not os.path.islink(path):
            break
        path = path.parent / os.readlink(path)
    return None


def _continuing(descriptor: int | Path, kind: str, encoding: str | None = None) -> IO[Any]:
    """Goes on where the descriptor stands. Opening its path anew would erase a file that the shell appends to."""
    sys.stdout.flush()
    if isinstance(descriptor, int):
        return open(descriptor, f"w{kind}", encoding=encoding, closefd=False)
    return descriptor.open(f"a{kind}", encoding=encoding)
