"""Operations on padded sequences that leave the padding without effect."""

import torch
from torch import Tensor


def reversed_positions(mask: Tensor) -> Tensor:
    """mask (B, T) -> (B, T): each row's real positions from last to first, then its padding."""
    positions = torch.arange(mask.shape[1], device=mask.device)
    return torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - positions, positions)


def without_padding(scores: Tensor, mask: Tensor) -> Tensor:
    """Scores that a softmax or a max ignores wherever `mask` is false."""
    return scores.masked_fill(~mask, float("-inf"))


def pick(x: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """`x[rows, columns]` for x (·, ·, n), as a copy of whole vectors, which is faster forwards and backwards."""
    return torch.nn.functional.embedding(rows * x.shape[1] + columns, x.flatten(0, 1))
