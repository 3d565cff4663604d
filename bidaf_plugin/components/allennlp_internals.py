"""Every use of AllenNLP's private members, each under a public name and with its reason.

AllenNLP 2.10.1 is its last release, so these will not change.
"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, NoReturn, Optional

from allennlp.commands import predict
from allennlp.common import Tqdm, cached_transformers
from allennlp.predictors import Predictor
from allennlp.training import Checkpointer, GradientDescentTrainer
from allennlp.training.callbacks import ConfidenceChecksCallback
from allennlp.training.metric_tracker import MetricTracker
from allennlp.training.moving_average import ExponentialMovingAverage
from torch import Tensor

from bidaf_plugin.errors import InputError


def _alias(private_name: str) -> Any:
    return property(
        lambda self: getattr(self, private_name),
        lambda self, value: setattr(self, private_name, value),
        doc=private_name,
    )


class OpenTrainer(GradientDescentTrainer):
    """Callbacks run too late, or see too little, to make `--recover` and distributed validation exact."""

    # Our own callbacks must come first and last, since a checkpoint stores their states by position.
    callbacks = _alias("_callbacks")
    run_folder = _alias("_serialization_dir")
    # Where a recovered run resumes, and how far it has come.
    resumed_epochs = _alias("_start_after_epochs_completed")
    resumed_batches = _alias("_start_after_batches_in_epoch_completed")
    batches_in_epoch = _alias("_batches_in_epoch_completed")
    # A recovered run whose patience had run out must not train another epoch.
    num_epochs = _alias("_num_epochs")
    metric_tracker = _alias("_metric_tracker")
    # best.th is written again if a kill fell between it and the checkpoint.
    best_weights_path = _alias("_best_model_filename")
    validates_this_epoch = _alias("_should_validate_this_epoch")
    moving_average = _alias("_moving_average")
    # Distributed validation is sharded here, because AllenNLP would drop the longer shards' last batches.
    is_distributed = _alias("_distributed")
    is_primary = _alias("_primary")
    world_size = _alias("_world_size")
    validation_loader = _alias("_validation_data_loader")

    @property
    def wrapped_model(self) -> Any:
        """The model, inside DistributedDataParallel if the run is distributed."""
        return self._pytorch_model

    def train_all_epochs(self) -> tuple[dict[str, Any], int]:
        """The first step after the checkpoint is loaded, where the random state can be restored."""
        return super()._try_train()

    def train_epoch(self, epoch: int) -> dict[str, float]:
        """After a recovery within an epoch, AllenNLP's mean loss is wrong."""
        return super()._train_epoch(epoch)

    def validate(self, epoch: int) -> tuple[float, Optional[float], int]:
        """Validation draws random numbers that a recovery does not replay."""
        return super()._validation_loss(epoch)

    def save_weights(self, path: str) -> None:
        """AllenNLP writes in place, so a kill leaves a truncated file."""
        super()._save_model_state(path)

    def weights_to_save(self) -> dict[str, Tensor]:
        return (self._ddp_wrapped_model or self.model).state_dict()

    def remove_first_batch_hooks(self) -> None:
        """AllenNLP removes them after the run's first batch, which a recovered run never sees."""
        for callback in self._callbacks:
            if isinstance(callback, ConfidenceChecksCallback) and self._primary:
                callback._verification.destroy_hooks()

    def _try_train(self) -> tuple[dict[str, Any], int]:
        return self.train_all_epochs()

    def _train_epoch(self, epoch: int) -> dict[str, float]:
        return self.train_epoch(epoch)

    def _validation_loss(self, epoch: int) -> tuple[float, Optional[float], int]:
        return self.validate(epoch)

    def _save_model_state(self, path: str) -> None:
        self.save_weights(path)


def validation_loader(trainer: GradientDescentTrainer) -> Any:
    """For a callback, which may run under AllenNLP's own trainer. Only the training loader is public."""
    return trainer._validation_data_loader


def set_validation_loader(trainer: GradientDescentTrainer, loader: Any) -> None:
    """The trainer takes its validation loader only in its constructor."""
    trainer._validation_data_loader = loader


class OpenCheckpointer(Checkpointer):
    """Atomic checkpoints must keep AllenNLP's file names."""

    rank = _alias("_rank")

    def paths(self, epochs: int, batches: int) -> tuple[str, str]:
        """Of the model's state and of the trainer's."""
        return self._model_state_path(epochs, batches), self._training_state_path(epochs, batches)

    def saved_points(self) -> set[tuple[int, int]]:
        return self._find_all_checkpoints()

    def removes_old_checkpoints(self) -> bool:
        """AllenNLP lets only rank 0 do it, which leaves the other nodes' folders to fill."""
        return self.rank == 0

    @property
    def _is_primary(self) -> bool:
        return self.removes_old_checkpoints()


class OpenMovingAverage(ExponentialMovingAverage):
    """Its own `load_state_dict` replaces the live parameters along with the averages."""

    averages = _alias("_shadows")


class LatestIsBest(MetricTracker):
    """The tracker decides which epoch is archived, and has no setting for the last."""

    def combined_score(self, metrics: dict[str, float]) -> float:
        return self._epoch_number


def redirect_predictor(name: str, model_class: type, replacement: Callable[..., Predictor]) -> None:
    """The predictor that another package registers as `name` gives way to `replacement` for that class of model.

    Registering the name here would replace it for every model, or make the other package fail if it is imported later.
    """

    def new(cls: type, *arguments: Any, **keywords: Any) -> Any:
        model = arguments[0] if arguments else keywords.get("model")
        if isinstance(model, model_class) and name in Predictor.list_available() and Predictor.by_name(name) is cls:
            return replacement(*arguments, **keywords)
        return object.__new__(cls)

    Predictor.__new__ = staticmethod(new)  # type: ignore[method-assign]


def before_predicting(check: Callable[[Namespace], None]) -> None:
    """`allennlp predict` has no public step between reading its arguments and opening its output."""
    get_predictor = predict._get_predictor

    def checked(arguments: Namespace) -> Predictor:
        check(arguments)
        return get_predictor(arguments)

    predict._get_predictor = checked  # type: ignore[assignment]


class _RefusingIndexers(NamedTuple):
    reason: str

    def items(self) -> NoReturn:
        raise InputError(self.reason)


def refuse_hotflip(dataset_reader: Any, reason: str) -> None:
    """Hotflip never asks a predictor whether it can attack it. It goes straight for the reader's token indexers."""
    dataset_reader._token_indexers = _RefusingIndexers(reason)


@contextmanager
def transient_progress_bars() -> Iterator[None]:
    """A finished bar is erased. The trainer has no setting for that."""
    original = vars(Tqdm)["tqdm"]
    Tqdm.tqdm = staticmethod(partial(Tqdm.tqdm, leave=False))  # type: ignore[method-assign]
    try:
        yield
    finally:
        Tqdm.tqdm = original  # type: ignore[method-assign]


@contextmanager
def loadable_tokenizers() -> Iterator[None]:
    """AllenNLP loads a tokenizer with `add_special_tokens`, which has no effect there and transformers 4.45 refuses."""
    original = cached_transformers.get_tokenizer

    def get_tokenizer(model_name: str, **settings: Any) -> Any:
        settings.pop("add_special_tokens", None)
        return original(model_name, **settings)

    cached_transformers.get_tokenizer = get_tokenizer
    try:
        yield
    finally:
        cached_transformers.get_tokenizer = original


def wrapped_readers(reader: Any) -> list[Any]:
    """The readers inside an `interleaving` one, or else the reader itself."""
    return list(getattr(reader, "_readers", {"": reader}).values())
