"""What the pipeline needs of a reader and a reranker."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from bidaf_plugin.readers.explanation import Explanation
from bidaf_plugin.tasks.answers import Answer, Reading
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.tokens import Tokens

DEFAULT_THRESHOLD = 0.1


@dataclass(frozen=True)
class Traits:
    """`script` and `language` are those of the training text, such as 'Latin' and 'English', where they are known.

    An answer is unreliable if it scores below `threshold`. `calibration` has the weights that turn the model's
    probabilities into the chance of being right, if they have been fitted.
    """

    script: str | None = None
    language: str | None = None
    threshold: float = DEFAULT_THRESHOLD
    calibration: Mapping[str, float] | None = None


class Read(NamedTuple):
    """A reader's answers to one question, and what its network computed for any of them."""

    reading: Reading
    explain: Callable[[Answer], Explanation]


class Reader(Protocol):
    """It owns its tokenizer, its windows and their softmax. Several threads may use one at once."""

    name: str
    traits: Traits
    answers_with_spans: bool

    def read(self, questions: Sequence[Question]) -> list[Read]:
        """Reads each question's `passages`."""

    def tokenize(self, text: str) -> Tokens:
        """The tokens that `best_span` counts."""


class Reranker(Protocol):
    """Several threads may use one at once."""

    def reads(self, question: str) -> bool:
        """Whether the question is in a language that it knows."""

    def score(self, question: str, texts: Sequence[str], threads: int = 1) -> list[float]:
        """The log-odds that each text answers the question."""
