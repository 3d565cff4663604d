"""What every format of span questions is read into."""

from dataclasses import dataclass
from typing import NamedTuple

from bidaf_plugin.text.scoring import Score, Scorer


class Label(NamedTuple):
    """A gold answer as its file gives it. The offset has not been checked."""

    text: str
    offset: int | None


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled question. It has no labels if it is unanswerable. `place` names its file and record."""

    id: str | int
    question: str
    passage: str
    labels: tuple[Label, ...]
    scorer: Scorer
    place: str

    def score(self, prediction: str) -> Score:
        return self.scorer(prediction, [label.text for label in self.labels])
