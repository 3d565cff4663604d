"""The Answer Pointer layer (Wang and Jiang 2017)."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import linear

from bidaf_plugin.nn.dropout import SequenceDropout
from bidaf_plugin.nn.interaction.additive_attention import AdditiveAttention
from bidaf_plugin.nn.interaction.interaction import PassageStates
from bidaf_plugin.nn.outputs.span_output import SpanOutput
from bidaf_plugin.nn.sequences import without_padding


class AnswerPointer(torch.nn.Module):
    """F_k = tanh(V Hr + Wa ha_(k-1) + ba);  beta_k = softmax(v . F_k);  ha_k = LSTM(Hr beta_k, ha_(k-1)).

    Hr (B, T, 2l), mask (B, T) -> the logits of beta_1, beta_2, ..., each (B, T), for as long as they are asked for.
    """

    def __init__(self, state_dim: int, hidden_size: int, dropout: float) -> None:
        super().__init__()
        self.attention = AdditiveAttention(hidden_size, state_dim, hidden_size)
        self.cell = torch.nn.LSTMCell(state_dim, hidden_size)
        self.dropout = SequenceDropout(dropout)

    def steps(self, Hr: Tensor, mask: Tensor, ha_0: Tensor | None = None) -> Iterator[Tensor]:
        """The first state is zero, unless it is given."""
        Hr = self.dropout(Hr)
        keys = self.attention.key(Hr)
        cell = Hr.new_zeros(Hr.shape[0], self.cell.hidden_size)
        ha = cell if ha_0 is None else ha_0
        while True:
            logits = without_padding(self.attention(self.attention.query(ha), keys), mask)
            yield logits
            ha, cell = self._step((logits.softmax(dim=1)[:, None] @ Hr)[:, 0], ha, cell)

    def _step(self, x: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
        """`self.cell(x, (h, c))`, written out because torch cannot export that after a loop."""
        cell = self.cell
        gates = linear(x, cell.weight_ih, cell.bias_ih) + linear(h, cell.weight_hh, cell.bias_hh)
        i, f, g, o = gates.split([cell.hidden_size] * 4, dim=1)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        return o.sigmoid() * c.tanh(), c


@SpanOutput.register("boundary_pointer")
class BoundaryPointer(SpanOutput):
    """The boundary model: p1 = beta_1 and p2 = beta_2."""

    def __init__(self, state_dim: int, hidden_size: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.pointer = AnswerPointer(state_dim, hidden_size, dropout)

    def forward(self, states: PassageStates) -> tuple[Tensor, Tensor]:
        steps = self.pointer.steps(states.M, states.mask)
        return next(steps), next(steps)


@SpanOutput.register("question_pointer")
class QuestionPointer(SpanOutput):
    """R-Net's boundary pointer, which starts from the question: ha_0 = sum_j softmax_j(v . tanh(V u_j + b)) u_j.

    The question's states must be as wide as the passage's.
    """

    def __init__(self, state_dim: int, hidden_size: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.pointer = AnswerPointer(state_dim, state_dim, dropout)
        self.V, self.v = torch.nn.Linear(state_dim, hidden_size), torch.nn.Linear(hidden_size, 1, bias=False)

    def forward(self, states: PassageStates) -> tuple[Tensor, Tensor]:
        U, mask, _ = states.texts["question"]
        weights = without_padding(self.v(self.V(U).tanh())[:, :, 0], mask).softmax(dim=1)
        steps = self.pointer.steps(states.M, states.mask, (weights[:, None] @ U)[:, 0])
        return next(steps), next(steps)
