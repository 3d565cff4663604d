"""What AllenNLP's commands show on the terminal. A training run's `out.log` keeps everything."""

import logging
import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from allennlp.training import TrainerCallback

from bidaf_plugin.components.plain_errors import is_allennlp_command

logger = logging.getLogger(__name__)

_DEMONSTRATION = (
    "This was a demonstration on a few invented texts, so its scores say nothing about real questions. "
    "experiments/bidaf_quick_squad.jsonnet trains the real BiDAF, and --model bidaf names a trained one."
)
_METRICS = "Metrics: %s"
_SCORES = {"em": "EM", "f1": "F1", "accuracy": "accuracy"}


def quieten_console(run_folder: str | None) -> None:
    """If this is `allennlp train` writing to `run_folder`, AllenNLP's own routine messages leave the terminal."""
    logs = [Path(each.baseFilename) for each in logging.getLogger().handlers if isinstance(each, logging.FileHandler)]
    if run_folder is not None and any(log.parent == Path(os.path.abspath(run_folder)) for log in logs):
        _show_only(_is_for_the_terminal)


def quieten_command() -> None:
    """The same for `allennlp predict` and `allennlp evaluate`, whose scores stay."""
    if is_allennlp_command():
        _show_only(lambda record: _is_for_the_terminal(record) or record.msg == _METRICS)


def _show_only(is_shown: Callable[[logging.LogRecord], bool]) -> None:
    if os.environ.keys() & {"ALLENNLP_LOG_LEVEL", "ALLENNLP_DEBUG"}:
        return
    for handler in logging.getLogger().handlers:
        if type(handler) is logging.StreamHandler:
            handler.addFilter(is_shown)
            handler.setFormatter(logging.Formatter("%(message)s"))


def _is_for_the_terminal(record: logging.LogRecord) -> bool:
    if record.levelno >= logging.WARNING or not record.name.startswith(("allennlp.", "numba.")):
        return True
    return record.msg == _METRICS and '"test_' in record.getMessage()  # Nothing else shows the test set's.


class EpochSummary(TrainerCallback):
    """Logs one line an epoch, then the archive's scores and the next commands."""

    def on_epoch(self, trainer: Any, metrics: dict[str, Any], epoch: int, is_primary: bool = True, **_: Any) -> None:
        if not is_primary:
            return
        parts = [f"training loss {metrics['training_loss']:.3f}"]
        if trainer.validates_this_epoch and "validation_loss" in metrics:
            parts.append(f"validation loss {metrics['validation_loss']:.3f}, {_scores(metrics, 'validation_')}")
        parts.append(metrics["training_duration"].partition(".")[0])
        logger.info("Epoch %d of %d: %s", epoch + 1, trainer.num_epochs, "; ".join(parts))

    def on_end(  # type: ignore[override]
        self, trainer: Any, metrics: dict[str, Any] | None = None, is_primary: bool = True, **_: Any
    ) -> None:
        if not is_primary or metrics is None:
            return
        if str(getattr(trainer.data_loader, "data_path", "")).startswith("fixtures/"):
            logger.info(_DEMONSTRATION)
        if scores := _scores(metrics, "best_validation_"):
            logger.info("Kept the weights of epoch %d: %s on the validation data.", metrics["best_epoch"] + 1, scores)
        folder = Path(self.serialization_dir)
        archive = shlex.quote(str(folder / "model.tar.gz"))
        logger.info("The full log is in %s. Next:", folder / "out.log")
        logger.info("    bidaf plot %s --output %s", shlex.quote(str(folder)), shlex.quote(str(folder / "curves.png")))
        if (data := getattr(trainer.validation_loader, "data_path", None)) is not None:
            logger.info("    allennlp predict %s %s --use-dataset-reader", archive, shlex.quote(str(data)))


def _scores(metrics: dict[str, Any], prefix: str) -> str:
    found = {name: metrics[prefix + key] for key, name in _SCORES.items() if prefix + key in metrics}
    return ", ".join(f"{name} {100 * value:.1f}" for name, value in found.items())
