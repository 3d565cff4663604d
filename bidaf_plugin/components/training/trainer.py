"""The trainer of every experiment: AllenNLP's, safe to recover, and exact over several processes."""

import os
from itertools import islice
from typing import Any, Optional

import torch
from allennlp.training import Trainer

from bidaf_plugin.components.training.processes import processes_on_this_node, rank
from bidaf_plugin.components.training.recovery import RecoveringTrainer
from bidaf_plugin.text.errors import InputError


@Trainer.register("bidaf-plugin", constructor="from_partial_objects")
class ReaderTrainer(RecoveringTrainer):
    """With several processes, the reader deals out the training questions, and this the validation batches."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        if not self._distributed:
            return
        if not getattr(getattr(self.data_loader, "reader", None), "for_training", True):
            raise InputError("distributed training needs `for_training: true` in the dataset_reader")
        self._pytorch_model.broadcast_buffers = False  # They are frozen, and a BERT's take megabytes.
        if "OMP_NUM_THREADS" not in os.environ:
            torch.set_num_threads(max(1, torch.get_num_threads() // processes_on_this_node()))

    def train(self) -> dict[str, Any]:
        metrics: Any = self.model.metrics
        metrics.spans_processes = self._distributed
        try:
            return super().train()
        finally:
            metrics.spans_processes = False  # Afterwards one process alone scores the test set.

    def batch_outputs(self, batch: Any, for_training: bool) -> dict[str, torch.Tensor]:
        if not for_training:
            return self.model(**batch)
        outputs = super().batch_outputs(batch, for_training)
        if self._distributed:  # The processes wait for every weight's gradient, even one that this batch left unused.
            weights = (weight for weight in self.model.parameters() if weight.requires_grad)
            outputs["loss"] = outputs["loss"] + 0 * sum(weight.flatten()[0] for weight in weights)
        return outputs

    def _validation_loss(self, epoch: int) -> tuple[float, Optional[float], int]:
        """The processes do not wait for each other here, since AllenNLP would stop them all at the shortest shard."""
        loader: Any = self._validation_data_loader
        distributed, self._distributed = self._distributed, False
        # Several loader workers give batches in no fixed order, so then each process scores them all.
        if distributed and getattr(loader, "num_workers", 0) < 2:
            self._validation_data_loader = islice(loader, rank(), None, self._world_size)  # type: ignore[assignment]
        try:
            return super()._validation_loss(epoch)
        finally:
            self._distributed, self._validation_data_loader = distributed, loader
