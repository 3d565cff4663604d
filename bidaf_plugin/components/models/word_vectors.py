"""The table of word vectors."""

import torch
from allennlp.data import Vocabulary
from allennlp.modules import Embedding, TokenEmbedder

_GLOVE_SCALE = 0.5


@TokenEmbedder.register("bidaf-plugin-words")
class WordVectors(Embedding):
    """AllenNLP's embedding. Without a file it starts at GloVe's scale, where AllenNLP's starts near zero.

    Words are then told apart from the first step, and attention can match them.
    """

    def __init__(
        self, vocab: Vocabulary, embedding_dim: int, pretrained_file: str | None = None, trainable: bool = True
    ) -> None:
        super().__init__(embedding_dim, trainable=trainable, pretrained_file=pretrained_file, vocab=vocab)
        if pretrained_file is None:
            torch.nn.init.normal_(self.weight, std=_GLOVE_SCALE)
