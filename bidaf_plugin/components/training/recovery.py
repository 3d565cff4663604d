"""AllenNLP's trainer, made to end after `--recover` where an unbroken run would."""

import json
import random
from pathlib import Path
from typing import Any, Optional

from allennlp.nn.util import dist_reduce_sum
from allennlp.training import GradientDescentTrainer
from allennlp.training.callbacks import ConfidenceChecksCallback
from allennlp.training.trainer import TrainerCheckpoint

from bidaf_plugin.components.training.checkpointer import save_whole
from bidaf_plugin.components.training.progress import Progress
from bidaf_plugin.corpora.writing import PARTIAL_PREFIX


class RecoveringTrainer(GradientDescentTrainer):
    """To recover, AllenNLP loads the checkpoint, then runs through the finished batches without training on them."""

    _serialization_dir: str

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._progress = Progress(self._serialization_dir)
        self._callbacks.insert(0, self._progress)
        self._folder = Path(self._serialization_dir)

    def get_checkpoint_state(self) -> Optional[TrainerCheckpoint]:
        if (checkpoint := super().get_checkpoint_state()) is not None:
            checkpoint.trainer_state["best_model_filename"] = None  # The folder may move.
        return checkpoint

    def _try_train(self) -> tuple[dict[str, Any], int]:
        finished = self._start_after_epochs_completed
        if finished or self._start_after_batches_in_epoch_completed:
            self._resume()
        metrics, epoch = super()._try_train()
        if finished and "epoch" not in metrics:  # Only the archive was still to be written.
            metrics = json.loads((self._folder / f"metrics_epoch_{finished - 1}.json").read_bytes())
        return metrics, epoch

    def _resume(self) -> None:
        self._progress.resume_random_state(self)
        if self._metric_tracker.should_stop_early():
            self._num_epochs = self._start_after_epochs_completed
        for callback in self._callbacks:
            # Its hooks come off after the run's first batch, which is past.
            if isinstance(callback, ConfidenceChecksCallback) and self._primary:
                callback._verification.destroy_hooks()

        best = self._folder / "best.th"
        if self._primary:
            for left_by_a_kill in self._folder.glob(f"{PARTIAL_PREFIX}*.th"):
                left_by_a_kill.unlink()
            if self._progress.owes_best:
                self._finalize_model()
                self._save_model_state(str(best))
                if self._moving_average is not None:
                    self._moving_average.restore()
        self._best_model_filename = str(best) if self._progress.owes_best or best.exists() else None

    def _train_epoch(self, epoch: int) -> dict[str, float]:
        is_half_done = epoch == self._start_after_epochs_completed and self._start_after_batches_in_epoch_completed
        if is_half_done:
            self._progress.resume_sums(self)
        metrics = super()._train_epoch(epoch)
        if is_half_done:
            if "loss" not in metrics:  # No batch was left, so AllenNLP has collected nothing.
                metrics |= self.model.get_metrics(reset=True)
            metrics["loss"] = dist_reduce_sum(self._progress.loss) / dist_reduce_sum(self._batches_in_epoch_completed)
        return metrics

    def _validation_loss(self, epoch: int) -> tuple[float, Optional[float], int]:
        # Validation is not replayed, so it must leave the training loader's random numbers alone.
        state = random.getstate()
        random.seed(epoch)
        try:
            return super()._validation_loss(epoch)
        finally:
            random.setstate(state)

    def _save_model_state(self, path: str) -> None:
        save_whole((self._ddp_wrapped_model or self.model).state_dict(), path)
