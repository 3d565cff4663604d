"""Which files of a folder are read, beyond what their names say, and in which encoding."""

import codecs
import os
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from bidaf_plugin.errors import InputError


class Selection(NamedTuple):
    """Globs for files to `exclude`, and for files of other kinds to `include` as text. `exclude` wins.

    A glob is compared with the end of a file's path, and of the folders above it, whatever the letter case.
    """

    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    encoding: str | None = None

    @classmethod
    def of(cls, exclude: str | Iterable[str], include: str | Iterable[str], encoding: str | None) -> "Selection":
        """From a user's settings. Raises InputError for an unknown encoding."""
        try:
            b" ".decode(encoding or "utf-8", "ignore")
        except LookupError:
            raise InputError(f"{encoding!r} is not the name of an encoding, such as cp1252 or gb18030") from None
        excluded, included = ((each,) if isinstance(each, str) else tuple(each) for each in (exclude, include))
        return cls(excluded, included, encoding and codecs.lookup(encoding).name)

    def excludes(self, name: str, top: str) -> bool:
        """`top` is the file or folder that the user named."""
        return _matches(self.exclude, name, top)

    def includes(self, name: str, top: str) -> bool:
        return _matches(self.include, name, top)

    def updated(self, later: "Selection") -> "Selection":
        """A glob that is given for one list leaves the other."""
        return Selection(
            _joined(self.exclude, later.exclude, without=later.include),
            _joined(self.include, later.include, without=later.exclude),
            later.encoding or self.encoding,
        )


USUAL = Selection()


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Both are absolute and normalised."""
    return path == folder or path.startswith(os.path.join(folder, ""))


def _joined(old: Iterable[str], new: Iterable[str], without: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*(each for each in old if each not in without), *new]))


def _matches(globs: tuple[str, ...], name: str, top: str) -> bool:
    if not globs:
        return False
    path, outermost = (PurePath(os.path.abspath(each).lower()) for each in (name, top))
    places = (path, *path.parents)[: len(path.parts) - len(outermost.parts) + 1]
    return any(place.match(each) for glob in globs for each in _spelt_out(glob, len(path.parts)) for place in places)


def _spelt_out(glob: str, depth: int) -> Iterator[str]:
    """`PurePath.match` takes `**` for one folder."""
    before, stars, after = os.path.expanduser(glob).lower().partition("/**/")
    if not stars:
        yield from [before] if PurePath(before).parts else []
        return
    for count in range(depth):
        yield from _spelt_out(f"{before}/{'*/' * count}{after}", depth - count)
