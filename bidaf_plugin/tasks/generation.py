"""Questions whose answer is written token by token, as bAbI's lists and paths are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bidaf_plugin.tasks.answers import Answer
from bidaf_plugin.tasks.label import ClosedWorldTask
from bidaf_plugin.tasks.task import PreparedQuestion, Rows, softmax


@dataclass(frozen=True)
class GenerationTask(ClosedWorldTask):
    """Row i of `token_logits` gives p(y_i), over the end and then `tokens`.

    The answer takes the likeliest at each step. Its score is the product of their probabilities, the end's included.
    """

    name = "generation"

    tokens: Sequence[str] = ()
    separator: str = ","

    def ids(self, answer: str) -> list[int] | None:
        """With the end. None if the answer has a token that training never showed."""
        parts = answer.lower().split(self.separator)
        return [*(1 + self.tokens.index(part) for part in parts), 0] if set(parts) <= set(self.tokens) else None

    def decode(self, prepared: PreparedQuestion, logits: Rows) -> list[Answer]:
        ids = self._written(logits)
        score = np.prod([softmax(row)[each] for row, each in zip(logits["token_logits"][0], ids, strict=False)])
        return [Answer(self.separator.join(self.tokens[each - 1] for each in ids if each), float(score))]

    def token_probabilities(self, prepared: PreparedQuestion, logits: Rows) -> Rows:
        """The alignment: a row for each token of the answer."""
        names = (self.tokens[each - 1] if each else "(end)" for each in self._written(logits))
        steps = enumerate(zip(names, logits["alignment_logits"][0], strict=False), 1)
        return {f"{step}. {name}": [softmax(row)] for step, (name, row) in steps}

    def _written(self, logits: Rows) -> list[int]:
        ids = logits["token_logits"][0].argmax(axis=1).tolist()
        return ids[: ids.index(0) + 1] if 0 in ids else ids
