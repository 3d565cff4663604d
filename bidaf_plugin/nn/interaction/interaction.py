"""The slot for the layers that make the passage question-aware."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import torch
from allennlp.common import Registrable
from torch import Tensor

from bidaf_plugin.nn.concatenation import Concatenation


class Encoded(NamedTuple):
    """A text encoded on its own: states (B, T, 2d), mask (B, T) and its words' match_keys (B, T, ·)."""

    states: Tensor
    mask: Tensor
    match_keys: Tensor


class Selection(NamedTuple):
    """Of a body that drops tokens: the `logits` by which it chose them, and how much of each it `kept`, both (B, T)."""

    logits: Tensor
    kept: Tensor


class PassageStates(NamedTuple):
    """The question-aware passage that a head reads.

    G (B, T, ·): each token's features before the modelling layer; M (B, T, ·): after it; mask (B, T).
    `attention` holds the weights behind them by name, for plots. `texts` holds the "question", the "passage"
    and any "options" as they were encoded. `option_counts` says how many options each row has, and
    `answer_tokens` for how many tokens a head that points at one a step must go on. `gold_tokens` (B, steps) are
    the right answers, if they are known, for a head that generates.
    """

    G: Tensor | Concatenation
    M: Tensor
    mask: Tensor
    attention: dict[str, Tensor]
    texts: Mapping[str, Encoded] = MappingProxyType({})
    option_counts: Sequence[int] = ()
    answer_tokens: int = 0
    selection: Selection | None = None
    gold_tokens: Tensor | None = None


class Interaction(torch.nn.Module, Registrable):
    """H (B, T, input_dim), U (B, J, input_dim), passage_mask (B, T), question_mask (B, J) -> PassageStates."""

    default_implementation = "attention_flow"

    def get_feature_dim(self) -> int:
        """The width of G."""
        raise NotImplementedError

    def get_output_dim(self) -> int:
        """The width of M."""
        raise NotImplementedError
