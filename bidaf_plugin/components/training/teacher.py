"""Distillation: a stronger model's probabilities as soft labels (Hinton et al. 2015)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Optional

import numpy as np
import torch
from allennlp.nn.util import move_to_device
from allennlp.training import TrainerCallback
from numpy.typing import NDArray

from bidaf_plugin.components.archives.archives import open_archive
from bidaf_plugin.components.data.query import Query
from bidaf_plugin.components.data.texts_field import batch_questions
from bidaf_plugin.components.models.losses import by_question
from bidaf_plugin.components.models.single_model import as_arrays, option_counts
from bidaf_plugin.components.storage.unpacking import base_name
from bidaf_plugin.components.training.batch_inputs import LoaderWithInputs
from bidaf_plugin.components.training.vector_cache import VectorCache, vector_cache_for
from bidaf_plugin.readers.hugging_face.locating import is_transformer, load_transformer
from bidaf_plugin.readers.hugging_face.span_reader import SpanReader
from bidaf_plugin.text.tokens import Tokens, is_blank

_Targets = tuple[Sequence[NDArray], Sequence[NDArray]]


@TrainerCallback.register("bidaf-plugin-teacher")
class Distillation(TrainerCallback):
    """Distils the span model in `archive` into the one in training.

    It is a Hugging Face model, its export, or an archive of this plugin's, which should use the student's tokenizer.
    """

    def __init__(self, serialization_dir: str, archive: str, cache_folder: Optional[str] = None) -> None:
        super().__init__(serialization_dir)
        self._archive, self._cache_folder = archive, cache_folder

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        teach: Callable[[Sequence[Query]], Iterable[_Targets]]
        if is_transformer(self._archive):
            teach = partial(_from_checkpoint, SpanReader(load_transformer(self._archive, "reader"), self._archive))
        else:
            model = open_archive(base_name(self._archive)).model.eval().to(trainer.cuda_device)
            cache = vector_cache_for(model, self._cache_folder) if self._cache_folder else None
            teach = partial(_from_archive, model, cache, trainer.cuda_device)
        trainer.data_loader = LoaderWithInputs(trainer.data_loader, teacher=_Teacher(teach))


class _Teacher:
    """Gives queries their `teacher_targets`. It has each read once, and remembers p1 and p2 for later epochs."""

    def __init__(self, teach: Callable[[Sequence[Query]], Iterable[_Targets]]) -> None:
        self._teach = teach
        self._targets: dict[Any, _Targets] = {}

    def __call__(self, queries: Sequence[Query]) -> list[Query]:
        keys = [(query.question.text, *(window.key for window in query.windows)) for query in queries]
        if new := {key: query for key, query in zip(keys, queries, strict=True) if key not in self._targets}:
            self._targets.update(zip(new, self._teach(list(new.values())), strict=True))
        return [replace(query, teacher_targets=self._targets[key]) for key, query in zip(keys, queries, strict=True)]


@torch.no_grad()
def _from_archive(
    model: Any, cache: VectorCache | None, device: torch.device, queries: Sequence[Query]
) -> list[_Targets]:
    texts = move_to_device(batch_questions(queries, model.vocab), device)
    if cache is not None:
        texts = {name: cache(each) for name, each in texts.items()}
    logits = by_question(as_arrays(model.network(texts, option_counts(queries))[0]), queries)
    found = map(model.task.token_probabilities, queries, logits)
    return [([row.astype("float32") for row in p["p1"]], [row.astype("float32") for row in p["p2"]]) for p in found]


def _from_checkpoint(reader: SpanReader, queries: Sequence[Query]) -> Iterator[_Targets]:
    """Each piece's probability goes to the token in which its word starts or ends. The rest is that of no answer."""
    for query in queries:
        rows = [np.zeros((2, len(window)), np.float32) for window in query.windows]
        no_answer = 1.0
        for window, p in zip(query.windows, rows, strict=True):
            read = _as_read(window)
            for pieces in reader.windows(query.question.text, read.text):
                starts, ends = pieces.spans.T
                tokens = np.searchsorted(read.ends, starts, "right"), np.searchsorted(read.starts, ends) - 1
                own = np.exp(pieces.log_p)
                for side in (0, 1):  # A start counts only with an end in the passage, and the other way round.
                    np.add.at(p[side], tokens[side].clip(0, len(window) - 1), own[side] * own[1 - side].sum())
                no_answer = min(no_answer, pieces.no_answer)
            p[0, : window.own_starts.start] = p[0, window.own_starts.stop :] = 0
        totals = np.concatenate(rows, axis=1).sum(axis=1) + np.float32(1e-30)
        scales = totals[0] / (totals[0] + no_answer) / totals
        yield [p[0] * scales[0] for p in rows], [p[1] * scales[1] for p in rows]


def _as_read(window: Tokens) -> Tokens:
    """Its tokens as a text of their own. The sentences that an excerpt leaves out become one space."""
    between = (window.text[end:start] for end, start in zip(window.ends, window.starts[1:], strict=False))
    gaps = ["", *(gap if is_blank(gap) else " " for gap in between)]
    parts = [gap + word for gap, word in zip(gaps, window.words(), strict=True)]
    ends = np.cumsum(list(map(len, parts)), dtype=np.int32)
    return Tokens("".join(parts), ends - (window.ends - window.starts), ends)
