"""Lets a bundled export leave out the large matrices that the archive beside it holds, so that each is stored once.

A bundled reranker's matrices are near to a reader's, so it stores the differences, which compress far better.
`weights.th` is a zip with one member for each tensor's raw bytes, so they can be read without torch.
"""

import io
import json
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bidaf_plugin.errors import InputError


class Gap(NamedTuple):
    """Where a member of `weights.th` belongs in the whole graph. With `rows`, it is a matrix of bytes, transposed."""

    offset: int
    member: str
    rows: int


def shared_archive(model: Path) -> Path | None:
    """The archive that a model needs beside it, if it is such an export."""
    with model.open("rb") as content:
        if content.read(2) != b"PK":
            return None
    with zipfile.ZipFile(model) as file:
        shared = json.loads(file.read("model.json")).get("shared")
    return model.with_name(shared["archive"]) if shared else None


def read_tensors(archive: Path) -> dict[str, bytes]:
    """The members of the archive's `weights.th`."""
    try:
        with tarfile.open(archive, "r|gz") as files:
            weights = next(files.extractfile(each) for each in files if each.name == "weights.th")
            with zipfile.ZipFile(io.BytesIO(weights.read() if weights else b"")) as tensors:
                return {name: tensors.read(name) for name in tensors.namelist()}
    except (OSError, StopIteration, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error):
        advice = "`bidaf export` writes a model that stands alone"
        raise InputError(f"{archive} is missing or damaged, and the export beside it needs it; {advice}") from None


def cut(graph: bytes, tensors: Mapping[str, bytes], rows: Mapping[str, int]) -> tuple[bytes, list[Gap]]:
    """The graph without those of the tensors in `rows` that it has, as they are or transposed."""
    found = (
        Gap(graph.find(laid_out(tensors[member], each)), member, each) for member in rows for each in (0, rows[member])
    )
    parts, gaps, position = [], [], 0
    for gap in sorted(found):
        if gap.offset >= position:
            parts.append(graph[position : gap.offset])
            gaps.append(gap)
            position = gap.offset + len(tensors[gap.member])
    return b"".join([*parts, graph[position:]]), gaps


def restored(graph: bytes, gaps: Iterable[Sequence], tensors: Mapping[str, bytes]) -> bytes:
    """Undoes `cut`."""
    rest, whole = io.BytesIO(graph), io.BytesIO()
    for offset, member, rows in gaps:
        whole.write(rest.read(offset - whole.tell()))
        whole.write(laid_out(tensors[member], rows))
    whole.write(rest.read())
    return whole.getvalue()


def with_added(graph: bytes, places: Iterable[Sequence], tensors: Mapping[str, bytes], sign: int = 1) -> bytes:
    """Each tensor is added to the bytes at its place, a `Gap`, or taken from them. Sums wrap, so nothing is lost."""
    content = np.frombuffer(graph, np.int8).copy()
    for offset, member, rows in places:
        content[offset : offset + len(tensors[member])] += sign * np.frombuffer(
            laid_out(tensors[member], rows), np.int8
        )
    return content.tobytes()


def laid_out(tensor: bytes, rows: int) -> bytes:
    """As a graph holds it: see `Gap`."""
    return np.frombuffer(tensor, np.int8).reshape(rows, -1).T.tobytes() if rows else tensor
