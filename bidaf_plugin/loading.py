"""From a model's name to a reader, and to a form that can be sent to another process or machine."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from bidaf_plugin.answering.pipeline import Pipeline
from bidaf_plugin.answering.routing import ByLanguage
from bidaf_plugin.errors import InputError, needs_allennlp
from bidaf_plugin.readers.bundled import AUTO, MODEL_KINDS, NAMES, exported_path
from bidaf_plugin.readers.exported import ExportedModel
from bidaf_plugin.readers.hugging_face.cross_encoder import NO_RERANKER, load_reranker
from bidaf_plugin.readers.hugging_face.locating import HUB, is_checkpoint, is_transformer, load_transformer
from bidaf_plugin.readers.hugging_face.span_reader import SpanReader
from bidaf_plugin.readers.onnx_backend import onnx_reader
from bidaf_plugin.readers.protocols import Reader
from bidaf_plugin.readers.shared_weights import shared_archive

Name = str | Path


def load_pipeline(model: Name, reranker: Name | None) -> Pipeline:
    """With 'auto', each question goes to the bundled model for its language, which is loaded on first use."""
    if model == AUTO:
        return Pipeline(ByLanguage(load_reader), load_reranker(reranker))
    reader = load_reader(model)
    return Pipeline(lambda question, text: reader, load_reranker(reranker))


def load_reader(model: Name) -> Reader:
    """`model` is one of MODEL_KINDS, or a run folder."""
    path = exported_path(model)
    name = str(model) if model in NAMES or str(model).startswith(HUB) else path.name
    if model not in NAMES and is_transformer(model):
        return SpanReader(load_transformer(model, "reader"), name)
    if not path.exists():
        advice = (
            "the model that was called 'default' is 'balanced'" if model == "default" else f"a model is {MODEL_KINDS}"
        )
        raise InputError(f"{path}: no such file; {advice}")
    if path.is_file() and not _is_archive(path):
        return onnx_reader(ExportedModel.load(path), name)
    with needs_allennlp("an archive"):
        from bidaf_plugin.components.archives.archives import open_archive
        from bidaf_plugin.components.models.torch_backend import torch_reader
    archive = open_archive(path)
    return torch_reader(archive.model.eval(), archive.validation_dataset_reader, name, path)


def _is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


@dataclass(frozen=True)
class PortableModel:
    """A bundled or Hugging Face model's name, or any other model's file name and content.

    A path would not do: the receiver may not see the file, and training again may replace it.
    """

    name: str | None
    content: bytes | None = field(default=None, repr=False)
    # The name and content of the archive that holds an export's matrices.
    archive: tuple[str, bytes] | None = field(default=None, repr=False)

    @classmethod
    def read(cls, model: Name | None) -> "PortableModel":
        """`model` is what `load_pipeline` takes for a reader or a reranker."""
        if model is None or model in (AUTO, NO_RERANKER, *NAMES) or str(model).startswith(HUB):
            return cls(None if model is None else str(model))
        path = exported_path(model)
        if is_checkpoint(path):
            return cls(os.path.abspath(path))
        file = path / "model.tar.gz" if path.is_dir() else path
        archive = shared_archive(file)
        return cls(file.name, file.read_bytes(), (archive.name, archive.read_bytes()) if archive else None)

    @contextmanager
    def as_name(self) -> Iterator[Name | None]:
        """What loads the model, inside the block."""
        if self.content is None or self.name is None:
            yield self.name
            return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, self.name)
            path.write_bytes(self.content)
            if self.archive:
                Path(folder, self.archive[0]).write_bytes(self.archive[1])
            yield path


@lru_cache(maxsize=2)  # A pool sends the Answerer again with every task.
def load_portable(model: PortableModel, reranker: PortableModel) -> Pipeline:
    """In the process that received them."""
    with model.as_name() as model_name, reranker.as_name() as reranker_name:
        return load_pipeline(model_name or AUTO, reranker_name)
