"""AllenNLP's `train` and `evaluate`, for a program that runs many of them."""

import copy
import time
from pathlib import Path
from typing import Any

import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.data.samplers import BucketBatchSampler
from allennlp.evaluation import Evaluator

from bidaf_plugin.components.archives.archives import open_archive
from bidaf_plugin.components.plugins import include_packages
from bidaf_plugin.components.storage.saving import has_checkpoint


def prepare_process(threads: int, packages: list[str]) -> None:
    """Sets the thread count, and imports the plugins and `packages` as AllenNLP's command line would."""
    torch.set_num_threads(threads)
    import_plugins()
    include_packages(packages)


def train_or_resume(config: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Trains into `folder`, from its checkpoint if it has one.

    Returns the count of trained parameters, and the CPU seconds that training took if it was not interrupted.
    """
    recover, started = has_checkpoint(folder), time.process_time()
    model: Any = train_model(Params(copy.deepcopy(config)), folder, recover, not recover, file_friendly_logging=True)
    parameters = sum(each.numel() for each in model.parameters() if each.requires_grad)
    return {"parameters": parameters, "cpu_seconds": None if recover else time.process_time() - started}


def evaluate(archive_path: Path, data_path: str, predictions_path: Path) -> dict[str, Any]:
    """As `allennlp evaluate`, but faster for taking the questions in order of length."""
    archive = open_archive(archive_path)
    sampler = BucketBatchSampler(40, sorting_keys=["passage"], shuffle=False)
    loader = MultiProcessDataLoader(archive.validation_dataset_reader, data_path, batch_sampler=sampler)
    loader.index_with(archive.model.vocab)
    evaluator = Evaluator.from_params(archive.config["evaluation"])
    return evaluator(archive.model, loader, predictions_output_file=predictions_path)
