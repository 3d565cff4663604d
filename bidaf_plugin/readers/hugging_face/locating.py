"""From a model's name to its files. Nothing else in the package reaches a network to answer a question."""

import json
import os
from contextlib import suppress
from pathlib import Path

from bidaf_plugin.errors import InputError, needs_transformers
from bidaf_plugin.readers.exported import open_export
from bidaf_plugin.readers.hugging_face.transformer import FORMAT, Kind, Transformer

HUB = "hf://"
KINDS = f"{HUB}ORG/NAME, a folder with a config.json, or a file from `bidaf export`"
_DESCRIPTIONS = {
    "reader": "a model for extractive question answering",
    "reranker": "a cross-encoder",
    "embedder": "an embedding model",
}
_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.spm"]
_OTHER_FORMATS = ["onnx/*", "openvino/*", "coreml/*"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


def is_checkpoint(name: str | Path) -> bool:
    """Whether it names a model on the hub or a folder of transformers'. An AllenNLP run has a config.json too."""
    with suppress(OSError, ValueError, TypeError):
        return _hub_name(name) is not None or "model_type" in json.loads((_local(name) / "config.json").read_bytes())
    return False


def is_transformer(name: str | Path) -> bool:
    """Whether it names a checkpoint, or the export of one."""
    if not _local(name).is_file():
        return is_checkpoint(name)
    # `zipfile.is_zipfile` looks at a file's end, where an AllenNLP archive may have torch's own zip.
    with _local(name).open("rb") as file:
        if file.read(2) != b"PK":
            return False
    with open_export(_local(name)) as (_, settings):
        return settings.get("format") == FORMAT


def load_transformer(name: str | Path, kind: Kind) -> Transformer:
    """`name` is one of KINDS."""
    if is_checkpoint(name):
        with needs_transformers(str(name)):
            from bidaf_plugin.readers.hugging_face.checkpoint import Checkpoint
        transformer = Checkpoint(checkpoint_folder(name), str(name)).transformer()
    elif _local(name).is_file():
        transformer = Transformer.load(_local(name))
    else:
        raise InputError(f"{name}: no such model; the {kind} must be {KINDS}")
    if (found := transformer.settings.kind) != kind:
        flag = {"reader": "--model", "reranker": "--reranker", "embedder": "`bidaf index --embedder`"}[found]
        raise InputError(f"{name}: is not {_DESCRIPTIONS[kind]}; it suits {flag}")
    return transformer


def checkpoint_folder(name: str | Path) -> Path:
    """A model on the hub is downloaded once, and then found in Hugging Face's cache without any connection."""
    if (repository := _hub_name(name)) is None:
        return _local(name)
    from huggingface_hub import snapshot_download

    with suppress(OSError, ValueError):
        cached = Path(snapshot_download(repository, local_files_only=True))
        if _has_weights(cached) and (cached / "config.json").exists() and any(cached.glob("tokenizer*")):
            return cached
    try:
        for weights in _WEIGHTS:
            wanted = [*_SMALL_FILES, weights]
            folder = Path(snapshot_download(repository, allow_patterns=wanted, ignore_patterns=_OTHER_FORMATS))
            if _has_weights(folder):
                break
    except (OSError, ValueError) as error:
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        is_unknown = status in (401, 403, 404) or (isinstance(error, ValueError) and not isinstance(error, OSError))
        cause = "the hub has no such model that you may read" if is_unknown else "the hub cannot be reached"
        raise InputError(f"{name}: {cause}, and it is not in the cache; check the name, or give a folder") from None
    return folder


def _has_weights(folder: Path) -> bool:
    return any(any(folder.glob(each)) for each in _WEIGHTS)


def _hub_name(name: str | Path) -> str | None:
    return name.removeprefix(HUB) if isinstance(name, str) and name.startswith(HUB) else None


def _local(name: str | Path) -> Path:
    return Path(os.path.expanduser(name))
