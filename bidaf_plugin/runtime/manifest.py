"""What a model needs besides its weights and vocabulary."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from bidaf_plugin.retrieval.retrievers import RETRIEVERS, Retriever
from bidaf_plugin.tasks.registry import task_from_json
from bidaf_plugin.tasks.task import Task
from bidaf_plugin.text.languages import language_of_script
from bidaf_plugin.text.windows import Windowing

# For a model that states none. docs/models.md shows its precision and coverage.
DEFAULT_THRESHOLD = 0.1


@dataclass(frozen=True)
class Manifest:
    """The retriever's `windowing` holds the tokenizer, the stem length and the windows' sizes.

    `script` and `language` are those of the training text, such as 'Latin' and 'English', where they are known.
    An answer is unreliable if it scores below `threshold`, or if no answer is likelier than `no_answer_threshold`.
    """

    task: Task
    retriever: Retriever
    script: str | None
    threshold: float = DEFAULT_THRESHOLD
    language: str | None = None
    no_answer_threshold: float = 1.0

    def to_json(self) -> dict[str, Any]:
        return {
            "task": self.task.to_json(),
            "retriever": self.retriever.name,
            "windows": asdict(self.retriever.windowing),
            "script": self.script,
            "threshold": self.threshold,
            "language": self.language,
            "no_answer_threshold": self.no_answer_threshold,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Manifest":
        retriever = RETRIEVERS[stored["retriever"]](Windowing(**stored["windows"]))
        language = stored.get("language") or language_of_script(stored["script"])
        task, no_answer_threshold = task_from_json(stored["task"]), stored.get("no_answer_threshold", 1.0)
        return cls(task, retriever, stored["script"], stored["threshold"], language, no_answer_threshold)
