"""Saves weights atomically, and tells whether a run has saved any."""

import io
from pathlib import Path
from typing import Any

import torch

from bidaf_plugin.files.writing import replacing


def save_atomically(state: Any, path: str) -> None:
    """As `torch.save`, but the file is complete or absent."""
    content = io.BytesIO()  # torch's own writer hides a full disk behind an error about its zip format.
    torch.save(state, content)
    with replacing(Path(path)) as partial:
        partial.write_bytes(content.getbuffer())


def has_checkpoint(run: Path) -> bool:
    """Whether `--recover` has a state to go on from."""
    return any(run.glob("model_state_*.th"))
