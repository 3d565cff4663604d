"""Writes the bundled reranker: cross-encoder/ms-marco-MiniLM-L6-v2 as an int8 ONNX graph, with its tokenizer.

python -m recipes.export_reranker
"""

from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from bidaf_plugin.components.archives.graphs import trace
from bidaf_plugin.readers.hugging_face.cross_encoder import RERANKER_PATH, CrossEncoder
from bidaf_plugin.readers.hugging_face.transformer import Settings, Transformer, onnx_network
from bidaf_plugin.readers.quantisation import to_int8

NAME = "cross-encoder/ms-marco-MiniLM-L6-v2"
QUESTION = "Who built the mill?"
TEXTS = ["Ida Marsh built the mill in 1902.", "The winters there are long, and few records survive. " * 12]


def relevance(model: Any, pieces: Tensor, segments: Tensor) -> Tensor:
    """The logit of one unpadded pair. The last layer is computed for [CLS] alone, since nothing else is used."""
    bert = model.bert
    states = bert.embeddings(input_ids=pieces, token_type_ids=segments)
    for layer in bert.encoder.layer[:-1]:
        states = layer(states)[0]
    last = bert.encoder.layer[-1]
    first = last.attention(states[:, :1], encoder_hidden_states=states)[0]
    return model.classifier(bert.pooler(last.feed_forward_chunk(first)))


@torch.no_grad()
def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = AutoModelForSequenceClassification.from_pretrained(NAME, attn_implementation="eager").eval()
    tokenizer_json = tokenizer.backend_tokenizer.to_str()
    pairs = [tokenizer(QUESTION, text, return_tensors="pt") for text in TEXTS]
    example = {"pieces": pairs[0]["input_ids"], "segments": pairs[0]["token_type_ids"]}
    graph = trace(model, lambda inputs: {"relevance": relevance(model, **inputs)}, example)
    content = to_int8(graph)
    Transformer(Settings("reranker"), tokenizer_json, onnx_network(content)).save(RERANKER_PATH, content, "int8")
    print("the original's logits:", [model(**pair).logits.item() for pair in pairs])
    print("the export's logits:  ", CrossEncoder(RERANKER_PATH).score(QUESTION, TEXTS))


if __name__ == "__main__":
    main()
