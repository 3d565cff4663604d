"""Every task by name."""

from collections.abc import Mapping
from typing import Any

from bidaf_plugin.errors import InputError
from bidaf_plugin.tasks.choice import ChoiceTask
from bidaf_plugin.tasks.cloze import ClozeTask
from bidaf_plugin.tasks.ensemble import EnsembleTask
from bidaf_plugin.tasks.generation import GenerationTask
from bidaf_plugin.tasks.label import LabelTask
from bidaf_plugin.tasks.sequence import SequenceTask
from bidaf_plugin.tasks.span import SpanTask
from bidaf_plugin.tasks.task import Task

_TASKS: dict[str, Any] = {
    each.name: each for each in (SpanTask, SequenceTask, ClozeTask, LabelTask, ChoiceTask, GenerationTask)
}


def task_from_json(description: Mapping[str, Any]) -> Task:
    """The inverse of `Task.to_json`."""
    settings = dict(description)
    if (name := settings.pop("type")) == EnsembleTask.name:
        return EnsembleTask(tuple(map(task_from_json, settings["members"])))
    if name not in _TASKS:
        raise InputError(f"the task must be one of {', '.join(_TASKS)}, not {name!r}")
    return _TASKS[name](**settings)
