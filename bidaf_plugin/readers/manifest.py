"""What one of this plugin's models needs besides its weights and vocabulary."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from bidaf_plugin.readers.protocols import Traits
from bidaf_plugin.readers.retrievers import RETRIEVERS, Retriever
from bidaf_plugin.tasks.registry import task_from_json
from bidaf_plugin.tasks.task import Task
from bidaf_plugin.text.languages import language_of_script
from bidaf_plugin.text.windows import Windowing


@dataclass(frozen=True)
class Manifest:
    """The retriever's `windowing` holds the tokenizer, the stem length and the windows' sizes."""

    task: Task
    retriever: Retriever
    traits: Traits

    def to_json(self) -> dict[str, Any]:
        windows = asdict(self.retriever.windowing)
        return {"task": self.task.to_json(), "retriever": self.retriever.name, "windows": windows} | asdict(self.traits)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Manifest":
        retriever = RETRIEVERS[stored["retriever"]](Windowing(**stored["windows"]))
        language = stored.get("language") or language_of_script(stored["script"])
        traits = Traits(stored["script"], language, stored["threshold"], stored.get("calibration"))
        return cls(task_from_json(stored["task"]), retriever, traits)
