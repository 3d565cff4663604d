"""Unpacks an archive safely. AllenNLP's own extraction can write outside its folder."""

import json
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from allennlp.models.archival import CONFIG_NAME

from bidaf_plugin.runtime.bundled import archive_path
from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.limits import MAX_UNPACKED_BYTES, check_limit


@contextmanager
def unpacked(model: str | Path) -> Iterator[Path]:
    """`model` is a `model.tar.gz`, the run folder that holds it, or a bundled model's name."""
    path = archive_path(model)
    if path.is_dir():
        path /= "model.tar.gz"
    with tempfile.TemporaryDirectory() as folder:
        try:
            _extract(path, folder)
            model_type = json.loads(Path(folder, CONFIG_NAME).read_bytes())["model"]["type"]
        except InputError:
            raise
        except (OSError, EOFError, ValueError, KeyError, tarfile.TarError, zlib.error) as error:
            cause = "no such file" if not path.exists() else f"not a whole AllenNLP archive ({error})"
            raise InputError(f"{path}: {cause.splitlines()[0]}") from None
        if not model_type.startswith("bidaf-plugin"):
            raise InputError(f"{path}: holds a {model_type!r} model, not one of this plugin's")
        yield Path(folder)


def _extract(path: Path, folder: str) -> None:
    size = 0
    with tarfile.open(path) as archive:
        for member in archive:
            size += member.size
            check_limit(f"{path} unpacks to", size, "bytes or more", MAX_UNPACKED_BYTES)
            archive.extract(member, folder, filter="data")
