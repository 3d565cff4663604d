"""A tokenizer and a network, and the file that `bidaf export` writes for them.

The file is a zip of `model.json`, `tokenizer.json` and `network.onnx`.
A bundled reranker's graph is stored as its difference from the archive beside it: see `shared_weights`.
"""

import json
import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from bidaf_plugin.errors import InputError
from bidaf_plugin.onnx_graph import Graph
from bidaf_plugin.readers.exported import open_export, write_export
from bidaf_plugin.readers.shared_weights import Gap, read_tensors, with_added

FORMAT = "bidaf-plugin-transformer"
FORMAT_VERSION = 1
Kind = Literal["reader", "reranker", "embedder"]
# A longer question, such as a pasted error message, would leave too little room for the text.
_QUESTION_PIECES = 64
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Settings(NamedTuple):
    """`positions` is the most word pieces that the network takes. An embedder's texts may need a prefix."""

    kind: Kind
    positions: int = 512
    question_first: bool = True
    question_prefix: str = ""
    passage_prefix: str = ""


class Transformer(NamedTuple):
    """`network` takes `pieces` and `segments`, each (1, T).

    It gives a reader's start and end logits (2, T), a reranker's logit (1,), or an embedder's vector (n,).
    """

    settings: Settings
    tokenizer_json: str
    network: Callable[[dict[str, NDArray]], NDArray]

    def tokenizer(self, most_pieces: int | None = None, **truncation: Any) -> Tokenizer:
        """A new one, since its truncation is state that threads would share."""
        tokenizer = Tokenizer.from_str(self.tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        if most_pieces:
            tokenizer.enable_truncation(min(most_pieces, self.settings.positions), **truncation)
        return tokenizer

    def run(self, encoding: Any) -> NDArray:
        pieces, segments = (np.array([each], np.int64) for each in (encoding.ids, encoding.type_ids))
        return self.network({"pieces": pieces, "segments": segments})

    def shortened(self, question: str, tokenizer: Tokenizer) -> str:
        """The question's first word pieces."""
        most = min(_QUESTION_PIECES, self.settings.positions // 4)
        offsets = tokenizer.encode(encodable(question), add_special_tokens=False).offsets
        return encodable(question)[: offsets[most - 1][1] if offsets[most:] else None]

    def save(self, path: Path, graph: bytes, precision: str, near: tuple[Path, Sequence[Gap]] | None = None) -> None:
        """`near` is an archive, and the places in the graph that are to be stored as differences from its tensors."""
        header: dict[str, Any] = {"format": FORMAT, "format_version": FORMAT_VERSION, "precision": precision}
        if near:
            header["shared"] = {"archive": near[0].name, "places": near[1], "crc32": zlib.crc32(graph)}
            graph = with_added(graph, near[1], read_tensors(near[0]), sign=-1)
        settings = json.dumps(header | self.settings._asdict(), indent=2)
        write_export(path, {"model.json": settings, "tokenizer.json": self.tokenizer_json, "network.onnx": graph})

    @classmethod
    def load(cls, path: Path) -> "Transformer":
        with open_export(path) as (file, stored):
            if stored["format"] != FORMAT:
                raise InputError(f"{path}: is one of this plugin's readers")
            if stored["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path}: has format {stored['format_version']}, which needs a newer bidaf-plugin")
            settings = Settings(**{key: stored[key] for key in Settings._fields if key in stored})
            graph = file.read("network.onnx")
            if shared := stored.get("shared"):
                graph = with_added(graph, shared["places"], read_tensors(path.with_name(shared["archive"])))
                if zlib.crc32(graph) != shared["crc32"]:
                    raise InputError(f"{path}: was not made from the {shared['archive']} beside it")
            return cls(settings, file.read("tokenizer.json").decode(), onnx_network(graph))


def onnx_network(content: bytes) -> Callable[[dict[str, NDArray]], NDArray]:
    """A graph with one output."""
    graph = Graph(content)
    return lambda inputs: next(iter(graph(inputs).values()))


def encodable(text: str) -> str:
    """A tokenizer refuses a lone surrogate. A space in its place keeps the offsets."""
    return text if text.isascii() else _SURROGATE.sub(" ", text)
