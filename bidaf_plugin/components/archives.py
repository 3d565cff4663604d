"""Opens this plugin's archives, and joins several into one."""

import json
import tarfile
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import torch
from allennlp.common.meta import META_NAME, Meta
from allennlp.common.params import remove_keys_from_params
from allennlp.models.archival import CONFIG_NAME, Archive, archive_model, load_archive

from bidaf_plugin.components.models.base import FORMAT_VERSION
from bidaf_plugin.components.models.ensemble import joint_vocabulary
from bidaf_plugin.text.errors import InputError

_READING_KEYS = ("dataset_reader", "validation_dataset_reader", "data_loader", "validation_data_loader", "evaluation")


def open_archive(path: Path) -> Archive:
    """`path` is a `model.tar.gz`, or the run folder that holds it."""
    if path.is_dir():
        path /= "model.tar.gz"
    with tempfile.TemporaryDirectory() as folder:
        try:
            with tarfile.open(path) as archive:
                archive.extractall(folder, filter="data")  # AllenNLP's own extraction can write outside its folder.
            model_type = json.loads(Path(folder, CONFIG_NAME).read_bytes())["model"]["type"]
        except (OSError, EOFError, ValueError, KeyError, tarfile.TarError, zlib.error) as error:
            cause = "no such file" if not path.exists() else f"not a whole AllenNLP archive ({error})"
            raise InputError(f"{path}: {cause.splitlines()[0]}") from None
        if not model_type.startswith("bidaf-plugin"):
            raise InputError(f"{path}: holds a {model_type!r} model, not one of this plugin's")
        return load_archive(folder, weights_file=str(Path(folder, "weights.th")))


def write_ensemble(paths: Sequence[Path], output: Path) -> None:
    """One archive with every member's config, vocabulary and weights. It needs nothing else afterwards."""
    archives = [open_archive(path) for path in paths]
    members = []
    for archive in archives:
        member = archive.config.duplicate()["model"]
        remove_keys_from_params(member)  # GloVe's address, for one: the weights are in the archive.
        members.append(member.as_dict(quiet=True))
    first = archives[0].config.as_dict(quiet=True)
    config = {key: first[key] for key in _READING_KEYS if key in first}
    config["model"] = {"type": "bidaf-plugin-ensemble", "format_version": FORMAT_VERSION, "members": members}
    weights = torch.nn.ModuleList(archive.model for archive in archives).state_dict(prefix="members.")

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, CONFIG_NAME).write_text(json.dumps(config, indent=2), encoding="ascii")
        Meta.new().to_file(Path(folder, META_NAME))
        joint_vocabulary([archive.model.vocab for archive in archives]).save_to_files(str(Path(folder, "vocabulary")))
        torch.save(weights, Path(folder, "best.th"))
        archive_model(folder, archive_path=output)
