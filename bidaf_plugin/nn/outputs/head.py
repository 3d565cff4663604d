"""The slot that turns passage states into a task's logits."""

from typing import Any

import torch
from allennlp.common import Registrable
from torch import Tensor

from bidaf_plugin.nn.interaction.interaction import PassageStates


class Head(torch.nn.Module, Registrable):
    """PassageStates -> the logits that its `task` reads, by name, each with one row for each row of the states.

    span: `start_logits` and `end_logits` (B, T), -inf at padding, and optionally `no_answer_logits` (B,).
    sequence: `pointer_logits` (B, steps, T + 1), normalised, with the stop position last.
    cloze: `start_logits` (B, T).  label: `label_logits` (B, labels).  choice: `option_logits` (B, options).
    generation: `token_logits` (B, steps, tokens + 1), `alignment_logits` (B, steps, T) and `taught_logits`.

    The task brings the loss, the decoding and the metrics. The constructor may ask for `feature_dim` (the width of G),
    `state_dim` (the width of M) and `vocab`.
    """

    default_implementation = "span"
    task = "span"

    def task_settings(self) -> dict[str, Any]:
        """The task's decoding settings, such as `max_answer_tokens`."""
        return {}

    def forward(self, states: PassageStates) -> dict[str, Tensor]:
        raise NotImplementedError
