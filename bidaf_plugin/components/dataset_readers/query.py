"""What an instance holds, in every task."""

from dataclasses import dataclass
from typing import NamedTuple

from allennlp.data import Instance
from allennlp.data.fields import MetadataField

from bidaf_plugin.components.dataset_readers.texts_field import TextsField
from bidaf_plugin.corpora.example import Example
from bidaf_plugin.runtime.questions import Question
from bidaf_plugin.text.tokens import Tokens
from bidaf_plugin.text.windows import Window


class Target(NamedTuple):
    """Tokens `first` to `last` of the query's window number `window`."""

    window: int
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Query:
    """An instance's metadata: a question as K pairs of a question row and a window, each read on its own.

    `example` holds the gold answers, if there are any. A query adds to the loss if it is `learnable`.
    `targets` are then the places of its answer, any of which is right; none means that the windows hold no answer.
    """

    question: Question
    question_rows: tuple[Tokens, ...]
    windows: tuple[Window, ...]
    example: Example | None = None
    learnable: bool = False
    targets: tuple[Target, ...] = ()
    options: tuple[Tokens, ...] = ()

    def texts(self) -> dict[str, tuple[Tokens, ...]]:
        """The rows of each of the model's inputs."""
        texts = {"question": self.question_rows, "passage": self.windows, "options": self.options}
        return {name: rows for name, rows in texts.items() if rows}

    def as_instance(self) -> Instance:
        return Instance(
            {**{name: TextsField(rows) for name, rows in self.texts().items()}, "queries": MetadataField(self)}
        )
