"""A model in a form that can be pickled and sent to another process or machine."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bidaf_plugin.runtime.bundled import AUTO, NAMES, exported_path
from bidaf_plugin.runtime.shared_weights import shared_archive


@dataclass(frozen=True)
class PortableModel:
    """A bundled model's name or 'auto', or any other model's file name and content.

    A path would not do: the receiver may not see the file, and training again may replace it.
    """

    name: str
    content: bytes | None = field(default=None, repr=False)
    # The name and content of the archive that holds an export's matrices.
    archive: tuple[str, bytes] | None = field(default=None, repr=False)

    @classmethod
    def read(cls, model: str | Path) -> "PortableModel":
        """`model` is a bundled model's name, an exported model, an archive or a run folder."""
        if model in (AUTO, *NAMES):
            return cls(str(model))
        path = exported_path(model)
        file = path / "model.tar.gz" if path.is_dir() else path
        archive = shared_archive(file)
        return cls(file.name, file.read_bytes(), (archive.name, archive.read_bytes()) if archive else None)

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        """A path to load the model from, inside the block."""
        if self.content is None:
            yield exported_path(self.name)
            return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, self.name)
            path.write_bytes(self.content)
            if self.archive:
                Path(folder, self.archive[0]).write_bytes(self.archive[1])
            yield path
