"""The trainer of every experiment: AllenNLP's, faster on a CPU, safe to recover, and exact over several processes."""

import os
from itertools import islice
from typing import Any, Optional

import torch
from allennlp.training import Trainer

from bidaf_plugin.components.allennlp_internals import LatestIsBest, transient_progress_bars, wrapped_readers
from bidaf_plugin.components.console import EpochSummary
from bidaf_plugin.components.models.single_model import SingleModel
from bidaf_plugin.components.processes import processes_on_this_node, rank
from bidaf_plugin.components.training.language_record import LanguageRecord
from bidaf_plugin.components.training.parallel_step import can_run_in_parallel, parallel_step
from bidaf_plugin.components.training.recovery import RecoveringTrainer
from bidaf_plugin.errors import InputError
from bidaf_plugin.nn.kernels.products import bfloat16_products, has_native_bfloat16

# Decoding takes longer than a GPU's step, so there the training scores come from one batch in this many.
_SCORED_ON_A_GPU = 10


@Trainer.register("bidaf-plugin", constructor="from_partial_objects")
class AnsweringTrainer(RecoveringTrainer):
    """AllenNLP's trainer with two more settings.

    `bfloat16` runs the large products of a training step in bfloat16, on a device that has it natively. The weights,
    the optimizer and validation stay in fp32. `keep_last_epoch` archives the last epoch instead of the best one.
    With several processes, the dataset reader shards the training questions, and this class the validation batches.
    """

    _gpu_steps = 0

    def __init__(self, *arguments: Any, bfloat16: bool = True, keep_last_epoch: bool = False, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        for name, value in {"bfloat16": bfloat16, "keep_last_epoch": keep_last_epoch}.items():
            if not isinstance(value, bool):  # AllenNLP passes these on unchecked.
                raise InputError(f"trainer.{name} must be true or false, not {value!r}")
        self.progress.bfloat16 = bfloat16 and has_native_bfloat16(self.cuda_device)
        if keep_last_epoch:
            self.metric_tracker = LatestIsBest([])
        self.callbacks += [LanguageRecord(self.run_folder), EpochSummary(self.run_folder)]
        if not self.is_distributed:
            return
        readers = wrapped_readers(getattr(self.data_loader, "reader", None))
        if not all(getattr(each, "for_training", True) for each in readers):
            raise InputError("distributed training needs `for_training: true` in the dataset_reader")
        self.wrapped_model.broadcast_buffers = False  # They are frozen, and a BERT's take megabytes.
        if "OMP_NUM_THREADS" not in os.environ:
            torch.set_num_threads(max(1, torch.get_num_threads() // processes_on_this_node()))

    def train(self) -> dict[str, Any]:
        metrics: Any = self.model.metrics
        metrics.spans_processes = self.is_distributed
        try:
            with transient_progress_bars():
                return super().train()
        finally:
            metrics.spans_processes = False  # Afterwards one process alone scores the test set.

    def batch_outputs(self, batch: Any, for_training: bool) -> dict[str, torch.Tensor]:
        if not for_training:
            return self.model(**batch)
        if self.cuda_device.type == "cuda" and type(self.model) is SingleModel:
            self._gpu_steps += 1
            batch = batch if self._gpu_steps % _SCORED_ON_A_GPU == 1 else batch | {"loss_only": True}
        with bfloat16_products(self.progress.bfloat16):
            # DistributedDataParallel must see the forward pass.
            if not self.is_distributed and can_run_in_parallel(self.model):
                return parallel_step(self.model, batch)
            outputs = super().batch_outputs(batch, for_training)
        if self.is_distributed:  # The processes wait for every weight's gradient, even one that this batch left unused.
            weights = (weight for weight in self.model.parameters() if weight.requires_grad)
            outputs["loss"] = outputs["loss"] + 0 * sum(weight.flatten()[0] for weight in weights)
        return outputs

    def validate(self, epoch: int) -> tuple[float, Optional[float], int]:
        """The processes do not wait for each other here, since AllenNLP would stop them all at the shortest shard."""
        loader, distributed = self.validation_loader, self.is_distributed
        self.is_distributed = False
        # Several loader workers give batches in no fixed order, so then each process scores them all.
        if distributed and getattr(loader, "num_workers", 0) < 2:
            self.validation_loader = islice(loader, rank(), None, self.world_size)
        try:
            return super().validate(epoch)
        finally:
            self.is_distributed, self.validation_loader = distributed, loader
