"""Starting from a trained model. The new archive is self-contained, and does not need its base."""

import logging
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.common.util import is_distributed
from allennlp.data import Instance, Vocabulary
from allennlp.nn import Initializer

from bidaf_plugin.components.storage.saving import has_checkpoint
from bidaf_plugin.components.storage.unpacking import base_name, read_config, read_weights, unpacked
from bidaf_plugin.errors import InputError

logger = logging.getLogger(__name__)


@Vocabulary.register("bidaf-plugin-extend", constructor="from_base")
class ExtendedVocabulary(Vocabulary):
    """A trained model's vocabulary, extended for fine-tuning."""

    @classmethod
    def from_base(
        cls,
        instances: Iterable[Instance],
        base: str,
        min_count: Optional[dict[str, int]] = None,
        serialization_dir: str | None = None,
    ) -> Vocabulary:
        """The base's words and pieces under their old ids, then the new data's words."""
        run = recovered_run(serialization_dir)
        with nullcontext(run) if run else unpacked(base_name(base)) as folder:
            return Vocabulary.from_files_and_instances(instances, str(folder / "vocabulary"), min_count=min_count or {})


@Initializer.register("bidaf-plugin-base")
class BaseInitializer(Initializer):
    """As AllenNLP's `pretrained`, from an archive or a bundled model. It suits a model that shares only some parts."""

    def __init__(self, base: str) -> None:
        with unpacked(base_name(base)) as folder:
            self._base, self._weights = base, read_weights(folder)

    def __call__(self, tensor: torch.Tensor, parameter_name: str = "", **_: Any) -> None:
        if (weight := self._weights.get(parameter_name)) is None or weight.shape != tensor.shape:
            raise InputError(f"{self._base} has no {parameter_name} of shape {list(tensor.shape)}")
        tensor.data.copy_(weight)


def recovered_run(serialization_dir: str | None) -> Path | None:
    """The run's folder, if it has a checkpoint. It then needs nothing of its base, which an upgrade may have replaced.

    Several nodes may have no checkpoint in common, and start again.
    """
    if serialization_dir is None or is_distributed():
        return None
    folder = Path(serialization_dir)
    return folder if has_checkpoint(folder) else None


def take_weights(model: torch.nn.Module, base: str) -> None:
    """Copies each weight of the base that the model also has. An embedding table may have grown."""
    with unpacked(base_name(base)) as folder:
        if (model_type := read_config(folder, base)["model"]["type"]) != "bidaf-plugin":
            raise InputError(f"{base}: holds a {model_type!r} model, and only a 'bidaf-plugin' one can be a base")
        weights = read_weights(folder)
    own = model.state_dict()
    # Without its values a frozen part would stay zero for ever.
    if missing := [name for name, _ in model.named_buffers() if name in own and name not in weights]:
        advice = "set `joint` if it derives from 'accurate' or 'chinese', and `bert_layers` to 0 if from 'fast'"
        raise InputError(f"{base} has no {missing[0]}, so the config is not of its kind; {advice}")
    for name in own.keys() & weights.keys():
        place = own[name][: len(weights[name])] if name.endswith("words.weight") else own[name]
        if place.shape != weights[name].shape:
            raise InputError(
                f"{base}: its {name} is {list(weights[name].shape)}, but this model's is {list(place.shape)}"
            )
        place.copy_(weights[name])
    logger.info("Took %d of %d weights from %s", len(own.keys() & weights.keys()), len(own), base)
