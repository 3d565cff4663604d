"""Lets one process at a time rewrite a file."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bidaf_plugin.files.termination import on_termination

if sys.platform != "win32":
    import fcntl


@contextmanager
def locked(path: Path, wait_seconds: float) -> Iterator[None]:
    """Raises TimeoutError if another process or thread holds the lock for too long. A killed process loses it.

    The filelock package would leave its file behind, and AllenNLP pins a version that makes removing it unsafe.
    """
    lock, deadline = path.with_name(f".lock-{path.name}"), time.monotonic() + wait_seconds
    lock.parent.mkdir(parents=True, exist_ok=True)
    while (descriptor := _acquire(lock)) is None:
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)
    try:
        with on_termination(lock.unlink):
            yield
    finally:
        with suppress(OSError):
            lock.unlink()
        os.close(descriptor)


def _acquire(lock: Path) -> int | None:
    if sys.platform == "win32":
        with suppress(FileExistsError):
            return os.open(lock, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        return None
    try:
        descriptor = os.open(lock, os.O_CREAT | os.O_RDWR, 0o666)
    except PermissionError:
        if not lock.exists():
            raise
        descriptor = os.open(lock, os.O_RDONLY)  # It is another user's.
    with suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(descriptor), lock.stat()):  # Otherwise its holder removed it meanwhile.
            return descriptor
    os.close(descriptor)
    return None
