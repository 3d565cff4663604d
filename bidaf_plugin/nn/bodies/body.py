"""The slot for all layers below the head."""

import torch
from allennlp.common import Registrable
from torch import Tensor

from bidaf_plugin.errors import InputError
from bidaf_plugin.nn.embedding.texts import Texts
from bidaf_plugin.nn.interaction.interaction import PassageStates


class Body(torch.nn.Module, Registrable):
    """`forward(question, passage, **others)`, each a `Texts` -> PassageStates.

    Row b of `question` is asked of row b of `passage`. `others` holds a multiple-choice question's `options`.
    """

    default_implementation = "separate"
    # The padded passage tokens that a CPU thread trains on at once. This, and not the batch size, bounds the memory.
    part_tokens = 5_500

    def get_feature_dim(self) -> int:
        """The width of G."""
        raise NotImplementedError

    def get_output_dim(self) -> int:
        """The width of M."""
        raise NotImplementedError

    def forward(self, question: Texts, passage: Texts, **others: Texts) -> PassageStates:
        raise NotImplementedError

    def embeddings(self, texts: Texts) -> Tensor | None:
        """Each token's vector before the contextual layer, (B, T, ·), if the body has such a stage."""
        return None

    def token_vectors(self, texts: dict[str, Texts]) -> dict[str, Tensor]:
        """For saliency, `forward` in two steps. This one gives each text's input vectors, (N, T, ·)."""
        raise InputError(f"saliency needs {type(self).__name__} to define token_vectors and from_token_vectors")

    def from_token_vectors(self, vectors: dict[str, Tensor], texts: dict[str, Texts]) -> PassageStates:
        """The rest of `forward`, from vectors that may have been changed."""
        raise NotImplementedError
