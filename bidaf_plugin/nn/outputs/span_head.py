"""The head that answers with a start and an end."""

from typing import Any

import torch
from allennlp.common import Lazy
from torch import Tensor

from bidaf_plugin.errors import InputError
from bidaf_plugin.nn.interaction.interaction import PassageStates
from bidaf_plugin.nn.outputs.head import Head
from bidaf_plugin.nn.outputs.span_output import SpanOutput

# Taken off the logits of a token that the body dropped. It is finite, so that a dropped answer has a finite loss.
_DROPPED = 15


@Head.register("span")
class SpanHead(Head):
    """The logits of p1 and p2 from `output`, each (B, T), and with `no_answer` a learnt logit z for no answer.

    Answers have at most `max_answer_tokens`. The model abstains if no answer is likelier than `abstain_above`.
    """

    def __init__(
        self,
        feature_dim: int,
        state_dim: int,
        output: Lazy[SpanOutput],
        max_answer_tokens: int | None = None,
        no_answer: bool = False,
        abstain_above: float = 0.5,
    ) -> None:
        super().__init__()
        if max_answer_tokens is not None and max_answer_tokens < 1:
            raise InputError("max_answer_tokens must be positive, or null for no limit")
        self.output = output.construct(feature_dim=feature_dim, state_dim=state_dim)
        # An untrained window of a hundred tokens has log Z = 9 or so.
        self.z = torch.nn.Parameter(torch.tensor([7.0])) if no_answer else None
        self._settings = {"max_answer_tokens": max_answer_tokens, "abstain_above": abstain_above}

    def task_settings(self) -> dict[str, Any]:
        return self._settings

    def forward(self, states: PassageStates) -> dict[str, Tensor]:
        start, end = self.output(states)
        if states.selection is not None:
            # A dropped token's state is a lower layer's, which the output should not learn to read.
            is_kept = states.selection.kept > 0
            start, end = (
                torch.where(is_kept, each, each.detach()) - _DROPPED * (1 - states.selection.kept)
                for each in (start, end)
            )
        logits = {"start_logits": start, "end_logits": end}
        return logits if self.z is None else logits | {"no_answer_logits": self.z.expand(start.shape[0])}
