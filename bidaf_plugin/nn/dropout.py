"""Dropout with one mask for a whole sequence."""

import torch
from torch import Tensor

from bidaf_plugin.nn.concatenation import Concatenation


class SequenceDropout(torch.nn.Module):
    """Drops the same features at every position of a sequence (Gal and Ghahramani 2016).

    x (B, T, n) -> x * keep, with keep (B, 1, n) either 0 or 1 / (1 - p). That is T times fewer random draws.
    """

    def __init__(self, p: float) -> None:
        super().__init__()
        self.p = p

    def forward(self, x: Tensor | Concatenation) -> Tensor | Concatenation:
        if not self.training or self.p == 0:
            return x
        like = x if isinstance(x, Tensor) else x.blocks[0].rows
        return x * torch.nn.functional.dropout(like.new_ones(x.shape[0], 1, x.shape[2]), self.p)
