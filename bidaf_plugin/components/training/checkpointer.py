"""Checkpoints that are whole or absent."""

import io
from pathlib import Path
from typing import Any, Optional

import numpy as np
import torch
from allennlp.training import Checkpointer
from allennlp.training.trainer import Trainer, TrainerCheckpoint

from bidaf_plugin.components.training.processes import from_every_process, processes_on_this_node
from bidaf_plugin.corpora.writing import replacing


@Checkpointer.register("bidaf-plugin")
class WholeCheckpointer(Checkpointer):
    """AllenNLP's class writes in place, so a kill or a full disk leaves a latest checkpoint that cannot be read."""

    @property
    def _is_primary(self) -> bool:
        """Each node has a run folder of its own, from which old checkpoints must go too."""
        return self._rank % processes_on_this_node() == 0

    def save_checkpoint(self, trainer: Trainer) -> None:
        if (checkpoint := trainer.get_checkpoint_state()) is None:
            return
        point = checkpoint.trainer_state["epochs_completed"], checkpoint.trainer_state["batches_in_epoch_completed"]
        # A checkpoint is found by its model's file, so that comes last.
        save_whole(_without_numpy(checkpoint.trainer_state), self._training_state_path(*point))
        save_whole(checkpoint.model_state, self._model_state_path(*point))
        super().save_checkpoint(trainer)  # It finds both files there, and removes the old ones.

    def load_checkpoint(self) -> Optional[TrainerCheckpoint]:
        """The latest that every node has, since a kill may fall between one node's saving and another's."""
        if not (shared := set.intersection(*from_every_process(self._find_all_checkpoints()))):
            return None
        paths = self._model_state_path(*max(shared)), self._training_state_path(*max(shared))
        return TrainerCheckpoint._make(torch.load(path, map_location="cpu") for path in paths)


def save_whole(state: Any, path: str) -> None:
    content = io.BytesIO()  # torch's own writer hides a full disk behind an error about its zip format.
    torch.save(state, content)
    with replacing(Path(path)) as partial:
        partial.write_bytes(content.getbuffer())


def _without_numpy(state: Any) -> Any:
    """Some schedulers keep numpy's numbers, which torch refuses to load."""
    if isinstance(state, dict):
        return {key: _without_numpy(value) for key, value in state.items()}
    if type(state) in (list, tuple):
        return type(state)(map(_without_numpy, state))
    return state.item() if isinstance(state, np.generic) else state
