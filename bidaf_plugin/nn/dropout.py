"""Dropout with one mask for a whole sequence."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar, cast

import torch
from torch import Tensor

from bidaf_plugin.nn.concatenation import Concatenation

_Features = TypeVar("_Features", bound=Tensor | Concatenation)
_generator: ContextVar[torch.Generator | None] = ContextVar("dropout_generator", default=None)


class SequenceDropout(torch.nn.Module):
    """Drops the same features at every position of a sequence (Gal and Ghahramani 2016).

    x (B, T, n) -> x * keep, with keep (B, 1, n) either 0 or 1 / (1 - p). That is T times fewer random draws.
    """

    def __init__(self, p: float) -> None:
        super().__init__()
        if not 0 <= p < 1:
            raise ValueError(f"dropout must be at least 0 and below 1, not {p}")
        self.p = p

    def forward(self, x: _Features) -> _Features:
        if not self.training or self.p == 0:
            return x
        like = x.blocks[0].rows if isinstance(x, Concatenation) else x
        keep = like.new_empty(x.shape[0], 1, x.shape[2]).bernoulli_(1 - self.p, generator=_generator.get())
        return cast(_Features, x * keep.div_(1 - self.p))


@contextmanager
def dropout_seed(seed: int) -> Iterator[None]:
    """Gives this thread its own CPU masks, since threads that share a generator draw from it in no fixed order."""
    token = _generator.set(torch.Generator().manual_seed(seed))
    try:
        yield
    finally:
        _generator.reset(token)
