"""The network that every task shares: embed, encode, interact."""

from typing import Optional

import torch
from allennlp.common import FromParams, Lazy

from bidaf_plugin.nn.embedder import Embedder, Texts
from bidaf_plugin.nn.interaction import Encoded, Interaction, PassageStates
from bidaf_plugin.nn.lstm import Encoder
from bidaf_plugin.nn.word_matches import WordMatches


class Body(torch.nn.Module, FromParams):
    """H = contextual(embed(passage));  U = contextual(embed(question));  G, M = interaction(H, U).

    Row b of `question` is asked of row b of `passage`. Both pass through the same weights.
    `matches` come after the contextual layer, so that a passage's encoding serves any question.
    """

    def __init__(
        self,
        embedder: Embedder,
        contextual: Lazy[Encoder],
        interaction: Lazy[Interaction],
        matches: Optional[Lazy[WordMatches]] = None,
    ) -> None:
        super().__init__()
        self.embedder = embedder
        self.contextual = contextual.construct(input_dim=embedder.get_output_dim())
        self.matches = matches.construct(output_dim=self.contextual.get_output_dim()) if matches else None
        self.interaction = interaction.construct(input_dim=self.contextual.get_output_dim())

    def forward(self, question: Texts, passage: Texts, **others: Texts) -> PassageStates:
        """`others` are only encoded, for the head."""
        texts = {name: self.encode(each) for name, each in {"question": question, "passage": passage, **others}.items()}
        return self.interact(texts["question"], texts["passage"])._replace(texts=texts)

    def encode(self, texts: Texts) -> Encoded:
        """A passage that several questions of the batch share is encoded once."""
        states = self.contextual(self.embedder(texts), texts.mask)
        keys = torch.nn.functional.embedding(texts.tokens, texts.match_keys)
        return Encoded._make(each.index_select(0, texts.rows) for each in (states, texts.mask, keys))

    def interact(self, question: Encoded, passage: Encoded) -> PassageStates:
        H, U = passage.states, question.states
        if self.matches is not None:
            H = H + self.matches(passage.match_keys, passage.mask, question.match_keys, question.mask)
            U = U + self.matches(question.match_keys, question.mask, passage.match_keys, passage.mask)
        return self.interaction(H, U, passage.mask, question.mask)
