"""BiDAF's character and word embedding layers."""

from typing import NamedTuple, Optional

import torch
from allennlp.common import Registrable
from allennlp.modules import Highway, TokenEmbedder
from torch import Tensor

from bidaf_plugin.nn.character_cnn import CharacterEncoder

# Capitalised, all capitals, starts with a digit, four digits.
WORD_SHAPES = 4
# A word as it is, in lower case, and by its first five letters.
MATCH_KEYS = 3


class Texts(NamedTuple):
    """A batch of texts, in which each distinct word and each distinct text stands once.

    The first five fields describe the D distinct words: word_ids (D,), characters (D, C), BERT's pieces (D, P),
    shapes (D, WORD_SHAPES), and match_keys (D, MATCH_KEYS), which are equal where two words are.
    tokens (N, T) points into them for the N distinct texts, and mask (N, T) marks the real tokens.
    rows (B,) says which distinct text each row of the batch is.
    """

    word_ids: Tensor
    characters: Tensor
    pieces: Tensor
    shapes: Tensor
    match_keys: Tensor
    tokens: Tensor
    mask: Tensor
    rows: Tensor

    def select(self, start: int, stop: int) -> "Texts":
        """Those rows of the batch, without the texts, words and padding that only other rows need."""
        texts, rows = self.rows[start:stop].unique(return_inverse=True)
        length = int(self.mask[texts].sum(dim=1).max())
        words, tokens = self.tokens[texts, :length].unique(return_inverse=True)
        return Texts._make([*(field[words] for field in self[:5]), tokens, self.mask[texts, :length], rows])


class Embedder(torch.nn.Module, Registrable):
    """Texts -> one vector a token, (N, T, output dim)."""

    default_implementation = "highway"

    def get_output_dim(self) -> int:
        raise NotImplementedError


@Embedder.register("highway")
class HighwayEmbedder(Embedder):
    """x = Highway([word vector ; character CNN]), where a highway layer is g * x + (1 - g) * ReLU(W x + b).

    No step looks at a word's neighbours, so all of them run once for each distinct word.
    """

    def __init__(
        self,
        words: Optional[TokenEmbedder] = None,
        characters: Optional[CharacterEncoder] = None,
        highway_layers: int = 2,
    ) -> None:
        super().__init__()
        if words is None and characters is None:
            raise ValueError("the embedder needs `words`, `characters` or both")
        self.words = words
        self.characters = characters
        self._output_dim = sum(part.get_output_dim() for part in (words, characters) if part is not None)
        self.highway = Highway(self._output_dim, highway_layers)

    def get_output_dim(self) -> int:
        return self._output_dim

    def forward(self, texts: Texts) -> Tensor:
        parts = ((self.words, texts.word_ids), (self.characters, texts.characters))
        vectors = torch.cat([part(ids) for part, ids in parts if part is not None], dim=1)
        return torch.nn.functional.embedding(texts.tokens, self.highway(vectors))
