"""Distillation: a stronger model's probabilities as soft labels (Hinton et al. 2015)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Optional

import torch
from allennlp.nn.util import move_to_device
from allennlp.training import TrainerCallback

from bidaf_plugin.components.archives.archives import open_archive
from bidaf_plugin.components.data.query import Query
from bidaf_plugin.components.data.texts_field import batch_questions
from bidaf_plugin.components.models.losses import by_question
from bidaf_plugin.components.models.single_model import as_arrays, option_counts
from bidaf_plugin.components.training.batch_inputs import LoaderWithInputs
from bidaf_plugin.components.training.vector_cache import VectorCache, vector_cache_for


@TrainerCallback.register("bidaf-plugin-teacher")
class Distillation(TrainerCallback):
    """Distils the span model in `archive` into the one in training. Both should use the same tokenizer."""

    def __init__(self, serialization_dir: str, archive: str, cache_folder: Optional[str] = None) -> None:
        super().__init__(serialization_dir)
        self._archive, self._cache_folder = archive, cache_folder

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        model = open_archive(self._archive).model.eval().to(trainer.cuda_device)
        cache = vector_cache_for(model, self._cache_folder) if self._cache_folder else None
        trainer.data_loader = LoaderWithInputs(trainer.data_loader, teacher=_Teacher(model, cache, trainer.cuda_device))


class _Teacher:
    """Gives queries their `teacher_targets`. It reads each once, and remembers p1 and p2 for later epochs."""

    def __init__(self, model: Any, cache: VectorCache | None, device: torch.device) -> None:
        self._model, self._cache, self._device = model, cache, device
        self._targets: dict[Any, Any] = {}

    @torch.no_grad()
    def __call__(self, queries: Sequence[Query]) -> list[Query]:
        keys = [(query.question.text, *(window.key for window in query.windows)) for query in queries]
        if new := {key: query for key, query in zip(keys, queries, strict=True) if key not in self._targets}:
            for (key, query), logits in zip(new.items(), self._logits(list(new.values())), strict=True):
                p = self._model.task.token_probabilities(query, logits)
                self._targets[key] = tuple([row.astype("float32") for row in p[name]] for name in ("p1", "p2"))
        return [replace(query, teacher_targets=self._targets[key]) for key, query in zip(keys, queries, strict=True)]

    def _logits(self, queries: Sequence[Query]) -> list[dict[str, Any]]:
        texts = move_to_device(batch_questions(queries, self._model.vocab), self._device)
        if self._cache is not None:
            texts = {name: self._cache(each) for name, each in texts.items()}
        return by_question(as_arrays(self._model.network(texts, option_counts(queries))[0]), queries)
