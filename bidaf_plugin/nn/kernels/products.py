"""The large matrix products of a training step, which may run in bfloat16."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor

_in_bfloat16 = ContextVar("in_bfloat16", default=False)


def has_native_bfloat16(device: torch.device | None = None) -> bool:
    """AMD's CPUs since Zen 4, Intel's servers since Sapphire Rapids, and NVIDIA's GPUs since Ampere.

    Emulation is far slower than fp32.
    """
    if device is not None and device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


@contextmanager
def bfloat16_products(enabled: bool = True) -> Iterator[None]:
    """Within the block, and on this thread only, `product` computes in bfloat16."""
    token = _in_bfloat16.set(enabled)
    try:
        yield
    finally:
        _in_bfloat16.reset(token)


def in_bfloat16() -> bool:
    """Whether this thread is within `bfloat16_products`."""
    return _in_bfloat16.get()


def product(a: Tensor, b: Tensor, bfloat16: bool | None = None) -> Tensor:
    """`a @ b`. Under `bfloat16_products` it and its gradients are computed in bfloat16, and returned in a's type.

    torch's autocast would also round the recurrent steps and the logits, which gain no speed from it.
    """
    if not (in_bfloat16() if bfloat16 is None else bfloat16):
        return a @ b
    return (a.bfloat16() @ b.bfloat16()).to(a.dtype)


class WideLinear(torch.nn.Linear):
    """W x + b. Under `bfloat16_products` it is computed and returned in bfloat16."""

    def forward(self, x: Tensor) -> Tensor:
        if not in_bfloat16():
            return super().forward(x)
        return torch.nn.functional.linear(x.bfloat16(), self.weight.bfloat16(), self.bias.bfloat16())
