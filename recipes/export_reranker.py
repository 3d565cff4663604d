"""Writes a bundled reranker: a BERT cross-encoder as an int8 ONNX graph, with its tokenizer.

python -m recipes.export_reranker cross-encoder/ms-marco-MiniLM-L6-v2 accurate bidaf_plugin/bundled/reranker.zip

Its matrices are stored as differences from those of the reader named, wherever they are alike. So run this again
after that reader's table or any shared layer has changed.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from allennlp.data import Vocabulary
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from bidaf_plugin.components.archives.graphs import trace
from bidaf_plugin.components.models.pretrained_transformer import PretrainedJointBert
from bidaf_plugin.nn.multi_head_attention import attend
from bidaf_plugin.readers.bundled import archive_path
from bidaf_plugin.readers.hugging_face.cross_encoder import CrossEncoder
from bidaf_plugin.readers.hugging_face.pretrained import load_tokenizer
from bidaf_plugin.readers.hugging_face.transformer import Settings, Transformer, onnx_network
from bidaf_plugin.readers.quantisation import to_int8
from bidaf_plugin.readers.shared_weights import Gap, laid_out, read_tensors

QUESTION = "Who built the mill?"
TEXTS = ["Ida Marsh built the mill in 1902.", "The winters there are long, and few records survive. " * 8]
# Of a difference's size to the matrix's own. An unrelated matrix gives 1.4.
_ALIKE = 0.7


def relevance(body: Any, original: Any, pieces: Tensor, segments: Tensor) -> Tensor:
    """The logit of one unpadded pair. `body` has the original's layers, laid out and rounded as a reader's are."""
    positions, mask = torch.arange(pieces.shape[1]), torch.ones_like(pieces)
    x = body.norm(body.table(pieces) + body.positions(positions) + body.types(segments))
    *lower, last = body.layers
    for layer in lower:
        x = layer(x, mask)
    attended = attend(last.query_key_value(x), mask, original.config.num_attention_heads, original.config.hidden_size)
    first = last.from_attended(x[:, :1], attended[:, :1])  # Only [CLS] is used.
    return original.classifier(original.bert.pooler(first))


def alike_places(graph: bytes, tensors: dict[str, bytes]) -> Iterator[Gap]:
    """Each of the graph's matrices of bytes that is near to one of the tensors, as it is or transposed."""
    for matrix in onnx.load_from_string(graph).graph.initializer:
        if matrix.data_type != onnx.TensorProto.INT8 or len(matrix.dims) != 2 or not matrix.raw_data:
            continue
        own = np.frombuffer(matrix.raw_data, np.int8).astype(np.int16)
        distances = {
            (member, rows): np.abs(own - np.frombuffer(laid_out(tensor, rows), np.int8)).mean()
            for member, tensor in tensors.items()
            if len(tensor) == len(own)
            for rows in (0, matrix.dims[1])
        }
        if distances and min(distances.values()) < _ALIKE * np.abs(own).mean():
            yield Gap(graph.index(matrix.raw_data), *min(distances, key=distances.__getitem__))


@torch.no_grad()
def export(model: str, archive: Path, output: Path, tokenizer_json: str | None = None) -> list[float]:
    """Returns the original's logits for QUESTION and TEXTS."""
    original = AutoModelForSequenceClassification.from_pretrained(model).eval()
    body = PretrainedJointBert(Vocabulary(), model).eval()
    tokenizer_json = tokenizer_json or load_tokenizer(model).backend_tokenizer.to_str()
    encodings = Tokenizer.from_str(tokenizer_json).encode_batch([(QUESTION, text) for text in TEXTS])
    pairs = [{"pieces": torch.tensor([each.ids]), "segments": torch.tensor([each.type_ids])} for each in encodings]
    modules = torch.nn.ModuleList([body, original.bert.pooler, original.classifier])
    graph = to_int8(trace(modules, lambda inputs: {"relevance": relevance(body, original, **inputs)}, pairs[0]))
    near = archive, list(alike_places(graph, read_tensors(archive)))
    Transformer(Settings("reranker"), tokenizer_json, onnx_network(graph)).save(output, graph, "int8", near)
    return [original(each["pieces"], token_type_ids=each["segments"]).logits.item() for each in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="a name on the Hugging Face hub, or a folder")
    parser.add_argument("reader", type=archive_path, help="a bundled model's name, or an archive beside the output")
    parser.add_argument("output", type=Path)
    parser.add_argument("--tokenizer", type=Path, help="a tokenizer's JSON, in place of the model's own")
    arguments = parser.parse_args()
    tokenizer_json = arguments.tokenizer and arguments.tokenizer.read_text(encoding="utf-8")
    print("the original's logits:", export(arguments.model, arguments.reader, arguments.output, tokenizer_json))
    print("the export's logits:  ", CrossEncoder(arguments.output).score(QUESTION, TEXTS))
    print(f"{arguments.output.name}: {arguments.output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
