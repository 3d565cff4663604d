"""Keeps freed memory for the next training step."""

import ctypes
import platform
from typing import Any

from allennlp.training import TrainerCallback

# From glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_MAX = -4
_M_ARENA_MAX = -8


@TrainerCallback.register("bidaf-plugin-reuse-memory")
class ReuseMemory(TrainerCallback):
    """glibc hands each large tensor back to the kernel, which must then zero and map it again for the next batch.

    This turns that off for the rest of the process. With any other C library it does nothing.
    """

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        if platform.libc_ver()[0] == "glibc":
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_MMAP_MAX, 0)
            mallopt(_M_ARENA_MAX, 1)  # Other arenas hold 64 MB at most, and are unmapped when empty.
            mallopt(_M_TRIM_THRESHOLD, -1)
