"""A reranker that reads a question and a text together."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from bidaf_plugin.readers.bundled import FOLDER
from bidaf_plugin.readers.hugging_face.locating import load_transformer
from bidaf_plugin.readers.hugging_face.transformer import encodable
from bidaf_plugin.readers.protocols import Reranker
from bidaf_plugin.text.folding import fold
from bidaf_plugin.text.languages import CHINESE, ENGLISH, language_of
from bidaf_plugin.text.scripts import main_script

RERANKER_PATHS = {ENGLISH: FOLDER / "reranker.zip", CHINESE: FOLDER / "chinese_reranker.zip"}
NO_RERANKER = "none"
# A chunk, its headings and the question.
_MAX_PIECES = 320


class CrossEncoder:
    """`name` is a Hugging Face model or its export."""

    def __init__(self, name: str | Path) -> None:
        self._transformer = load_transformer(name, "reranker")
        self._tokenizer = self._transformer.tokenizer(_MAX_PIECES)

    def reads(self, question: str) -> bool:
        return True

    def score(self, question: str, texts: Sequence[str], threads: int = 1) -> list[float]:
        question = self._transformer.shortened(question, self._tokenizer)

        def logit(text: str) -> float:
            return self._transformer.run(self._tokenizer.encode(question, encodable(text))).item()

        if threads == 1:
            return list(map(logit, texts))
        with ThreadPoolExecutor(threads, "bidaf-rerank") as pool:
            return list(pool.map(logit, texts))


class BundledReranker:
    """The cross-encoder for the question's language, in int8. Each is loaded once, when first needed."""

    _loading = threading.Lock()

    def reads(self, question: str) -> bool:
        language = language_of(question)
        return language == CHINESE or (language in (ENGLISH, None) and main_script(question) in ("Latin", None))

    def score(self, question: str, texts: Sequence[str], threads: int = 1) -> list[float]:
        language = CHINESE if language_of(question) == CHINESE else ENGLISH
        with self._loading:
            model = _bundled(language)
        if language == CHINESE:  # Its vocabulary has the simplified characters alone.
            question, texts = fold(question), list(map(fold, texts))
        return model.score(question, texts, threads)


def load_reranker(name: str | os.PathLike[str] | None) -> Reranker | None:
    """The bundled one without a name."""
    if name is None:
        return BundledReranker()
    return None if name == NO_RERANKER else CrossEncoder(name if isinstance(name, str) else Path(name))


@cache
def _bundled(language: str) -> CrossEncoder:
    return CrossEncoder(RERANKER_PATHS[language])
