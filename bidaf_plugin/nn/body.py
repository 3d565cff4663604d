"""The network that every task shares: embed, encode, interact."""

import torch
from allennlp.common import FromParams, Lazy
from torch import Tensor

from bidaf_plugin.nn.embedder import Embedder, Texts
from bidaf_plugin.nn.interaction import Interaction, PassageStates
from bidaf_plugin.nn.lstm import Encoder


class Body(torch.nn.Module, FromParams):
    """H = contextual(embed(passage));  U = contextual(embed(question));  G, M = interaction(H, U).

    Row b of `question` is asked of row b of `passage`. Both pass through the same weights.
    """

    def __init__(self, embedder: Embedder, contextual: Lazy[Encoder], interaction: Lazy[Interaction]) -> None:
        super().__init__()
        self.embedder = embedder
        self.contextual = contextual.construct(input_dim=embedder.get_output_dim())
        self.interaction = interaction.construct(input_dim=self.contextual.get_output_dim())

    def forward(self, question: Texts, passage: Texts) -> PassageStates:
        H, passage_mask = self.encode(passage)
        U, question_mask = self.encode(question)
        return self.interaction(H, U, passage_mask, question_mask)

    def encode(self, texts: Texts) -> tuple[Tensor, Tensor]:
        """A passage that several questions of the batch share is encoded once."""
        states = self.contextual(self.embedder(texts), texts.mask)
        return states.index_select(0, texts.rows), texts.mask[texts.rows]
