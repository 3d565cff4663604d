"""The directions in which attention flows. Each adds its blocks to G."""

import torch
from allennlp.common import Registrable
from torch import Tensor

from bidaf_plugin.nn.concatenation import Block
from bidaf_plugin.nn.sequences import without_padding


def context_to_query(S: Tensor, question_mask: Tensor) -> Tensor:
    """a_t = softmax_j(S[t,:]), (B, T, J)."""
    return without_padding(S, question_mask[:, None]).softmax(dim=2)


def query_to_context(S: Tensor, passage_mask: Tensor, question_mask: Tensor) -> Tensor:
    """b = softmax_t(max_j S[t,j]), (B, T)."""
    closest = without_padding(S, question_mask[:, None]).max(dim=2).values
    return without_padding(closest, passage_mask).softmax(dim=1)


class Direction(torch.nn.Module, Registrable):
    """`forward(S, H, U, passage_mask, question_mask)`, with S (B, T, J), H (B, T, 2d) and U (B, J, 2d).

    It returns its attention weights, (B, T, J) or (B, T), which are plotted under its `name`, and a list of
    `num_blocks` tensors (B, T, 2d) for G.
    """

    name: str
    num_blocks: int


@Direction.register("context_to_query")
class ContextToQuery(Direction):
    """Which question words are most relevant to each passage word.

    a_t = softmax_j(S[t,:]), (B, T, J);  u~_t = sum_j a_tj u_j.  Adds [u~ ; h * u~].
    """

    name = "context_to_query"
    num_blocks = 2

    def forward(
        self, S: Tensor, H: Tensor, U: Tensor, passage_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, list[Block]]:
        a = context_to_query(S, question_mask)
        u_tilde = Block(a, mixing=U)
        return a, [u_tilde, Block(H * u_tilde.dense())]


@Direction.register("query_to_context")
class QueryToContext(Direction):
    """Which passage words are most similar to some question word.

    b = softmax_t(max_j S[t,j]), (B, T);  h~ = sum_t b_t h_t, the same at every t.  Adds [h * h~].
    """

    name = "query_to_context"
    num_blocks = 1

    def forward(
        self, S: Tensor, H: Tensor, U: Tensor, passage_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, list[Block]]:
        b = query_to_context(S, passage_mask, question_mask)
        h_tilde = b[:, None] @ H
        return b, [Block(H, scale=h_tilde)]


@Direction.register("mean_query")
class MeanQuery(ContextToQuery):
    """The ablation of context-to-query attention: u~ is the mean of U, the same for every passage word."""

    def forward(
        self, S: Tensor, H: Tensor, U: Tensor, passage_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, list[Block]]:
        return super().forward(torch.zeros_like(S), H, U, passage_mask, question_mask)
