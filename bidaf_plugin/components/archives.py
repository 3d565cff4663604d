"""Opens this plugin's archives, and joins several into one."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch
from allennlp.common.meta import META_NAME, Meta
from allennlp.common.params import remove_keys_from_params
from allennlp.models.archival import CONFIG_NAME, Archive, archive_model, load_archive

from bidaf_plugin.components.models.base import FORMAT_VERSION
from bidaf_plugin.components.models.ensemble import joint_vocabulary
from bidaf_plugin.components.unpacking import unpacked
from bidaf_plugin.text.errors import InputError

_READING_KEYS = ("dataset_reader", "validation_dataset_reader", "data_loader", "validation_data_loader", "evaluation")


def open_archive(model: str | Path) -> Archive:
    """`model` is a `model.tar.gz`, the run folder that holds it, or a bundled model's name."""
    with unpacked(model) as folder:
        return load_archive(folder, weights_file=str(folder / "weights.th"))


def write_ensemble(paths: Sequence[Path], output: Path) -> None:
    """One archive with every member's config, vocabulary and weights. It needs nothing else afterwards."""
    archives = [open_archive(path) for path in paths]
    if len({archive.validation_dataset_reader.task for archive in archives}) > 1:  # type: ignore[attr-defined]
        raise InputError("the members of an ensemble must all answer the same kind of question")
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
