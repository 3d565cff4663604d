"""Bahdanau, Cho and Bengio's (2015) decoder, as a head that writes its answer token by token."""

from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from torch import Tensor

from bidaf_plugin.nn.interaction.additive_attention import AdditiveAttention
from bidaf_plugin.nn.interaction.interaction import PassageStates
from bidaf_plugin.nn.outputs.head import Head
from bidaf_plugin.nn.outputs.label_head import LABEL_NAMESPACE
from bidaf_plugin.nn.outputs.mention_hops import MentionHops
from bidaf_plugin.nn.outputs.pooling import Pooling
from bidaf_plugin.nn.sequences import without_padding


@Head.register("attention_decoder")
class AttentionDecoder(Head):
    """alpha_i = softmax_j(v . tanh(W s_(i-1) + V h_j));  c_i = sum_j alpha_ij h_j;
    s_i = GRU([E y_(i-1) ; c_i], s_(i-1));  p(y_i) = softmax(W_o maxout(U [s_i ; E y_(i-1) ; c_i])).

    h is M, after any `hops`, and s_0 = tanh(W_s q) for the pooled question q. The tokens are the parts of the training
    answers between `separator`s. Token 0 ends an answer, and also stands before its first.
    M (B, T, n) -> the logits of y (B, steps, tokens + 1) and of alpha (B, steps, T), each step after the likeliest y.
    """

    task = "generation"

    def __init__(
        self,
        vocab: Vocabulary,
        state_dim: int,
        hidden_size: int,
        hops: Optional[Lazy[MentionHops]] = None,
        separator: str = ",",
        max_answer_tokens: int = 4,
    ) -> None:
        super().__init__()
        answers = vocab.get_token_to_index_vocabulary(LABEL_NAMESPACE)
        tokens = tuple(sorted({token for answer in answers for token in answer.split(separator)}))
        self._settings: dict[str, Any] = {"tokens": tokens, "separator": separator}
        self._steps = max_answer_tokens + 1
        self.hops = hops.construct(input_dim=state_dim) if hops else None
        self.question_pooling = Pooling(state_dim, heads=1)
        self.W_s = torch.nn.Linear(self.question_pooling.output_dim, hidden_size)
        self.attention = AdditiveAttention(hidden_size, state_dim, hidden_size)
        self.E = torch.nn.Embedding(len(tokens) + 1, hidden_size)
        self.gates = torch.nn.Linear(2 * hidden_size + state_dim, 2 * hidden_size)
        self.proposal = torch.nn.Linear(2 * hidden_size + state_dim, hidden_size)
        self.U = torch.nn.Linear(2 * hidden_size + state_dim, 2 * hidden_size)
        self.W_o = torch.nn.Linear(hidden_size, len(tokens) + 1)

    def task_settings(self) -> dict[str, Any]:
        return self._settings

    def forward(self, states: PassageStates) -> dict[str, Tensor]:
        """With the gold tokens it also gives `taught_logits`, where each step comes after the right y."""
        question = states.texts["question"]
        q = self.question_pooling(question.states, question.mask)
        h = states.M if self.hops is None else self.hops(states.M, states.texts["passage"], q)
        with torch.set_grad_enabled(torch.is_grad_enabled() and states.gold_tokens is None):
            tokens, alignment = self._decode(h, states.mask, q, None)
        logits = {"token_logits": tokens, "alignment_logits": alignment}
        if states.gold_tokens is not None:
            logits["taught_logits"] = self._decode(h, states.mask, q, states.gold_tokens)[0]
        return logits

    def _decode(self, h: Tensor, mask: Tensor, q: Tensor, gold: Tensor | None) -> tuple[Tensor, Tensor]:
        s, keys, y = self.W_s(q).tanh(), self.attention.key(h), torch.zeros_like(mask[:, 0], dtype=torch.long)
        outputs, alignment = [], []
        for i in range(self._steps if gold is None else gold.shape[1]):
            alignment.append(without_padding(self.attention(self.attention.query(s), keys), mask))
            x = torch.cat([self.E(y), (alignment[-1].softmax(dim=1)[:, None] @ h)[:, 0]], dim=1)
            update, reset = self.gates(torch.cat([x, s], dim=1)).sigmoid().chunk(2, dim=1)
            s = (1 - update) * s + update * self.proposal(torch.cat([x, reset * s], dim=1)).tanh()
            outputs.append(self.W_o(torch.maximum(*self.U(torch.cat([s, x], dim=1)).chunk(2, dim=1))))
            y = outputs[-1].argmax(dim=1) if gold is None else gold[:, i]
        return torch.stack(outputs, dim=1), torch.stack(alignment, dim=1)
