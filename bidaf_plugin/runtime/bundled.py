"""The trained models that come with the package, each as an archive and as an exported model."""

from pathlib import Path

NAMES = ("default", "fast")
_FOLDER = Path(__file__).resolve().parent.parent / "bundled"


def archive_path(model: str | Path) -> Path:
    """A bundled model's archive for its name, and any other path as it is."""
    return _FOLDER / f"{model}.tar.gz" if model in NAMES else Path(model).expanduser()


def exported_path(model: str | Path) -> Path:
    return _FOLDER / f"{model}.onnx.zip" if model in NAMES else Path(model).expanduser()
