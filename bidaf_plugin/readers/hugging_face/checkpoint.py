"""A checkpoint of transformers', in torch."""

import io
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from bidaf_plugin.errors import InputError
from bidaf_plugin.readers.hugging_face.pretrained import load_pretrained, load_tokenizer, loading
from bidaf_plugin.readers.hugging_face.transformer import Kind, Settings, Transformer, onnx_network
from bidaf_plugin.readers.quantisation import to_int8

_KINDS: dict[str, Kind] = {"ForQuestionAnswering": "reader", "ForSequenceClassification": "reranker", "": "embedder"}
_STORY = "Ida Marsh built the mill in 1902. Her son sold it to the town of Elwick for 300 pounds. "
_CHECKED = [("Who bought it?", _STORY * 2), ("When?", "In 1902."), ("What did the mill cost?", _STORY)]
# Of the distance between an export's outputs and the checkpoint's, relative to the latter's size.
_TOLERANCE = {"fp32": 0.01, "int8": 0.5}


class Checkpoint(torch.nn.Module):
    """A reader, a reranker or an embedder, by the head that its config names. `name` is for messages."""

    def __init__(self, folder: Path, name: str) -> None:
        super().__init__()
        with loading(name):
            self.model, tokenizer = load_pretrained(folder, _head, attn_implementation="eager"), load_tokenizer(folder)
        config, self._tokenizer_json = self.model.config, tokenizer.backend_tokenizer.to_str()
        self._has_segments = "token_type_ids" in tokenizer.model_input_names
        self._pools_first = _json(folder / "1_Pooling/config.json").get("pooling_mode_cls_token", False)
        prompts = _json(folder / "config_sentence_transformers.json").get("prompts") or {}
        prefixes = prompts.get("query", ""), prompts.get("passage") or prompts.get("document", "")
        # RoBERTa's table has two rows more than it can use.
        table = getattr(config, "max_position_embeddings", -1)
        positions = min(tokenizer.model_max_length, 512 if not 0 < table < 512 else table - 2)
        self.settings = Settings(_KINDS[_head(config)], positions, tokenizer.padding_side == "right", *prefixes)
        self.eval()

    def forward(self, pieces: Tensor, segments: Tensor) -> Tensor:
        inputs = {"token_type_ids": segments} if self._has_segments else {}
        output = self.model(input_ids=pieces, attention_mask=torch.ones_like(pieces), return_dict=True, **inputs)
        if self.settings.kind == "reader":
            return torch.cat([output.start_logits, output.end_logits])
        if self.settings.kind == "reranker":  # Of two classes, the second is "relevant".
            logits = output.logits[0]
            return logits if self.model.config.num_labels == 1 else logits[-1:] - logits[:1]
        return output.last_hidden_state[0, 0] if self._pools_first else output.last_hidden_state[0].mean(dim=0)

    def transformer(self) -> Transformer:
        def network(inputs: dict[str, NDArray]) -> NDArray:
            with torch.no_grad():
                return self(**{name: torch.from_numpy(each) for name, each in inputs.items()}).numpy()

        return Transformer(self.settings, self._tokenizer_json, network)

    def export(self, path: Path, precision: str) -> float:
        """Writes it for ONNX Runtime. Returns the largest relative difference, on inputs of other lengths."""
        original = self.transformer()
        traced, *checked = (original.tokenizer(512).encode(*pair) for pair in [("Who built it?", _STORY), *_CHECKED])
        example, names = (torch.tensor([traced.ids]), torch.tensor([traced.type_ids])), ["pieces", "segments"]
        options: Any = {"input_names": names, "dynamic_axes": {name: {1: "length"} for name in names}}
        options |= {"dynamo": False} if torch.__version__ >= "2.5" else {}
        file: Any = io.BytesIO()
        try:
            with warnings.catch_warnings(), torch.no_grad():
                warnings.simplefilter("ignore")  # They guess at what the check below measures.
                torch.onnx.export(self, example, file, opset_version=14, **options)
            graph = to_int8(file.getvalue()) if precision == "int8" else file.getvalue()
            exported = original._replace(network=onnx_network(graph))
            pairs = [(original.run(each), exported.run(each)) for each in checked]
        except Exception as error:  # The exporter and ONNX Runtime can raise anything.
            raise InputError(f"cannot be exported to ONNX: {str(error).strip().splitlines()[0][:300]}") from None
        # A reranker's one logit may lie near 0, so its size counts as that of a clear decision.
        least = 5 if self.settings.kind == "reranker" else 1e-6
        difference = max(float(np.linalg.norm(a - b) / max(float(np.linalg.norm(a)), least)) for a, b in pairs)
        if not difference <= _TOLERANCE[precision]:
            raise InputError(f"in {precision} its output is {difference:.0%} off the checkpoint's; nothing was written")
        original.save(path, graph, precision)
        return difference


def _head(config: Any) -> str:
    return next(head for head in _KINDS if head in " ".join(config.architectures or ()))


def _json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}
