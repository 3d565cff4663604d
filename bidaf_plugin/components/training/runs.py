"""AllenNLP's `train` and `evaluate`, for a program that runs many of them."""

import copy
import json
import logging
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.data.samplers import BucketBatchSampler
from allennlp.evaluation import Evaluator

from bidaf_plugin.components.archives import open_archive

logger = logging.getLogger(__name__)


def train_or_resume(config: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Trains into `folder`, from its checkpoint if it has one.

    Returns the count of trained parameters, and the seconds that training took if it was not interrupted.
    """

    def train(recover: bool) -> Any:
        params = Params(copy.deepcopy(config))
        return train_model(params, folder, recover=recover, force=not recover, file_friendly_logging=True)

    model = None
    if any(folder.glob("training_state_*.th")):
        try:
            model, seconds = train(recover=True), None
        except (ConfigurationError, EOFError) as error:  # The interruption fell inside the writing of a checkpoint.
            logger.warning("%s starts again, since it cannot be recovered: %s", folder, error)
    if model is None:
        model = train(recover=False)
        hours, minutes, rest = json.loads((folder / "metrics.json").read_bytes())["training_duration"].split(":")
        days, _, hours = hours.rpartition(",")
        seconds = 86_400 * int(days.split()[0] if days else 0) + 3600 * int(hours) + 60 * int(minutes) + float(rest)
    parameters = sum(each.numel() for each in model.parameters() if each.requires_grad)
    return {"parameters": parameters, "training_seconds": seconds}


def evaluate(archive_path: Path, data_path: str, predictions_path: Path) -> dict[str, Any]:
    """As `allennlp evaluate`, but faster for taking the questions in order of length."""
    archive = open_archive(archive_path)
    sampler = BucketBatchSampler(40, sorting_keys=["passage"], shuffle=False)
    loader = MultiProcessDataLoader(archive.validation_dataset_reader, data_path, batch_sampler=sampler)
    loader.index_with(archive.model.vocab)
    evaluator = Evaluator.from_params(archive.config["evaluation"])
    return evaluator(archive.model, loader, predictions_output_file=predictions_path)
