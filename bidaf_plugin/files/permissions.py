"""Who besides its owner may read a file, so that a copy of its text shows no more."""

import os
import stat
from collections.abc import Iterable
from functools import cache
from pathlib import Path


def mode_for_copy(copy: Path, mode: int, originals: Iterable[str]) -> int:
    """`mode` for the existing file `copy`, less the rights of those who may not read every original.

    A closed folder on the way to an original counts too, unless it also shields the copy.
    """
    status, shared = copy.stat(), set(copy.resolve().parents)

    def allowed(path: Path, for_group: int, for_others: int) -> int:
        own = path.stat()
        others = own.st_mode & for_others
        group = own.st_mode & for_group if own.st_gid == status.st_gid else others
        return stat.S_IRWXU | stat.S_IRWXG * bool(group) | stat.S_IRWXO * bool(others)

    @cache
    def through(folder: Path) -> int:
        if folder in shared or folder == folder.parent:
            return 0o777
        return through(folder.parent) & allowed(folder, stat.S_IXGRP, stat.S_IXOTH)

    for path in map(Path, map(os.path.realpath, originals)):
        try:
            mode &= through(path.parent) & allowed(path, stat.S_IRGRP, stat.S_IROTH)
        except OSError:
            mode &= stat.S_IRWXU
    return mode
