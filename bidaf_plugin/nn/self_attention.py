"""The passage attends to itself, as in DocQA (Clark and Gardner 2018). This is not in the BiDAF paper."""

import torch
from allennlp.common import Lazy
from torch import Tensor

from bidaf_plugin.nn.concatenation import Concatenation, dense
from bidaf_plugin.nn.dropout import SequenceDropout
from bidaf_plugin.nn.frozen_bert import attend
from bidaf_plugin.nn.lstm import Encoder


@Encoder.register("self_attention")
class SelfAttention(Encoder):
    """LayerNorm(x + W Attention(x)), with scaled dot products in each of `heads` heads. x (B, T, n) -> (B, T, n)."""

    def __init__(self, input_dim: int, heads: int = 2, dropout: float = 0.0) -> None:
        super().__init__()
        self._width, self._heads = input_dim, heads
        self.dropout = SequenceDropout(dropout)
        self.query_key_value = torch.nn.Linear(input_dim, 3 * input_dim)
        self.W = torch.nn.Linear(input_dim, input_dim, bias=False)
        self.norm = torch.nn.LayerNorm(input_dim)

    def get_output_dim(self) -> int:
        return self._width

    def forward(self, x: Tensor | Concatenation, mask: Tensor) -> Tensor:
        x = dense(x)
        return self.norm(x + self.W(attend(self.query_key_value(self.dropout(x)), mask, self._heads, self._width)))


@Encoder.register("stack")
class Stack(Encoder):
    """Encoders one after another."""

    def __init__(self, input_dim: int, layers: list[Lazy[Encoder]]) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList()
        for layer in layers:
            encoder = layer.construct(input_dim=input_dim)
            self.layers.append(encoder)
            input_dim = encoder.get_output_dim()
        self._output_dim = input_dim

    def get_output_dim(self) -> int:
        return self._output_dim

    def forward(self, x: Tensor | Concatenation, mask: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(x, mask)
        return dense(x)
