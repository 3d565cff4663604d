"""Computes a frozen encoder's vectors once for each text, and keeps them on disk."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import lmdb
import numpy as np
import torch
from allennlp.training import TrainerCallback
from torch import Tensor

from bidaf_plugin.nn.frozen_bert import FrozenBert
from bidaf_plugin.nn.piece_embedder import PieceEmbedder

# Address space, not disk: the file grows as it fills.
_LARGEST_BYTES = 1 << 37


class VectorCache:
    """Stands for `bert`. Entries are named by its weights and the text, so that runs can share a folder."""

    def __init__(self, bert: FrozenBert, folder: str) -> None:
        self._bert = bert
        self._store = _open(Path(folder).resolve())
        self._weights = hashlib.sha256()
        for weight in bert.state_dict().values():
            self._weights.update(weight.cpu().numpy().tobytes())

    def __call__(self, pieces: Tensor) -> Tensor:
        texts = [text[text[:, 0] > 0] for text in pieces.cpu().numpy()]
        keys = [self._key(text) for text in texts]
        with self._store.begin() as store:
            found: list[Any] = [store.get(key) for key in keys]
        if missing := [row for row, vectors in enumerate(found) if vectors is None]:
            computed = self._bert(pieces[missing]).half().cpu().numpy()
            with self._store.begin(write=True) as store:
                for row, vectors in zip(missing, computed, strict=True):
                    found[row] = vectors[: len(texts[row])].tobytes()
                    store.put(keys[row], found[row])

        batch = np.zeros((*pieces.shape[:2], self._bert.width), np.float16)
        for row, text in enumerate(texts):
            batch[row, : len(text)] = np.frombuffer(found[row], np.float16).reshape(len(text), -1)
        return torch.from_numpy(batch).to(self._bert.table.steps)

    def _key(self, text: np.ndarray) -> bytes:
        digest = self._weights.copy()
        digest.update(text[text > 0].tobytes() + (text > 0).sum(axis=1).tobytes())
        return digest.digest()


def cache_vectors(model: torch.nn.Module, folder: str) -> None:
    for module in model.modules():
        if isinstance(module, PieceEmbedder) and module.bert.layers:
            module.cached_bert = VectorCache(module.bert, folder)


@TrainerCallback.register("bidaf-plugin-cache-vectors")
class CacheVectors(TrainerCallback):
    """A trainer's part and not the model's, so that an archive never depends on the folder. It takes 1 kB a word."""

    def __init__(self, serialization_dir: str, folder: str) -> None:
        super().__init__(serialization_dir)
        self._folder = folder

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        cache_vectors(trainer.model, self._folder)


@cache  # LMDB allows a process to open a folder once.
def _open(folder: Path) -> lmdb.Environment:
    folder.mkdir(parents=True, exist_ok=True)
    return lmdb.open(str(folder), map_size=_LARGEST_BYTES, sync=False, readahead=False)
