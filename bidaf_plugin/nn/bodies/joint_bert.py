"""The joint body on a BERT of our own, which trains and answers quickly on a CPU."""

from typing import NamedTuple, Optional, cast

import torch
from allennlp.common import Lazy
from torch import Tensor
from torch.nn.functional import embedding

from bidaf_plugin.errors import InputError
from bidaf_plugin.nn.bodies.joint import JointBody, PieceStates
from bidaf_plugin.nn.bodies.token_dropping import TokenDropping
from bidaf_plugin.nn.embedding.bert_layer import BertLayer
from bidaf_plugin.nn.embedding.frozen_bert import ByteMatrix, FrozenNorm
from bidaf_plugin.nn.embedding.piece_sequences import PieceLayout, Template
from bidaf_plugin.nn.interaction.interaction import Interaction
from bidaf_plugin.nn.kernels.packing import Packing
from bidaf_plugin.nn.multi_head_attention import attend, attention_weights


class BertSizes(NamedTuple):
    """The rows of the three input tables, and the layers' sizes."""

    pieces: int
    positions: int
    types: int
    width: int
    heads: int
    layers: int


class JointBert(JointBody):
    """x = LayerNorm(piece + position + type), then the layers. A piece's state is its own less that of [CLS].

    So s_i + e_j under a linear output is BERT's score of a span less its score of no answer, and compares across
    windows. The input tables are frozen and stored as bytes. The attention that it shows is that of the last layer
    to read the whole passage, as the mean over the heads.
    """

    def __init__(
        self,
        sizes: BertSizes,
        template: Template,
        token_dropping: Optional[Lazy[TokenDropping]] = None,
        interaction: Optional[Lazy[Interaction]] = None,
    ) -> None:
        super().__init__(sizes.width, template, interaction)
        self._heads = sizes.heads
        self.table = ByteMatrix(sizes.pieces, sizes.width)
        self.positions = ByteMatrix(sizes.positions, sizes.width)
        self.types = ByteMatrix(sizes.types, sizes.width)
        self.norm = FrozenNorm(sizes.width)
        self.layers = torch.nn.ModuleList(BertLayer(sizes.width, sizes.heads) for _ in range(sizes.layers))
        self.dropping = token_dropping.construct(input_dim=sizes.width) if token_dropping else None
        if self.dropping and not 0 < self.dropping.after_layer < sizes.layers:
            raise InputError(f"token_dropping.after_layer must be from 1 to {sizes.layers - 1}")

    def embed_pieces(self, ids: Tensor) -> Tensor:
        return self.table(ids)

    def transform(self, embedded: Tensor, layout: PieceLayout) -> PieceStates:
        positions = torch.arange(embedded.shape[1], device=embedded.device)
        types = embedding(layout.types, self.types.levels * self.types.steps)
        x = self.norm(embedded + self.positions(positions) + types)
        lower = self.dropping.after_layer if self.dropping else len(self.layers)
        x, projected = self._through(slice(lower), x, layout.mask)

        attention = selection = None
        if not self.training:
            is_question = (layout.mask & ~layout.is_text)[:, : layout.question_stop]
            attention = attention_weights(projected, is_question, self._heads, self._width).mean(dim=1)
        if self.dropping:
            upper = slice(lower, None)
            x, selection = self.dropping(x, layout.mask, layout.is_text, lambda *kept: self._through(upper, *kept)[0])
        return PieceStates(x - x[:, :1], attention, selection)

    def _through(self, layers: slice, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The states after those layers, and the last one's [Q ; K ; V]."""
        packing = Packing(mask, enabled=self.training and not x.is_cuda)  # A GPU would wait for each count.
        x = packing.pack(x)
        for layer in cast(list[BertLayer], list(self.layers))[layers]:
            projected = packing.unpack(layer.query_key_value(x))
            x = layer.from_attended(x, packing.pack(attend(projected, mask, self._heads, self._width)))
        return packing.unpack(x), projected
