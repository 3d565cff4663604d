"""The field that holds a question, or a question's passages."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from allennlp.data import Field, Vocabulary

from bidaf_plugin.nn.character_cnn import WORD_BYTES
from bidaf_plugin.nn.embedder import Texts
from bidaf_plugin.text.tokens import Tokens

WORD_NAMESPACE = "tokens"


class TextsField(Field[Any]):
    """One or more texts, which become one row each of a `Texts` batch.

    A TextField keeps Python objects for every token and character of every instance. This keeps only offsets,
    shared by the questions of a paragraph, and looks each distinct word of a batch up once.
    """

    __slots__ = ["_vocab", "texts"]

    def __init__(self, texts: Sequence[Tokens]) -> None:
        self.texts = texts
        self._vocab: Vocabulary | None = None

    def __len__(self) -> int:
        return max(map(len, self.texts))

    def __str__(self) -> str:
        return f"TextsField of {[tokens.text for tokens in self.texts]}"

    def human_readable_repr(self) -> list[list[str]]:
        return [tokens.words() for tokens in self.texts]

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        counts = counter[WORD_NAMESPACE]
        for tokens in self.texts:
            for entry, count in _entry_counts(tokens).items():
                counts[entry] += count

    def index(self, vocab: Vocabulary) -> None:
        self._vocab = vocab

    def duplicate(self) -> "TextsField":
        copy = TextsField(self.texts)
        copy._vocab = self._vocab
        return copy

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Sequence[Tokens]:
        return self.texts

    def batch_tensors(self, tensor_list: list[Sequence[Tokens]]) -> Texts:
        assert self._vocab is not None, "index the instances before batching them"
        return batch_texts([tokens for texts in tensor_list for tokens in texts], self._vocab)


def batch_texts(texts: Sequence[Tokens], vocab: Vocabulary) -> Texts:
    distinct = {tokens.text: tokens for tokens in texts}
    row_of = {text: row for row, text in enumerate(distinct)}
    lengths = np.array([len(tokens) for tokens in distinct.values()])

    words: dict[str, int] = {}
    positions = np.zeros((len(distinct), lengths.max()), np.int64)
    for row, tokens in enumerate(distinct.values()):
        positions[row, : len(tokens)] = [words.setdefault(word, len(words)) for word in tokens.words()]

    # UTF-8 never uses the byte 255, which the + 1 wraps round to the padding id.
    spellings = b"".join(word.encode("utf-8", "replace")[:WORD_BYTES].ljust(WORD_BYTES, b"\xff") for word in words)
    characters = np.frombuffer(spellings, np.uint8).reshape(-1, WORD_BYTES) + np.uint8(1)
    return Texts(
        word_ids=torch.tensor([vocab.get_token_index(_vocabulary_entry(word), WORD_NAMESPACE) for word in words]),
        characters=torch.from_numpy(characters).long(),
        tokens=torch.from_numpy(positions),
        mask=torch.from_numpy(np.arange(lengths.max()) < lengths[:, None]),
        rows=torch.tensor([row_of[tokens.text] for tokens in texts]),
    )


@lru_cache(maxsize=8)  # A paragraph is counted again for each of its questions.
def _entry_counts(tokens: Tokens) -> Counter[str]:
    return Counter(map(_vocabulary_entry, tokens.words()))


def _vocabulary_entry(word: str) -> str:
    """GloVe 6B is lower-cased and has typed apostrophes. A lone surrogate could not be saved with the vocabulary."""
    if word.isascii():
        return word.lower()
    return word.lower().replace("’", "'").encode("utf-8", "replace").decode()
