"""Runs an exported network with ONNX Runtime.

Each call reads one window on one thread. Batches gain little on a CPU, and int8 would take its scales from the whole
batch, so that an answer depended on its neighbours. Speed comes from calls in parallel.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from numpy.typing import NDArray

from bidaf_plugin.onnx_graph import Graph
from bidaf_plugin.readers.backend import VECTORS, NetworkOutput, joined_backend
from bidaf_plugin.readers.exported import ExportedModel, ExportedNetwork
from bidaf_plugin.readers.network_reader import NetworkReader
from bidaf_plugin.tasks.task import PreparedQuestion
from bidaf_plugin.text.lexicon import Lexicon
from bidaf_plugin.text.tokens import Tokens

_Arrays = dict[str, NDArray]
_Words = tuple[tuple[str, ...], ...]
_CACHED_TEXTS = 256
# Some stored exports give a transformer's attention under BiDAF's names. Only there does a Log node make "similarity".
_BORROWED_NAMES = re.compile(rb'\x12\nsimilarity\x1a[^"]{0,200}"\x03Log')


def onnx_reader(model: ExportedModel, name: str) -> NetworkReader:
    """An exported model, ready to answer."""
    backends = {folder: OnnxBackend(network) for folder, network in model.networks.items()}
    return NetworkReader(model.manifest, joined_backend(backends), name)


class OnnxBackend:
    """With an `encode` graph, a passage's encoding is cached and serves many questions."""

    def __init__(self, network: ExportedNetwork) -> None:
        words, pieces = ({entry: n for n, entry in enumerate(each)} for each in (network.words, network.pieces))
        self._lexicon = Lexicon(words, pieces, network.piece_tokenizer)
        self._encode = Graph(network.graphs["encode"]) if "encode" in network.graphs else None
        self._read = Graph(network.graphs["read" if self._encode else "network"])
        self._has_borrowed_names = not self._encode and bool(_BORROWED_NAMES.search(network.graphs["network"]))
        self._whole_words = any(
            name.endswith(("word_ids", "characters")) for name in (self._encode or self._read).inputs
        )
        self._cached_inputs = lru_cache(maxsize=_CACHED_TEXTS)(self._inputs)

    def run(self, batch: Sequence[PreparedQuestion], with_vectors: bool = False) -> list[NetworkOutput]:
        return [self._run_one(prepared, with_vectors) for prepared in batch]

    def _run_one(self, prepared: PreparedQuestion, with_vectors: bool) -> NetworkOutput:
        stem_letters = prepared.windows[0].stem_letters
        shared = self._inputs("question", _words(prepared.question_rows[:1]), stem_letters, with_vectors)
        if prepared.options:
            shared |= self._inputs("options", _words(prepared.options), stem_letters, with_vectors)
        rows: dict[str, list[NDArray]] = {}
        for window in prepared.windows:
            inputs = shared | self._cached_inputs("passage", _words([window]), stem_letters, with_vectors)
            vectors = {name: inputs[name] for name in VECTORS if with_vectors and name in inputs}
            for name, array in (vectors | self._read(inputs, () if with_vectors else VECTORS)).items():
                rows.setdefault(name, []).append(array[0])
        logits = {name: rows.pop(name) for name in list(rows) if name.endswith("_logits")}
        found_vectors = {name: rows.pop(name) for name in VECTORS if name in rows}
        if not self._encode:  # The body is one graph, with no contextual layer of its own.
            found_vectors = {name.replace("_states", "_outputs"): each for name, each in found_vectors.items()}
        if self._has_borrowed_names:
            rows = {"self_attention": rows["context_to_query"]}
        return NetworkOutput(logits, rows, found_vectors)

    def _inputs(self, side: str, texts: _Words, stem_letters: int, with_vectors: bool) -> _Arrays:
        arrays = self._lexicon.arrays_of_words(texts, range(len(texts)), stem_letters, self._whole_words)
        inputs = arrays._asdict()
        if self._encode:
            inputs = self._encode(inputs, () if with_vectors else ("embeddings",))
            inputs |= {"mask": arrays.mask, "match_keys": arrays.match_keys[arrays.tokens]}
        return {f"{side}_{name}": array for name, array in inputs.items()}


def _words(texts: Sequence[Tokens]) -> _Words:
    return tuple(tuple(text.words()) for text in texts)
