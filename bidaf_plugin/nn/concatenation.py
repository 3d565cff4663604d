"""[x1 ; x2 ; ...] kept as its factors, so that a linear map of it costs less than building it would.

Of G = [h ; u~ ; h * u~ ; h * h~], the block u~ = A U can be mapped over J rows instead of T, and h * h~ folds into
the weights of h, because h~ is the same at every t. That halves the largest product in BiDAF.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Block:
    """The features `(rows @ mixing) * scale`, (B, T, n). A factor that is None is left out.

    rows (B, T, k); mixing (B, k, n), or None with k = n; scale (B, 1, n).
    """

    rows: Tensor
    mixing: Tensor | None = None
    scale: Tensor | None = None

    @property
    def width(self) -> int:
        return (self.rows if self.mixing is None else self.mixing).shape[2]

    def dense(self) -> Tensor:
        return self.scaled(self.rows) if self.mixing is None else self.rows @ self.scaled(self.mixing)

    def scaled(self, factor: Tensor) -> Tensor:
        return factor if self.scale is None else factor * self.scale


class Concatenation:
    """Stands for `torch.cat(parts, dim=2)`, (B, T, n)."""

    def __init__(self, *parts: "Tensor | Block | Concatenation") -> None:
        self.blocks: list[Block] = []
        for part in parts:
            if isinstance(part, Concatenation):
                self.blocks += part.blocks
            else:
                self.blocks.append(part if isinstance(part, Block) else Block(part))
        self._widths = [block.width for block in self.blocks]
        self.shape = (*self.blocks[0].rows.shape[:2], sum(self._widths))

    def __mul__(self, scale: Tensor) -> "Concatenation":
        """Times a scale (B, 1, n), such as a dropout mask."""
        pieces = zip(self.blocks, scale.split(self._widths, dim=2), strict=True)
        return Concatenation(*(replace(block, scale=block.scaled(piece)) for block, piece in pieces))

    def dense(self) -> Tensor:
        parts = [block.dense() for block in self.blocks]
        return parts[0] if len(parts) == 1 else torch.cat(parts, dim=2)

    def linear(self, weight: Tensor) -> Tensor:
        """`self.dense() @ weight.T`: weight (m, n) -> (B, T, m)."""
        if torch.jit.is_tracing():  # The choices below depend on the length, which an export must leave open.
            return self.dense() @ weight.t()
        products = []
        by_rows: dict[int, list[tuple[Block, Tensor]]] = {}
        for block, columns in zip(self.blocks, weight.split(self._widths, dim=1), strict=True):
            if block.mixing is None:
                by_rows.setdefault(id(block.rows), []).append((block, columns))
            else:
                products.append((block.rows, block.scaled(block.mixing) @ columns.T))
        products += [_fold(group) for group in by_rows.values()]

        if len(weight) == 1:  # Batched products with a single column are three times slower than this.
            terms = [(rows * weights.mT.contiguous()).sum(dim=2, keepdim=True) for rows, weights in products]
            return torch.stack(terms).sum(dim=0)

        # Products with one weight for the whole batch come first, so that the others can add to them in place.
        (rows, weights), *others = sorted(products, key=lambda product: product[1].dim())
        total = rows @ weights
        for rows, weights in others:
            total = total.baddbmm_(rows, weights) if weights.dim() == 3 else total + rows @ weights
        return total


def dense(x: Tensor | Concatenation) -> Tensor:
    return x if isinstance(x, Tensor) else x.dense()


def _fold(group: list[tuple[Block, Tensor]]) -> tuple[Tensor, Tensor]:
    """sum_i (X * s_i) W_i' = X (sum_i s_i * W_i)', for blocks that share their rows X. Returns the two factors."""
    block, columns = group[0]
    batch, length, width = block.rows.shape
    # Weights for each sequence pay only if they save a product, or are smaller than the rows.
    if len(group) == 1 and (block.scale is None or len(columns) > length):
        return block.dense(), columns.T
    ones = block.rows.new_ones(batch, 1, width)
    scales = torch.cat([member.scaled(ones) for member, _ in group], dim=1)
    weights = torch.stack([columns.T for _, columns in group], dim=1)
    return block.rows, torch.bmm(scales.permute(2, 0, 1).contiguous(), weights).transpose(0, 1)
