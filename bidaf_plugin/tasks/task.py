"""The base class of the tasks: the steps before and after the network."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from bidaf_plugin.errors import InputError
from bidaf_plugin.tasks.answers import Answer, Reading
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.tokens import ENTITY, PLACEHOLDER, Tokens
from bidaf_plugin.text.windows import Window, Windowing

USE_A_SPAN_MODEL = "for an ordinary question, use the default model or --model bidaf"
# A network's outputs by name, each with one row for each of a question's windows. A row may end in padding.
Rows = Mapping[str, Sequence[NDArray]]


@dataclass(frozen=True, slots=True)
class PreparedQuestion:
    """A network's input: K pairs of question tokens and a window, each read on its own, and any options."""

    question: Question
    question_rows: tuple[Tokens, ...]
    windows: tuple[Window, ...]
    options: tuple[Tokens, ...] = field(default=(), kw_only=True)

    def texts(self) -> dict[str, tuple[Tokens, ...]]:
        """The rows of each of the network's inputs."""
        texts = {"question": self.question_rows, "passage": self.windows, "options": self.options}
        return {name: rows for name, rows in texts.items() if rows}


@dataclass(frozen=True)
class Task:
    """A subclass's fields are its decoding settings, which a model's manifest stores."""

    name: ClassVar[str]
    answers_with_spans: ClassVar[bool] = False
    fills_gaps: ClassVar[bool] = False

    def prepare(self, question: Question, windows: tuple[Window, ...], windowing: Windowing) -> PreparedQuestion:
        """Raises InputError for a question that this task cannot answer."""
        if question.options:
            raise InputError('"options" needs a multiple-choice model, and this is not one; use models/choice.tar.gz')
        if not self.fills_gaps and _is_cloze(question):
            raise InputError(
                f"a question with {PLACEHOLDER} needs a cloze model, and this is not one; use models/cloze.tar.gz"
            )
        return PreparedQuestion(question, (windowing.tokenize(question.text),) * len(windows), windows)

    def decode(self, prepared: PreparedQuestion, logits: Rows) -> list[Answer]:
        """At least one answer and at most the question's `top_k`, best first."""
        raise NotImplementedError

    def reading(self, prepared: PreparedQuestion, logits: Rows) -> Reading:
        """As `decode`, but it never abstains, and may go on past `top_k`."""
        return Reading(iter(self.decode(prepared, logits)))

    def token_probabilities(self, prepared: PreparedQuestion, logits: Rows) -> Rows:
        """The distributions over passage tokens from which the answers were decoded, by name."""
        return {}

    def to_json(self) -> dict[str, Any]:
        return {"type": self.name, **asdict(self)}


def _is_cloze(question: Question) -> bool:
    """Someone may also ask what a "@placeholder" in their documents means."""
    is_asked = question.text.rstrip().endswith(("?", "？")) and not any(map(ENTITY.search, question.passages))
    return PLACEHOLDER in question.text and not is_asked


def log_sum_exp(logits: NDArray) -> float:
    """log(sum(exp(logits))), without overflow."""
    highest = logits.max()
    return float(highest + np.log(np.exp(logits - highest).sum()))


def softmax(logits: NDArray | Sequence[Any]) -> NDArray:
    """Over one axis, in double precision."""
    precise = np.asarray(logits, np.float64)
    return np.exp(precise - log_sum_exp(precise))
