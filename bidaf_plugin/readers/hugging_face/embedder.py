"""A model that gives a text one vector, for finding paraphrases."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.readers.hugging_face.locating import load_transformer
from bidaf_plugin.readers.hugging_face.transformer import encodable

_MAX_PIECES = 320


class Embedder:
    """Its vectors have length 1. Several threads may use one at once."""

    def __init__(self, name: str) -> None:
        self._transformer = load_transformer(name, "embedder")
        self._tokenizer = self._transformer.tokenizer(_MAX_PIECES)

    def of_question(self, text: str) -> NDArray:
        return self._vector(self._transformer.settings.question_prefix + text)

    def of_passage(self, text: str) -> NDArray:
        return self._vector(self._transformer.settings.passage_prefix + text)

    def _vector(self, text: str) -> NDArray:
        vector = self._transformer.run(self._tokenizer.encode(encodable(text)))
        return (vector / max(float(np.linalg.norm(vector)), 1e-12)).astype(np.float16)


load_embedder = lru_cache(maxsize=1)(Embedder)
