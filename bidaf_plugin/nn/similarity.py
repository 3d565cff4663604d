"""How well each passage token matches each question token."""

import torch
from allennlp.common import Registrable
from torch import Tensor


class Similarity(torch.nn.Module, Registrable):
    """H (B, T, input_dim), U (B, J, input_dim) -> S (B, T, J)."""

    default_implementation = "trilinear"


@Similarity.register("trilinear")
class TrilinearSimilarity(Similarity):
    """S[t,j] = w . [h_t ; u_j ; h_t * u_j], the paper's equation 1.

    With w = [w_h ; w_u ; w_hu] this is h_t . (w_h + w_hu * u_j) + w_u . u_j, so no T x J x 6d tensor is built.
    It starts as the dot product, which already finds the question's words in the passage.
    """

    def __init__(self, input_dim: int) -> None:
        super().__init__()
        self.w = torch.nn.Parameter(torch.cat([torch.zeros(2 * input_dim), torch.ones(input_dim)]))

    def forward(self, H: Tensor, U: Tensor) -> Tensor:
        w_h, w_u, w_hu = self.w.chunk(3)
        return H @ (w_h + w_hu * U).transpose(1, 2) + (U @ w_u)[:, None]
