"""Distillation: a stronger model's probabilities as soft labels (Hinton et al. 2015)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Optional

import torch
from allennlp.data.batch import Batch
from allennlp.models import Model
from allennlp.nn.util import move_to_device
from allennlp.training import TrainerCallback
from torch import Tensor

from bidaf_plugin.components.archives import open_archive
from bidaf_plugin.components.dataset_readers.query import Query
from bidaf_plugin.components.training.vector_cache import cache_vectors


@TrainerCallback.register("bidaf-plugin-teacher")
class Teaching(TrainerCallback):
    """Lets the span model in `archive` teach the one in training. It should read with the same tokenizer."""

    def __init__(self, serialization_dir: str, archive: str, cache_folder: Optional[str] = None) -> None:
        super().__init__(serialization_dir)
        self._archive, self._cache_folder = archive, cache_folder

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        model = open_archive(self._archive).model.eval().to(trainer.cuda_device)
        if self._cache_folder:
            cache_vectors(model, self._cache_folder)
        trainer.model.head.teacher = _Teacher(model, trainer.cuda_device)


class _Teacher:
    """Reads each query once, and remembers p1 and p2 for later epochs."""

    def __init__(self, model: Model, device: torch.device) -> None:
        self._model, self._device = model, device
        self._lessons: dict[Any, tuple[Tensor, Tensor]] = {}

    @torch.no_grad()
    def __call__(self, queries: Sequence[Query]) -> list[tuple[Tensor, Tensor]]:
        keys = [(query.question.text, *(window.key for window in query.windows)) for query in queries]
        if new := {key: query for key, query in zip(keys, queries, strict=True) if key not in self._lessons}:
            batch = Batch([replace(query, example=None, learnable=False).as_instance() for query in new.values()])
            batch.index_instances(self._model.vocab)
            outputs = self._model(**move_to_device(batch.as_tensor_dict(), self._device))
            for (key, query), log_p1, log_p2 in zip(new.items(), outputs["log_p1"], outputs["log_p2"], strict=True):
                length = max(map(len, query.windows))
                self._lessons[key] = log_p1[:, :length].exp(), log_p2[:, :length].exp()
        return [self._lessons[key] for key in keys]
