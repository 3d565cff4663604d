"""What every file format is read into."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from bidaf_plugin.text.scoring import Score, Scorer

NOT_ANSWERED = "the question has no answer yet"


class TaskKind(Enum):
    """What kind of answer a file's questions have."""

    SPAN = "span"
    CLOZE = "cloze"
    LABEL = "bAbI"
    CHOICE = "multiple-choice"


class Label(NamedTuple):
    """A gold answer as its file gives it. The offset has not been checked. For a choice it is the option's index."""

    text: str
    offset: int | None


@dataclass(frozen=True, slots=True)
class Example:
    """A question from a file. `place` names the file and the record.

    `labels` is empty if it is unanswerable, and `unlabelled` says why if nobody has answered it yet.
    `group` is shared by the paragraphs of one article, or the questions of one bAbI task.
    `is_excerpt` says that the file holds only the text around the answer, and not the passage that was labelled.
    A question for an index has no passage, and may name the `files` that answer it.
    """

    id: str | int
    question: str
    passage: str
    labels: tuple[Label, ...]
    scorer: Scorer
    place: str
    group: str = ""
    unlabelled: str | None = None
    options: tuple[str, ...] = ()
    entities: Mapping[str, str] | None = None
    is_excerpt: bool = False
    files: tuple[str, ...] = ()

    def score(self, prediction: str) -> Score:
        """Exact match and F1 against the gold answers."""
        return self.scorer(prediction, [label.text for label in self.labels])
