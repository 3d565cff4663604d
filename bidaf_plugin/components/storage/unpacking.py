"""Unpacks an archive safely. AllenNLP's own extraction can write outside its folder."""

import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from allennlp.models.archival import CONFIG_NAME
from torch import Tensor

from bidaf_plugin.components.storage.byte_weights import restore_floats
from bidaf_plugin.corpora.fields import required
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import parse_json, read_text
from bidaf_plugin.limits import MAX_UNPACKED_BYTES, MAX_UNPACKED_FILES, check_limit
from bidaf_plugin.readers.bundled import archive_path

WEIGHTS_NAME = "weights.th"
_NEEDED = (CONFIG_NAME, WEIGHTS_NAME, "vocabulary/non_padded_namespaces.txt")


@contextmanager
def unpacked(model: str | Path) -> Iterator[Path]:
    """`model` is a `model.tar.gz`, the run folder that holds it, or a bundled model's name."""
    path = archive_path(model)
    if path.is_dir():
        path /= "model.tar.gz"
    if not path.exists():
        raise InputError(f"{path}: no such file")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        extract(path, folder)
        if missing := [needed for needed in _NEEDED if not (folder / needed).is_file()]:
            raise InputError(f"{path}: not a whole AllenNLP archive (it has no {missing[0]})")
        yield folder


def base_name(stored: str) -> str:
    """A stored run's config may call the balanced model by the name that it had then."""
    return "balanced" if stored == "default" and not Path(stored).exists() else stored


def read_config(folder: Path, model: str | Path) -> dict[str, Any]:
    """The config in an unpacked archive. `model` names the archive in errors."""
    place = f"{model}, {CONFIG_NAME}"
    config = parse_json(read_text(str(folder / CONFIG_NAME)), place)
    required(required(config, "model", dict, place), "type", str, f"{place}, model")
    return config


def read_weights(folder: Path) -> dict[str, Tensor]:
    """The state dict in an unpacked archive, on the CPU."""
    weights = torch.load(folder / WEIGHTS_NAME, map_location="cpu")
    restore_floats(weights)
    return weights


def extract(path: Path, folder: Path, is_limited: bool = True) -> None:
    """Writes the archive's regular files into `folder`, a resolved path. Raises InputError for any other member."""
    try:
        _extract(path, folder, is_limited)
    except (EOFError, tarfile.TarError, zlib.error, OSError) as error:
        if getattr(error, "errno", None):  # The disk's fault, and not the archive's.
            raise
        advice = "`allennlp train --recover` writes a run's archive again"
        raise InputError(f"{path}: not a whole AllenNLP archive ({str(error).splitlines()[0]}); {advice}") from None


def _extract(path: Path, folder: Path, is_limited: bool) -> None:
    size = 0
    with tarfile.open(path, "r:gz") as archive:
        for count, member in enumerate(archive, 1):
            size += member.size
            if is_limited:
                check_limit(f"{path} unpacks to", size, "bytes or more", MAX_UNPACKED_BYTES)
                check_limit(f"{path} unpacks to", count, "files or more", MAX_UNPACKED_FILES)
            if member.isdir():
                continue
            # Not tarfile's own filter, which Python has only from 3.10.12 and 3.11.4 on.
            target = (folder / member.name).resolve()
            if not member.isfile() or folder not in target.parents:
                raise InputError(f"{path}: {member.name!r} is not a plain file inside the archive's folder")
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                shutil.copyfileobj(archive.extractfile(member), file)  # type: ignore[arg-type]
        archive.fileobj.read(1 << 20)  # gzip checks its sum only at the end.
