"""Gives AllenNLP's own commands the guards of `bidaf`: no input is overwritten, and no archive leaves its folder."""

import json
import os
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

from allennlp.commands import evaluate, find_learning_rate
from allennlp.common import Params
from allennlp.models import archival
from allennlp.training import util

from bidaf_plugin.components.allennlp_internals import before_predicting
from bidaf_plugin.components.console import quieten_command
from bidaf_plugin.components.plain_errors import is_allennlp_command, show_input_errors_plainly
from bidaf_plugin.components.storage.unpacking import WEIGHTS_NAME, extract
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import with_wildcards
from bidaf_plugin.overwriting import refuse_to_overwrite
from bidaf_plugin.readers.bundled import NAMES

_INPUT_KEYS = ("_path", "_file", "_files", "base", "archive", "directory", "model_name")
_LOADED_FROM_A_FOLDER = (archival.CONFIG_NAME, WEIGHTS_NAME, "best.th", "model.tar.gz", "meta.json", "vocabulary/*")


def guard_commands() -> None:
    """A command's function is chosen before the plugins load, so this wraps the first step that each one calls."""
    show_input_errors_plainly()
    archival.extracted_archive = _extracted_archive
    before_predicting(_check_predict)
    evaluate.evaluate_from_archive = _after(_check_evaluate, _showing_scores(evaluate.evaluate_from_archive))
    util.create_serialization_dir = _after(_check_run_folder, util.create_serialization_dir)
    find_learning_rate.create_serialization_dir = util.create_serialization_dir


def _after(check: Callable[..., None], function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        check(**signature(function).bind(*arguments, **keywords).arguments)
        return function(*arguments, **keywords)

    return checked


def _showing_scores(function: Callable[..., dict[str, Any]]) -> Callable[..., Any]:
    """AllenNLP shows the final scores only if it also writes them to a file."""

    @wraps(function)
    def showing(*arguments: Any, **keywords: Any) -> Any:
        scores = function(*arguments, **keywords)
        if is_allennlp_command() and not keywords.get("metrics_output_file"):
            print(json.dumps(scores, indent=2))
        return scores

    return showing


@contextmanager
def _extracted_archive(resolved_archive_file: str, cleanup: bool = True) -> Iterator[str]:
    """Without a limit on the size, since it also opens other plugins' archives."""
    folder = tempfile.mkdtemp()
    try:
        extract(Path(resolved_archive_file), Path(folder).resolve(), is_limited=False)
        yield folder
    except BaseException:
        cleanup = True
        raise
    finally:
        if cleanup:
            shutil.rmtree(folder, ignore_errors=True)


def _check_predict(arguments: Namespace) -> None:
    quieten_command()
    questions = "/dev/stdin" if arguments.input_file == "-" else arguments.input_file
    output = Path(arguments.output_file) if arguments.output_file else None
    refuse_to_overwrite(output, questions, arguments.weights_file, *_model_files(arguments.archive_file))


def _check_evaluate(
    archive_file: str,
    input_file: str,
    metrics_output_file: str | None = None,
    predictions_output_file: str | None = None,
    weights_file: str | None = None,
    auto_names: str = "NONE",
    **_: Any,
) -> None:
    """Each of the three files may be several, with commas between them."""
    quieten_command()
    try:
        data = list(_texts(json.loads(f"[{input_file}]")))
    except ValueError:
        data = input_file.split(",")
    outputs = []
    for given, kind, suffix in (
        (metrics_output_file, "METRICS", ".outputs"),
        (predictions_output_file, "PREDS", ".preds"),
    ):
        if given and auto_names in (kind, "ALL"):
            outputs += [Path(each).with_suffix(suffix) for each in data]
        elif given:
            outputs += map(Path, str(given).split(","))
    for number, output in enumerate(outputs):
        is_device = output.exists() and not output.is_file()
        if not is_device and output.resolve() in map(Path.resolve, outputs[:number]):
            raise InputError(f"{output} is named for two outputs; give each its own file")
    for each in (None, *outputs):
        refuse_to_overwrite(each, *data, weights_file, *_model_files(archive_file))


def _check_run_folder(params: Params, serialization_dir: str, recover: bool, force: bool) -> None:
    """`--force` deletes the folder, whatever it holds."""
    if not force or not os.path.isdir(serialization_dir):
        return
    folder = Path(serialization_dir).resolve()
    for name in with_wildcards(_inputs(params.as_dict(quiet=True))):
        if os.path.exists(name) and Path(name).resolve().is_relative_to(folder):
            cause = f"--force would delete {name}, which the config reads"
            raise InputError(f"{cause}; choose another folder than {serialization_dir} for the run")


def _inputs(settings: Any) -> Iterator[str]:
    """The paths that a config reads, by their keys. A bundled model's name is no path."""
    for key, value in settings.items() if isinstance(settings, dict) else enumerate(settings):
        if str(key).endswith(_INPUT_KEYS):
            yield from (each for each in _texts(value) if each not in NAMES)
        elif isinstance(value, dict | list):
            yield from _inputs(value)


def _model_files(archive: str | Path) -> list[str]:
    if not os.path.isdir(archive):
        return [str(archive)]
    return [str(path) for pattern in _LOADED_FROM_A_FOLDER for path in Path(archive).glob(pattern)]


def _texts(value: Any) -> Iterator[str]:
    """Every string in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
