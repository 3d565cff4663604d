"""Fills a frozen BERT from a published one."""

import re
from typing import Optional

import torch
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder
from torch import Tensor

from bidaf_plugin.components.models.bert_weights import fill_layers, fill_matrix, fill_table
from bidaf_plugin.errors import InputError
from bidaf_plugin.nn.embedding.embedder import Embedder
from bidaf_plugin.nn.embedding.frozen_bert import FrozenBert
from bidaf_plugin.nn.embedding.piece_embedder import PieceEmbedder
from bidaf_plugin.readers.hugging_face.pretrained import load_pretrained, load_tokenizer, loading
from bidaf_plugin.text.folding import HAN_CHARACTER, fold
from bidaf_plugin.text.lexicon import FOLDED, PIECE_NAMESPACE

# A Chinese character is always a word of its own, so it never continues one.
_NEVER_USED = re.compile(rf"\[unused\d+\]|##{HAN_CHARACTER.pattern}")


@Embedder.register("pieces")
class PretrainedEmbedder(PieceEmbedder):
    """`pretrained_file` is an uncased BERT's name on the Hugging Face hub, or its folder. The sizes are MiniLM's.

    AllenNLP drops that key when it loads an archive, which holds the pieces and the weights itself.
    With `folded`, the model reads traditional characters as simplified ones and full-width letters as ASCII.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        output_dim: int,
        pretrained_file: str | None = None,
        layers: int = 0,
        width: int = 384,
        heads: int = 12,
        words: Optional[TokenEmbedder] = None,
        dropout: float = 0.0,
        folded: bool = False,
    ) -> None:
        rows = {} if pretrained_file is None else _add_pieces(vocab, pretrained_file, folded)
        first, last = (vocab.get_token_index(mark, PIECE_NAMESPACE) for mark in ("[CLS]", "[SEP]"))
        bert = FrozenBert(vocab.get_vocab_size(PIECE_NAMESPACE), width, heads, layers, first, last)
        if pretrained_file is not None:
            # Building it draws random numbers, which would change the initial weights of the layers above.
            with loading(pretrained_file), torch.random.fork_rng(devices=[]):
                weights = load_pretrained(pretrained_file).state_dict()
            try:
                _fill(bert, weights, rows)
            except (KeyError, IndexError, RuntimeError):
                expected = f"a BERT of width {width} with {layers} layers or more"
                raise InputError(f"{pretrained_file}: not {expected}") from None
        super().__init__(bert, output_dim, words, dropout)


def _add_pieces(vocab: Vocabulary, source: str, folded: bool) -> dict[int, int]:
    """Gives each piece's row in the published table, by its id in `vocab`."""
    with loading(source):
        rows = dict(sorted(load_tokenizer(source).get_vocab().items(), key=lambda entry: entry[1]))
    if folded:
        vocab.add_token_to_namespace(FOLDED, PIECE_NAMESPACE)
        # Pieces that no folded text has are left out: almost half of bert-base-chinese's table.
        kept = (piece for piece in rows if not _NEVER_USED.match(piece))
        rows = {fold(piece): rows.get(fold(piece), rows[piece]) for piece in kept}
    return {vocab.add_token_to_namespace(piece, PIECE_NAMESPACE): row for piece, row in rows.items()}


def _fill(bert: FrozenBert, weights: dict[str, Tensor], rows: dict[int, int]) -> None:
    table = torch.zeros(bert.table.levels.shape)
    table[list(rows)] = weights["embeddings.word_embeddings.weight"][list(rows.values())].float()
    fill_table(bert.table, table)
    if bert.layers:
        # Each text is read alone, so it is always BERT's first segment.
        segment = weights["embeddings.token_type_embeddings.weight"][0]
        fill_matrix(bert.positions, weights["embeddings.position_embeddings.weight"] + segment)
        fill_layers(bert.norm, bert.layers, weights)
