"""Trained matrices stored as bytes, which makes an archive a fifth of the size. They are floats again on loading."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from bidaf_plugin.readers.quantisation import HIGHEST_LEVEL

_LEVELS, _STEPS = ":levels", ":steps"


def row_steps(matrix: Tensor) -> Tensor:
    """The rounding step of each row, (rows, 1)."""
    return matrix.abs().amax(dim=1, keepdim=True) / HIGHEST_LEVEL


def to_bytes(weights: Mapping[str, Tensor], is_rounded: Callable[[str], bool]) -> dict[str, Tensor]:
    """Each matrix that `is_rounded` by its name becomes NAME:levels in int8, and NAME:steps."""
    stored: dict[str, Tensor] = {}
    for name, weight in weights.items():
        if weight.dim() == 2 and is_rounded(name):
            steps = row_steps(weight).clamp(min=1e-12)
            stored |= {name + _LEVELS: (weight / steps).round().to(torch.int8), name + _STEPS: steps}
        else:
            stored[name] = weight
    return stored


def restore_floats(weights: dict[str, Tensor]) -> None:
    """Undoes `to_bytes`, in place."""
    for name in [name.removesuffix(_LEVELS) for name in weights if name.endswith(_LEVELS)]:
        weights[name] = weights.pop(name + _LEVELS) * weights.pop(name + _STEPS)
