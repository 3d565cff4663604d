"""Computes a frozen encoder's vectors once for each text, and keeps them on disk."""

import hashlib
import sqlite3
from pathlib import Path
from typing import Any

import numpy as np
import torch
from allennlp.training import TrainerCallback
from torch import Tensor

from bidaf_plugin.components.allennlp_internals import set_validation_loader, validation_loader
from bidaf_plugin.components.training.batch_inputs import LoaderWithInputs
from bidaf_plugin.nn.embedding.frozen_bert import FrozenBert
from bidaf_plugin.nn.embedding.piece_embedder import PieceEmbedder
from bidaf_plugin.nn.embedding.texts import Texts

_SCHEMA = """PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS texts (key BLOB PRIMARY KEY, vectors BLOB NOT NULL)"""
_WAIT_SECONDS = 60


class VectorCache:
    """Gives texts their `frozen_vectors`. Entries are keyed by the weights and the text, so runs can share it."""

    def __init__(self, bert: FrozenBert, folder: str) -> None:
        self._bert = bert
        Path(folder).mkdir(parents=True, exist_ok=True)
        self._store = sqlite3.connect(Path(folder, "vectors.sqlite"), _WAIT_SECONDS, check_same_thread=False)
        self._store.executescript(_SCHEMA)
        self._weights = hashlib.sha256()
        for weight in bert.state_dict().values():
            self._weights.update(weight.cpu().numpy().tobytes())

    def __call__(self, texts: Texts) -> Texts:
        return texts._replace(frozen_vectors=self.vectors(texts.token_pieces()))

    def vectors(self, pieces: Tensor) -> Tensor:
        """As `bert(pieces)`, in half precision."""
        texts = [text[text[:, 0] > 0] for text in pieces.cpu().numpy()]
        keys = [self._key(text) for text in texts]
        lookup = "SELECT (SELECT vectors FROM texts WHERE key = ?)"
        found = [self._store.execute(lookup, (key,)).fetchone()[0] for key in keys]
        if missing := [row for row, vectors in enumerate(found) if vectors is None]:
            computed = self._bert(pieces[missing]).half().cpu().numpy()
            for row, vectors in zip(missing, computed, strict=True):
                found[row] = vectors[: len(texts[row])].tobytes()
            with self._store:
                new = ((keys[row], found[row]) for row in missing)
                self._store.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", new)

        batch = np.zeros((*pieces.shape[:2], self._bert.width), np.float16)
        for row, text in enumerate(texts):
            batch[row, : len(text)] = np.frombuffer(found[row], np.float16).reshape(len(text), -1)
        return torch.from_numpy(batch).to(self._bert.table.steps)

    def _key(self, text: np.ndarray) -> bytes:
        digest = self._weights.copy()
        digest.update(text[text > 0].tobytes() + (text > 0).sum(axis=1).tobytes())
        return digest.digest()


def vector_cache_for(model: torch.nn.Module, folder: str) -> VectorCache | None:
    """None if the model has no frozen layers."""
    frozen = (each.bert for each in model.modules() if isinstance(each, PieceEmbedder) and each.bert.layers)
    return next((VectorCache(bert, folder) for bert in frozen), None)


@TrainerCallback.register("bidaf-plugin-cache-vectors")
class CacheVectors(TrainerCallback):
    """A trainer's part and not the model's, so that an archive never depends on the folder. It takes 1 kB a word."""

    def __init__(self, serialization_dir: str, folder: str) -> None:
        super().__init__(serialization_dir)
        self._folder = folder

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        if (vectors := vector_cache_for(trainer.model, self._folder)) is None:
            return
        trainer.data_loader = LoaderWithInputs(trainer.data_loader, vector_cache=vectors)
        if (loader := validation_loader(trainer)) is not None:
            set_validation_loader(trainer, LoaderWithInputs(loader, vector_cache=vectors))
