"""The bodies that read question and passage together, as BERT does (Devlin et al. 2019)."""

from typing import Any, NamedTuple, Optional

import torch
from allennlp.common import Lazy
from torch import Tensor
from torch.nn.functional import embedding, pad

from bidaf_plugin.errors import InputError
from bidaf_plugin.nn.bodies.body import Body
from bidaf_plugin.nn.embedding.piece_sequences import PieceLayout, Template, piece_owners
from bidaf_plugin.nn.embedding.texts import Texts
from bidaf_plugin.nn.interaction.interaction import Encoded, Interaction, PassageStates, Selection
from bidaf_plugin.nn.sequences import without_padding


class PieceStates(NamedTuple):
    """A transformer's output, (R, L, width).

    `question_attention` (R, L, question_stop) is how much each position attends to each of the question's.
    """

    states: Tensor
    question_attention: Tensor | None = None
    selection: Selection | None = None


class JointBody(Body):
    """[U ; H] = Transformer([CLS] question [SEP] passage [SEP]), with a word's vector the mean over its pieces.

    U (B, J, width), H (B, T, width). Then G, M = interaction(H, U), or without one G = M = H.
    Without one, `self_attention` (B, T, J) is how each passage word shares its attention among the question's words.
    """

    part_tokens = 1_000  # Twelve layers keep about 1 MB of activations for each.

    def __init__(self, width: int, template: Template, interaction: Optional[Lazy[Interaction]] = None) -> None:
        super().__init__()
        self._width, self._template = width, template
        self.interaction = interaction.construct(input_dim=width) if interaction else None

    def embed_pieces(self, ids: Tensor) -> Tensor:
        """ids (...) -> their rows of the transformer's input table, (..., width)."""
        raise NotImplementedError

    def transform(self, embedded: Tensor, layout: PieceLayout) -> PieceStates:
        """The rest of the transformer, from embedded (R, L, width)."""
        raise NotImplementedError

    def get_feature_dim(self) -> int:
        return self.interaction.get_feature_dim() if self.interaction else self._width

    def get_output_dim(self) -> int:
        return self.interaction.get_output_dim() if self.interaction else self._width

    def forward(self, question: Texts, passage: Texts, **others: Texts) -> PassageStates:
        if others:
            raise InputError("the joint body reads a question and a passage; multiple choice needs the separate body")
        layout = PieceLayout(self._template, *map(_pieces, (passage, question)))
        return self._read(self.embed_pieces(layout.ids), layout, question, passage)

    def embeddings(self, texts: Texts) -> Tensor:
        return self._word_vectors(texts).index_select(0, texts.rows)

    def token_vectors(self, texts: dict[str, Texts]) -> dict[str, Tensor]:
        return {name: self._word_vectors(each) for name, each in texts.items()}

    def from_token_vectors(self, vectors: dict[str, Tensor], texts: dict[str, Texts]) -> PassageStates:
        """A change to a word's vector is added to each of its pieces."""
        sides = ("passage", "question")
        with torch.no_grad():
            original = self.token_vectors(texts)
        changes = torch.cat([(vectors[side] - original[side])[texts[side].rows].flatten(0, 1) for side in sides])
        pieces = [_pieces(texts[side]) for side in sides]
        layout, owners = PieceLayout(self._template, *pieces), piece_owners(self._template, *pieces)
        changed = self.embed_pieces(layout.ids) + embedding(owners, pad(changes, (0, 0, 1, 0)))
        return self._read(changed, layout, texts["question"], texts["passage"])

    def _word_vectors(self, texts: Texts) -> Tensor:
        """The mean of each word's pieces in the transformer's input table."""
        is_real = (texts.pieces > 0)[:, :, None]
        pieces = self.embed_pieces((texts.pieces - 1).clamp(min=0)) * is_real
        return embedding(texts.tokens, pieces.sum(dim=1) / is_real.sum(dim=1).clamp(min=1))

    def _read(self, embedded: Tensor, layout: PieceLayout, question: Texts, passage: Texts) -> PassageStates:
        pieces = self.transform(embedded, layout)
        H, U = layout.text_words(pieces.states), layout.question_words(pieces.states)
        texts = {"question": _encoded(U, question), "passage": _encoded(H, passage)}
        mask, question_mask = texts["passage"].mask, texts["question"].mask
        more: dict[str, Any] = {"texts": texts}
        if pieces.selection is not None:
            more["selection"] = Selection(*layout.text_words(torch.stack(pieces.selection, dim=2)).unbind(dim=2))
        if self.interaction is not None:
            return self.interaction(H, U, mask, question_mask)._replace(**more)
        attention = {}
        if pieces.question_attention is not None:
            shares = layout.word_pairs(pieces.question_attention) + 1e-9
            attention = {"self_attention": without_padding(shares.log(), question_mask[:, None]).softmax(dim=2)}
        return PassageStates(H, H, mask, attention, **more)


def _pieces(texts: Texts) -> Tensor:
    return texts.token_pieces()[texts.rows]


def _encoded(states: Tensor, texts: Texts) -> Encoded:
    return Encoded(states, texts.mask[texts.rows], texts.token_match_keys()[texts.rows])
