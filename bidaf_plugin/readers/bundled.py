"""The trained models that come with the package, each as an archive and as an exported model."""

import os
from pathlib import Path

from bidaf_plugin.text.languages import CHINESE, ENGLISH

NAMES = ("accurate", "balanced", "fast", "bidaf", "chinese")
# Not a model: it sends each question to the model for its language, and to the English one if there is none.
AUTO = "auto"
FOR_LANGUAGE = {ENGLISH: "accurate", CHINESE: "chinese"}
MODEL_KINDS = f"{', '.join(map(repr, NAMES))}, an exported model, an archive, hf://ORG/NAME or a Hugging Face folder"
FOLDER = Path(__file__).resolve().parent.parent / "bundled"


def archive_path(model: str | Path) -> Path:
    """A bundled model's archive for its name, and any other path as it is."""
    return _path(model, "tar.gz")


def exported_path(model: str | Path) -> Path:
    """A bundled model's export for its name, and any other path as it is."""
    return _path(model, "onnx.zip")


def files_read(model: str) -> list[Path]:
    """What answering with that model may read. A bundled export may take weights from its archive."""
    names = FOR_LANGUAGE.values() if model == AUTO else [model]
    return list(dict.fromkeys(path(name) for name in names for path in (exported_path, archive_path)))


def _path(model: str | Path, suffix: str) -> Path:
    return FOLDER / f"{model}.{suffix}" if model in NAMES else Path(os.path.expanduser(model))
