"""R-Net's two layers of gated attention (Wang, Yang, Wei, Chang and Zhou 2017)."""

import torch
from allennlp.common import Lazy
from torch import Tensor

from bidaf_plugin.nn.encoders.encoder import Encoder
from bidaf_plugin.nn.interaction.interaction import Interaction, PassageStates
from bidaf_plugin.nn.interaction.similarity import Similarity
from bidaf_plugin.nn.sequences import without_padding


class GatedLayer(torch.nn.Module):
    """a_t = softmax_j(similarity(x_t, y_j));  c_t = sum_j a_tj y_j;  g_t = sigmoid(W_g [x_t ; c_t]);
    V = encoder(g * [x ; c]).

    x (B, T, n), y (B, J, n) -> V (B, T, output dim) and a (B, T, J).
    """

    def __init__(self, input_dim: int, similarity: Lazy[Similarity], encoder: Lazy[Encoder]) -> None:
        super().__init__()
        self.similarity = similarity.construct(input_dim=input_dim)
        self.W_g = torch.nn.Linear(2 * input_dim, 2 * input_dim, bias=False)
        self.encoder = encoder.construct(input_dim=2 * input_dim)

    def forward(self, x: Tensor, y: Tensor, x_mask: Tensor, y_mask: Tensor) -> tuple[Tensor, Tensor]:
        a = without_padding(self.similarity(x, y), y_mask[:, None]).softmax(dim=2)
        joined = torch.cat([x, a @ y], dim=2)
        return self.encoder(self.W_g(joined).sigmoid() * joined, x_mask), a


@Interaction.register("gated_attention")
class GatedAttention(Interaction):
    """G = GatedLayer(H, U): the passage attends to the question.  M = modelling(G).

    H (B, T, n), U (B, J, n) -> G and M (B, T, ·).
    """

    def __init__(
        self, input_dim: int, similarity: Lazy[Similarity], encoder: Lazy[Encoder], modelling: Lazy[Encoder]
    ) -> None:
        super().__init__()
        self.layer = GatedLayer(input_dim, similarity, encoder)
        self.modelling = modelling.construct(input_dim=self.get_feature_dim())

    def get_feature_dim(self) -> int:
        return self.layer.encoder.get_output_dim()

    def get_output_dim(self) -> int:
        return self.modelling.get_output_dim()

    def forward(self, H: Tensor, U: Tensor, passage_mask: Tensor, question_mask: Tensor) -> PassageStates:
        G, a = self.layer(H, U, passage_mask, question_mask)
        return PassageStates(G, self.modelling(G, passage_mask), passage_mask, {"gated_attention": a})


@Encoder.register("self_matching")
class SelfMatching(Encoder):
    """GatedLayer(x, x): the passage attends to itself.  x (B, T, n) -> (B, T, output dim)."""

    def __init__(self, input_dim: int, similarity: Lazy[Similarity], encoder: Lazy[Encoder]) -> None:
        super().__init__()
        self.layer = GatedLayer(input_dim, similarity, encoder)

    def get_output_dim(self) -> int:
        return self.layer.encoder.get_output_dim()

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.layer(x, x, mask, mask)[0]
