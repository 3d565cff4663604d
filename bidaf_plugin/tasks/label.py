"""Questions answered by one of a fixed set of labels, as in bAbI."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bidaf_plugin.errors import InputError
from bidaf_plugin.tasks.answers import Answer
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.tasks.task import USE_A_SPAN_MODEL, PreparedQuestion, Rows, Task, softmax
from bidaf_plugin.text.windows import Window, Windowing


@dataclass(frozen=True)
class ClosedWorldTask(Task):
    """For a model that knows only the few `words` of its training stories, if it states them."""

    words: Sequence[str] = ()

    def prepare(self, question: Question, windows: tuple[Window, ...], windowing: Windowing) -> PreparedQuestion:
        prepared, known = super().prepare(question, windows, windowing), set(self.words)
        given = [word.lower() for text in (prepared.question_rows[0], *windows) for word in text.words()]
        if known and 2 * sum(word in known for word in given) < len(given):
            raise InputError(
                f"this model knows only the {len(known)} words of its training stories; {USE_A_SPAN_MODEL}"
            )
        return prepared


@dataclass(frozen=True)
class LabelTask(ClosedWorldTask):
    """p = softmax of `label_logits`, which has one value for each of `labels`."""

    name = "label"

    labels: Sequence[str] = ()

    def decode(self, prepared: PreparedQuestion, logits: Rows) -> list[Answer]:
        p = softmax(logits["label_logits"][0])
        best = np.argsort(-p, kind="stable")[: prepared.question.top_k]
        return [Answer(self.labels[index], float(p[index])) for index in best]
