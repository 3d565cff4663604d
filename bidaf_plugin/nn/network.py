"""A network: arrays in, logits out."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from bidaf_plugin.nn.bodies.body import Body
from bidaf_plugin.nn.embedding.texts import Texts
from bidaf_plugin.nn.interaction.interaction import PassageStates
from bidaf_plugin.nn.outputs.head import Head


class Network(NamedTuple):
    """logits = head(body(question, passage)). It knows nothing of losses or decoding."""

    body: Body
    head: Head

    def __call__(
        self,
        texts: dict[str, Texts],
        option_counts: Sequence[int] = (),
        answer_tokens: int = 0,
        gold_tokens: Tensor | None = None,
    ) -> tuple[dict[str, Tensor], PassageStates]:
        """`texts` are the "question", the "passage" and any "options". `PassageStates` describes the rest."""
        states = self.body(**texts)._replace(
            option_counts=option_counts, answer_tokens=answer_tokens, gold_tokens=gold_tokens
        )
        return self.head(states), states
